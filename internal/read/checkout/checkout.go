// Package checkout finds the Git checkout that holds a directory. It runs no program.
package checkout

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/gcfg/v2"

	"github.com/knvet/knvet/internal/read/workspace"
)

// disk holds .git also where the files themselves come from a revision.
var disk workspace.Disk

// Top returns the top of the checkout at or above an absolute path, or false outside one.
func Top(dir string) (string, bool) {
	for {
		if _, err := disk.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// Remotes returns the remotes of the checkout that are on some host.
func Remotes(top string) (remotes []Address) {
	// A worktree's .git names its directory, and that the one which it shares.
	gitDir := filepath.Join(top, ".git")
	gitDir = pathIn(gitDir, "gitdir:", gitDir)
	gitDir = pathIn(filepath.Join(gitDir, "commondir"), "", gitDir)
	config, _ := disk.ReadFile(filepath.Join(gitDir, "config"))
	// Without remotes, a source is told by its paths, so a config that does not parse is no fault.
	_ = gcfg.ReadWithCallback(bytes.NewReader(config), func(section, _, key, value string, _ bool) error {
		isURL := strings.EqualFold(section, "remote") && (strings.EqualFold(key, "url") || strings.EqualFold(key, "pushurl"))
		if address, hosted := ParseAddress(value); isURL && hosted {
			remotes = append(remotes, address)
		}
		return nil
	})
	return remotes
}

// IsOf reports whether an absolute path lies in a checkout that has a URL among its remotes.
func IsOf(path, url string) bool {
	top, inGit := Top(path)
	address, hosted := ParseAddress(url)
	return inGit && hosted && slices.ContainsFunc(Remotes(top), address.Same)
}

// pathIn returns the path that a file holds after a prefix, or otherwise if there is no such file.
func pathIn(file, prefix, otherwise string) string {
	data, err := disk.ReadFile(file)
	if err != nil {
		return otherwise
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
