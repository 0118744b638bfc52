package workspace

import (
	"io/fs"
	"sync"
)

// Cache asks for each path once. It suits a run that reads most files several times, as for the two sides of a change.
// It keeps no failure, since a plugin may yet write the file.
type Cache struct {
	FS
	contents, stats, lstats, realPaths sync.Map
}

// NewCache returns an empty cache of files.
func NewCache(files FS) *Cache { return &Cache{FS: files} }

// ReadFile implements FS. Its callers share the bytes, and must not change them.
func (c *Cache) ReadFile(path string) ([]byte, error) {
	return cached(&c.contents, path, c.FS.ReadFile)
}

// Stat implements FS.
func (c *Cache) Stat(path string) (fs.FileInfo, error) { return cached(&c.stats, path, c.FS.Stat) }

// Lstat implements FS.
func (c *Cache) Lstat(path string) (fs.FileInfo, error) { return cached(&c.lstats, path, c.FS.Lstat) }

// EvalSymlinks implements FS.
func (c *Cache) EvalSymlinks(path string) (string, error) {
	return cached(&c.realPaths, path, c.FS.EvalSymlinks)
}

func cached[T any](answers *sync.Map, path string, ask func(string) (T, error)) (T, error) {
	if answer, found := answers.Load(path); found {
		return answer.(T), nil
	}
	answer, err := ask(path)
	if err == nil {
		answers.Store(path, answer)
	}
	return answer, err
}
