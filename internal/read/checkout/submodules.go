package checkout

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/gcfg/v2"

	"github.com/knvet/knvet/internal/read/workspace"
)

// ModulesName is the file that lists a repository's submodules.
const ModulesName = ".gitmodules"

// ParseSubmodules returns the URL of each submodule, by its slash-separated path.
func ParseSubmodules(data []byte) map[string]string {
	paths, urls := map[string]string{}, map[string]string{}
	// What follows a line that does not parse is left out.
	_ = gcfg.ReadWithCallback(bytes.NewReader(data), func(_, name, key, value string, _ bool) error {
		switch strings.ToLower(key) {
		case "path":
			paths[name] = path.Clean(value)
		case "url":
			urls[name] = value
		}
		return nil
	})
	byPath := map[string]string{}
	for name, dir := range paths {
		if filepath.IsLocal(dir) && dir != "." {
			byPath[dir] = urls[name]
		}
	}
	return byPath
}

// Submodules returns the slash-separated paths of a checkout's submodules, and whether each is checked out.
// It leaves out a stale entry, whose directory is gone or holds ordinary files.
func Submodules(files workspace.FS, top string) (checkedOut map[string]bool) {
	data, _ := files.ReadFile(filepath.Join(top, ModulesName))
	checkedOut = map[string]bool{}
	for name := range ParseSubmodules(data) {
		dir := filepath.Join(top, name)
		if _, err := files.Lstat(filepath.Join(dir, ".git")); err == nil {
			checkedOut[name] = true
		} else if entries, err := files.ReadDir(dir); err == nil && len(entries) == 0 {
			checkedOut[name] = false
		}
	}
	return checkedOut
}
