package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/knvet/knvet/internal/read/tree"
)

// MaxBytes is the most that knvet reads for one package.
const MaxBytes = 256 << 20

// MaxDocuments is the most documents or items of one package.
const MaxDocuments = 500_000

// ErrTooMany says that a package is past MaxDocuments.
var ErrTooMany = tree.LimitError(fmt.Sprintf("the input has more than the limit of %d documents", MaxDocuments))

// ErrTooLarge says that a package is past MaxBytes.
var ErrTooLarge = tree.LimitError(fmt.Sprintf("the input is larger than the limit of %d MiB", MaxBytes>>20))

// Load reads the file from disk, once. A failure is left in Err.
func (f *File) Load() {
	if f.Data != nil || f.Err != nil {
		return
	}
	saved, err := ReadRegular(f.Absolute)
	if f.Err = WithoutPath(err); err == nil {
		f.SetData(saved)
	}
}

// ReadRegular is os.ReadFile, but refuses what could block or never end.
func ReadRegular(path string) ([]byte, error) {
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

// ReadStream reads all of a stream, up to MaxBytes.
func ReadStream(stream io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stream, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, err
}

// WithoutPath returns the cause of a file system error, for a message that names the file itself.
func WithoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}
