// Package workspace is the one way to read files: from the disk, or from
// something that stands in for it.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/knvet/knvet/internal/read/tree"
)

// FS reads files by the operating system's paths. It is not an fs.FS, because
// arguments and settings may name absolute paths and parent directories.
type FS interface {
	// ReadFile refuses what could block or never end, and a file past MaxBytes.
	ReadFile(path string) ([]byte, error)
	// ReadDir sorts the entries by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	EvalSymlinks(path string) (string, error)
}

// MaxBytes is the most that knvet reads for one package.
const MaxBytes = 256 << 20

// ErrTooLarge says that a package is past MaxBytes.
var ErrTooLarge = tree.LimitError(fmt.Sprintf("the input is larger than the limit of %d MiB", MaxBytes>>20))

// ReadStream reads all of a stream, up to MaxBytes.
func ReadStream(stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, err
}

// IsDir reports whether the path is a directory, or a link to one.
func IsDir(files FS, path string) bool {
	info, err := files.Stat(path)
	return err == nil && info.IsDir()
}

// HasFile reports whether the path names an entry other than a directory.
func HasFile(files FS, path string) bool {
	info, err := files.Lstat(path)
	return err == nil && !info.IsDir()
}

// WithoutPath returns the cause of a file system error, for a message that names the file itself.
func WithoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}
