package workspace

import (
	"os"
	"path/filepath"
)

// working is the working directory, if FixWorkingDirectory has been called.
var working string

// FixWorkingDirectory promises that the process will stay in its working directory. That saves Abs two system calls
// for each path. Call it before anything else runs.
func FixWorkingDirectory() { working, _ = os.Getwd() }

// Abs is filepath.Abs. It returns the path as it is if there is no working directory.
func Abs(path string) string {
	if working != "" && filepath.IsLocal(path) {
		return filepath.Join(working, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
