package flux

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

// checkout shows one render a repository without the files that source-controller leaves out of its artifact.
type checkout struct {
	workspace.FS
	*selection
	// missed holds the names, without directory, of the files that were asked for and are left out.
	missed          sync.Map
	missedSubmodule atomic.Bool
}

func notThere(path string) error { return &fs.PathError{Op: "lstat", Path: path, Err: fs.ErrNotExist} }

// Lstat implements workspace.FS.
func (c *checkout) Lstat(path string) (fs.FileInfo, error) { return c.describe(path, c.FS.Lstat) }

// Stat implements workspace.FS.
func (c *checkout) Stat(path string) (fs.FileInfo, error) { return c.describe(path, c.FS.Stat) }

func (c *checkout) describe(path string, stat func(string) (fs.FileInfo, error)) (fs.FileInfo, error) {
	if c.isInSubmodule(path) {
		c.missedSubmodule.Store(true)
		return nil, notThere(path)
	}
	info, err := stat(path)
	if err == nil && c.leavesOut(path, info.IsDir()) {
		c.missed.Store(filepath.Base(path), true)
		return nil, notThere(path)
	}
	return info, err
}

// explain corrects the help of a failure over a file that exists, but is left out.
func (c *checkout) explain(f *render.Finding) {
	if c.missedSubmodule.Load() {
		f.Help = "that is in a submodule, which Flux fetches only if the GitRepository sets recurseSubmodules: true"
		return
	}
	if _, leftOut := c.missed.Load(path.Base(f.Missing)); f.Missing != "" && leftOut {
		f.Message, f.Help = "the source leaves "+f.Missing+" out of its artifact", bringItBack
	}
}

const bringItBack = "bring it back in .sourceignore, or in the source's ignore or sparseCheckout"

// EvalSymlinks implements workspace.FS.
func (c *checkout) EvalSymlinks(path string) (string, error) {
	if _, err := c.Stat(path); err != nil {
		return "", err
	}
	return c.FS.EvalSymlinks(path)
}

// ReadFile implements workspace.FS.
func (c *checkout) ReadFile(path string) ([]byte, error) {
	if _, err := c.Stat(path); err != nil {
		return nil, err
	}
	return c.FS.ReadFile(path)
}

// ReadDir implements workspace.FS.
func (c *checkout) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := c.FS.ReadDir(dir)
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool {
		file := filepath.Join(dir, entry.Name())
		return c.isInSubmodule(file) || c.leavesOut(file, entry.IsDir())
	}), err
}
