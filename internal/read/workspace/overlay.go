package workspace

// Overlay shows some files with other content than they have.
type Overlay struct {
	FS
	// Files is by absolute path, with links resolved.
	Files map[string][]byte
}

// ReadFile implements FS.
func (o Overlay) ReadFile(path string) ([]byte, error) {
	if data, replaced := o.Files[RealPath(o.FS, path)]; replaced {
		return data, nil
	}
	return o.FS.ReadFile(path)
}

// RealPath returns the absolute path with links resolved, or as it is if it leads nowhere.
func RealPath(files FS, path string) string {
	path = Abs(path)
	if resolved, err := files.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Contains reports whether a path leads to dir or below it, through any links.
func Contains(files FS, dir, path string) bool {
	// A path that leads nowhere is resolved as far as it goes.
	absolute := Abs(path)
	for above := range Upward(absolute) {
		if resolved, err := files.EvalSymlinks(above); err == nil {
			return Within(resolved, RealPath(files, dir))
		}
	}
	return false
}
