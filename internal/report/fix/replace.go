package fix

import (
	"errors"
	"os"
	"path/filepath"
)

// replace gives a file new content in one step, so that it is whole, old or new, whenever the process ends.
func replace(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// If it is left behind, no applier takes this name for a manifest's.
	next, err := os.CreateTemp(filepath.Dir(path), ".knvet-fix-*")
	if err != nil {
		return err
	}
	err = errors.Join(fill(next, data, path, info), next.Close())
	if err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(next.Name()))
	}
	return nil
}

func fill(next *os.File, data []byte, path string, info os.FileInfo) error {
	if _, err := next.Write(data); err != nil {
		return err
	}
	if err := copyAttributes(next, path, info); err != nil {
		return err
	}
	if err := next.Chmod(info.Mode()); err != nil {
		return err
	}
	return next.Sync()
}
