//go:build linux || darwin

package fix

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// largestAttribute is Linux's limit on the value of an extended attribute, and on the list of their names.
const largestAttribute = 64 << 10

// checkReplaceable says why a file cannot be replaced, without opening it.
func checkReplaceable(path string, info os.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
		return errors.New("it has other hard links, which would keep the old text")
	}
	if err := unix.Access(path, unix.W_OK); err != nil {
		return err
	}
	if err := unix.Access(filepath.Dir(path), unix.W_OK); err != nil {
		return fmt.Errorf("its directory cannot be written: %w", err)
	}
	return nil
}

// copyAttributes gives a new file the owner and the extended attributes of the one at path.
func copyAttributes(next *os.File, path string, info os.FileInfo) error {
	if err := copyOwner(next, info); err != nil {
		return fmt.Errorf("its owner cannot be kept: %w", errors.Unwrap(err))
	}
	buffer := make([]byte, largestAttribute)
	size, err := unix.Listxattr(path, buffer)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("its extended attributes cannot be read: %w", err)
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:size]), func(r rune) bool { return r == 0 }) {
		size, err := unix.Getxattr(path, name, buffer)
		if err == nil {
			err = unix.Fsetxattr(int(next.Fd()), name, buffer[:size], 0)
		}
		// The system gives a new file its security label, and may not let a user set that.
		if err != nil && !strings.HasPrefix(name, "security.") && !strings.HasPrefix(name, "com.apple.") {
			return fmt.Errorf("its attribute %s cannot be kept: %w", name, err)
		}
	}
	return nil
}

func copyOwner(next *os.File, info os.FileInfo) error {
	made, err := next.Stat()
	if err != nil {
		return err
	}
	has, wants := made.Sys().(*syscall.Stat_t), info.Sys().(*syscall.Stat_t)
	if has.Uid == wants.Uid && has.Gid == wants.Gid {
		return nil
	}
	return next.Chown(int(wants.Uid), int(wants.Gid))
}
