access: ReadWriteOnce
