// Package cachedir finds the directory in which knvet keeps what it can make or fetch again.
package cachedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Variable is the environment variable that moves the cache.
const Variable = "KNVET_CACHE"

// Part is a directory of the cache.
type Part string

// The parts.
const (
	// Results holds renders and verdicts.
	Results Part = "results"
	// Pulled holds charts, bases and repositories.
	Pulled Part = "pulled"
)

// Path returns the absolute path of the part, which need not exist.
func (p Part) Path() (string, error) {
	root := os.Getenv(Variable)
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache directory; set %s: %w", Variable, err)
		}
		root = filepath.Join(user, "knvet")
	}
	return filepath.Abs(filepath.Join(root, string(p)))
}

// Make returns the path of the part, once it exists and only its owner can enter it.
func (p Part) Make() (string, error) {
	dir, err := p.Path()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Stat(dir)
	if err == nil && info.Mode().Perm()&0o077 != 0 {
		// A CI system may restore the cache with wider permissions.
		err = os.Chmod(dir, 0o700)
	}
	return dir, err
}
