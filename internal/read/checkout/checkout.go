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
		if isTop(dir) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

func isTop(dir string) bool {
	_, err := disk.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// gitDirOf returns the directory of a checkout's own index. A worktree's .git is a file that names it.
func gitDirOf(top string) string {
	dotGit := filepath.Join(top, ".git")
	return pathIn(dotGit, "gitdir:", dotGit)
}

// commonDirOf returns the directory that all worktrees of a repository share.
func commonDirOf(top string) string {
	gitDir := gitDirOf(top)
	return pathIn(filepath.Join(gitDir, "commondir"), "", gitDir)
}

// configValues returns each value that a config file gives a key, in any subsection.
// A file that is missing or does not parse is no fault: it gives what could be read.
func configValues(file, section, key string) (values []string) {
	config, _ := disk.ReadFile(file)
	_ = gcfg.ReadWithCallback(bytes.NewReader(config), func(inSection, _, ofKey, value string, _ bool) error {
		if strings.EqualFold(inSection, section) && strings.EqualFold(ofKey, key) {
			values = append(values, value)
		}
		return nil
	})
	return values
}

// configValue returns the value that counts, or "".
func configValue(file, section, key string) string {
	values := configValues(file, section, key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Remotes returns the remotes of the checkout that are on some host.
func Remotes(top string) (remotes []Address) {
	config := filepath.Join(commonDirOf(top), "config")
	for _, url := range slices.Concat(configValues(config, "remote", "url"), configValues(config, "remote", "pushurl")) {
		if address, hosted := ParseAddress(url); hosted {
			remotes = append(remotes, address)
		}
	}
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
