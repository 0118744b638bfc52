package workspace

import (
	"io/fs"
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
	return c.contents.Get(path, func() ([]byte, error) { return c.files.ReadFile(path) })
}

// ReadDir implements FS.
func (c *Cache) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := c.listings.Get(path, func() ([]fs.DirEntry, error) { return c.files.ReadDir(path) })
	return slices.Clone(entries), err
}

// Stat implements FS.
func (c *Cache) Stat(path string) (fs.FileInfo, error) {
	return c.stats.Get(path, func() (fs.FileInfo, error) { return c.files.Stat(path) })
}

// Lstat implements FS.
func (c *Cache) Lstat(path string) (fs.FileInfo, error) {
	return c.lstats.Get(path, func() (fs.FileInfo, error) { return c.files.Lstat(path) })
}

// EvalSymlinks implements FS.
func (c *Cache) EvalSymlinks(path string) (string, error) {
	return c.realPaths.Get(path, func() (string, error) { return c.files.EvalSymlinks(path) })
}
