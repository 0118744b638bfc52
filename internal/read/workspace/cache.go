package workspace

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/knvet/knvet/internal/support/memo"
)

// Cache asks for each path once, so all parts of a run see the same files. It suits a run in which nothing writes any.
type Cache struct {
	files         FS
	contents      memo.Results[string, []byte]
	listings      memo.Results[string, []fs.DirEntry]
	stats, lstats memo.Results[string, fs.FileInfo]
	realPaths     memo.Results[string, string]
}

// NewCache returns an empty cache of files.
func NewCache(files FS) *Cache { return &Cache{files: files} }

// ReadFile implements FS. Its callers share the bytes, and must not change them.
func (c *Cache) ReadFile(path string) ([]byte, error) {
	return c.contents.Get(path, func() ([]byte, error) {
		if _, err := c.Stat(path); err != nil {
			return nil, err
		}
		return c.files.ReadFile(path)
	})
}

// ReadDir implements FS.
func (c *Cache) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := c.listings.Get(path, func() ([]fs.DirEntry, error) { return c.files.ReadDir(path) })
	return slices.Clone(entries), err
}

// Stat implements FS.
func (c *Cache) Stat(path string) (fs.FileInfo, error) {
	if info, err := c.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return info, err
	}
	return c.stats.Get(path, func() (fs.FileInfo, error) { return c.files.Stat(path) })
}

// Lstat implements FS.
func (c *Cache) Lstat(path string) (fs.FileInfo, error) {
	return c.lstats.Get(path, func() (fs.FileInfo, error) { return c.files.Lstat(path) })
}

// EvalSymlinks implements FS.
func (c *Cache) EvalSymlinks(path string) (string, error) {
	return c.realPaths.Get(path, func() (string, error) { return c.resolve(path) })
}

// resolve builds on the answer for the directory, since each level of a path takes a system call.
func (c *Cache) resolve(path string) (string, error) {
	dir := filepath.Dir(path)
	// On Windows, the answer also has each name in its own case and length.
	if runtime.GOOS == "windows" || dir == path || !filepath.IsAbs(path) || path != filepath.Clean(path) {
		return c.files.EvalSymlinks(path)
	}
	if info, err := c.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return c.files.EvalSymlinks(path)
	}
	resolved, err := c.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	return filepath.Join(resolved, filepath.Base(path)), nil
}
