package revision

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// place is where a path leads in the revision.
type place struct {
	// path is absolute, with links resolved.
	path string
	info fs.FileInfo
	err  error
	// changed is set if the way there passed something that has changed.
	changed bool
}

// find follows a path through the links of the revision, and through the last one too if follow is set.
func (r *Revision) find(path string, follow bool) place {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.working, path)
	}
	return r.walk(filepath.Clean(path), follow, maxLinks)
}

func (r *Revision) walk(path string, follow bool, links int) place {
	at := place{path: path}
	if dir := filepath.Dir(path); dir != path {
		if at = r.directory(dir, links); at.err != nil {
			return at
		}
		at.path = filepath.Join(at.path, filepath.Base(path))
	}
	was, changed := r.changed[at.path]
	_, onlyInGit := at.info.(fileInfo)
	switch at.changed = at.changed || changed; {
	case was != nil:
		at.info = fileInfo{filepath.Base(at.path), was}
	case changed || onlyInGit:
		at.err = fs.ErrNotExist
	default:
		at.info, at.err = r.now.Lstat(at.path)
	}
	if at.err != nil || !follow || at.info.Mode()&fs.ModeSymlink == 0 {
		return at
	}
	return r.followLink(at, was, links)
}

func (r *Revision) directory(path string, links int) place {
	if known, found := r.places.Load(path); found {
		return known.(place)
	}
	at := r.walk(path, true, links)
	if at.err == nil && !at.info.IsDir() {
		at.err = fs.ErrNotExist
	}
	r.places.Store(path, at)
	return at
}

func (r *Revision) followLink(link place, was *entry, links int) place {
	var target string
	switch {
	case links == 0:
		link.err = errors.New("too many links")
	case was == nil:
		target, link.err = os.Readlink(link.path)
	default:
		var text []byte
		text, link.err = was.content()
		target = filepath.FromSlash(string(text))
	}
	if link.err != nil {
		return link
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link.path), target)
	}
	at := r.walk(filepath.Clean(target), true, links-1)
	at.changed = at.changed || link.changed
	return at
}

func (p place) failure(op, path string) error {
	if p.err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](p.err); ok {
		p.err = cause.Err
	}
	return &fs.PathError{Op: op, Path: path, Err: p.err}
}

// ReadFile implements workspace.FS.
func (r *Revision) ReadFile(path string) (data []byte, _ error) {
	at := r.find(path, true)
	switch was := r.changed[at.path]; {
	case at.err != nil:
	case was == nil:
		data, at.err = r.now.ReadFile(at.path)
	case was.content == nil:
		at.err = errors.New("is a directory")
	default:
		data, at.err = was.content()
	}
	return data, at.failure("read", path)
}

// ReadDir implements workspace.FS.
func (r *Revision) ReadDir(path string) ([]fs.DirEntry, error) {
	at := r.find(path, true)
	switch {
	case at.err != nil:
		return nil, at.failure("open", path)
	case r.inside[at.path] == nil && r.changed[at.path] == nil:
		return r.now.ReadDir(at.path)
	case !at.info.IsDir():
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a directory")}
	}
	return r.list(at.path), nil
}

// list returns the entries that a directory had.
func (r *Revision) list(dir string) []fs.DirEntry {
	byName := map[string]fs.DirEntry{}
	if mode, _ := r.typeNow(dir); mode.IsDir() {
		// What cannot be listed now has only the entries that Git knows.
		present, _ := r.now.ReadDir(dir)
		for _, e := range present {
			byName[e.Name()] = e
		}
	}
	for _, path := range r.inside[dir] {
		name := filepath.Base(path)
		if delete(byName, name); r.changed[path] != nil {
			byName[name] = fs.FileInfoToDirEntry(fileInfo{name, r.changed[path]})
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
}

// Stat implements workspace.FS.
func (r *Revision) Stat(path string) (fs.FileInfo, error) { return r.stat(path, true) }

// Lstat implements workspace.FS.
func (r *Revision) Lstat(path string) (fs.FileInfo, error) { return r.stat(path, false) }

func (r *Revision) stat(path string, follow bool) (fs.FileInfo, error) {
	at := r.find(path, follow)
	if at.err != nil {
		return nil, at.failure("stat", path)
	}
	return at.info, nil
}

// EvalSymlinks implements workspace.FS. The path that it returns is absolute.
func (r *Revision) EvalSymlinks(path string) (string, error) {
	at := r.find(path, true)
	if at.err != nil {
		return "", at.failure("lstat", path)
	}
	return at.path, nil
}

// fileInfo is an entry as an fs.FileInfo.
type fileInfo struct {
	name string
	*entry
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Mode() fs.FileMode  { return i.mode | 0o755 }
func (i fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Size() int64 {
	if i.content == nil {
		return 0
	}
	// Reading the file reports a failure.
	data, _ := i.content()
	return int64(len(data))
}
