package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Disk is the machine's own file system.
type Disk struct{}

// ReadFile implements FS.
func (Disk) ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("is a directory")}
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("is a pipe, socket or device, not a regular file")}
	case info.Size() > MaxBytes:
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	return os.ReadFile(path)
}

// ReadDir implements FS.
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Stat implements FS.
func (Disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Lstat implements FS.
func (Disk) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }

// EvalSymlinks implements FS.
func (Disk) EvalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }

// ReadPipe reads what a shell's <(command) or /dev/stdin gives. Only a path that the user typed may be read so.
func ReadPipe(path string) ([]byte, error) {
	pipe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = pipe.Close() }()
	return ReadStream(pipe)
}
