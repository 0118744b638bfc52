package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// Confined refuses to read a file in Root that is a link to somewhere else, so
// that a repository cannot have the machine's own files shown.
type Confined struct {
	FS
	// Root is absolute, with links resolved.
	Root string
}

// ReadFile implements FS.
func (c Confined) ReadFile(path string) ([]byte, error) {
	if info, err := c.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 &&
		Within(RealPath(c.FS, filepath.Dir(path)), c.Root) && !Within(RealPath(c.FS, path), c.Root) {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("it is a link that leads out of the repository")}
	}
	return c.FS.ReadFile(path)
}

// Within reports whether a clean, absolute path is dir or lies below it.
func Within(path, dir string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return found && (rest == "" || rest[0] == filepath.Separator)
}
