//go:build !linux && !darwin

package fix

import "os"

// On these systems a new file takes its owner and its rights from the directory.

func checkReplaceable(string, os.FileInfo) error { return nil }

func copyAttributes(*os.File, string, os.FileInfo) error { return nil }
