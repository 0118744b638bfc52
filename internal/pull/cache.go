package pull

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/support/cachedir"
	"github.com/knvet/knvet/internal/support/child"
)

// cache writes what a remote.Cache reads. Each thing appears in one step, so that runs may share it.
type cache struct{ *remote.Cache }

func openCache() (cache, error) {
	dir, err := cachedir.Pulled.Make()
	if err != nil {
		return cache{}, err
	}
	return cache{remote.Open()}, errors.Join(
		os.MkdirAll(filepath.Join(dir, remote.RecordsDir), 0o700),
		os.MkdirAll(filepath.Join(dir, remote.ContentDir), 0o700),
		// GitLab can keep a cache only inside the checkout, where a search must pass over it.
		maybe.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600),
	)
}

func (c cache) putRecord(ref remote.Ref, record remote.Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return maybe.WriteFile(c.RecordPath(ref), data, 0o600)
}

func (c cache) putFile(ref remote.Ref, resolved string, data []byte) (remote.Record, error) {
	record := remote.Record{Digest: remote.Digest(data), Resolved: resolved}
	record.Content = remote.ContentName(ref, record.Digest)
	path := c.ContentPath(record)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return record, err
	}
	return record, maybe.WriteFile(path, data, 0o600)
}

// putTree has fill write a directory, unless the cache has the one that id identifies.
func (c cache) putTree(ref remote.Ref, id, resolved string, fill func(*unpacker) error) (remote.Record, error) {
	record := remote.Record{Content: remote.ContentName(ref, id), Resolved: resolved}
	if c.Has(record) {
		return record, nil
	}
	scratch, remove, err := c.scratch()
	if err != nil {
		return record, err
	}
	defer remove()
	path := c.ContentPath(record)
	if err := errors.Join(unpackInto(scratch, fill), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return record, err
	}
	// Another run may have come first.
	if err := os.Rename(scratch, path); err != nil && !c.Has(record) {
		return record, err
	}
	return record, nil
}

// scratch makes a directory among the content, where Prune finds it if knvet is killed.
func (c cache) scratch() (dir string, remove func(), err error) {
	return child.TempDir(filepath.Join(c.Dir, remote.ContentDir))
}

const (
	// keepFor is how long something stays after the last pull that needed it.
	keepFor = 30 * 24 * time.Hour
	// inUseFor is how long another run may still be writing or reading content that no record names.
	inUseFor = 24 * time.Hour
)

// Prune removes what no pull has needed for long. What cannot be removed only takes room.
func (f *Fetcher) Prune() {
	records := filepath.Join(f.cache.Dir, remote.RecordsDir)
	named := map[string]bool{}
	for _, name := range removeOlder(records, keepFor, nil) {
		content := remote.ReadRecord(filepath.Join(records, name)).Content
		dir, _, _ := strings.Cut(content, "/")
		named[dir] = true
	}
	removeOlder(filepath.Join(f.cache.Dir, remote.ContentDir), inUseFor, named)
}

// removeOlder returns the names of the entries that it left.
func removeOlder(dir string, age time.Duration, spared map[string]bool) (left []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age && !spared[entry.Name()] {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		} else {
			left = append(left, entry.Name())
		}
	}
	return left
}
