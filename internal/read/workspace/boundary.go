package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/support/memo"
)

// ErrOutside is the answer to any question about a path beyond a Boundary, whether or not it exists.
var ErrOutside = errors.New("it leads out of the repository")

// errGitDirectory guards the tokens that a CI job keeps in .git/config.
var errGitDirectory = errors.New("it is one of Git's own files")

// Boundary shows only the repositories and the paths that the user named, so that nothing
// in a repository, be it a path or a link at any depth, gets another file read.
type Boundary struct {
	files FS
	*grants
	// loose is set if a path may name anything, and only links are held back.
	loose bool
}

// grants are what a Boundary lets through.
type grants struct {
	working  string
	realDirs memo.Map[string, string]

	mutex sync.RWMutex
	// repositories and named have their links resolved. typed holds the named paths as they were given.
	repositories, named, typed Scope
	// above holds the directories on the way to all of those.
	above Scope
}

// NewBoundary returns a boundary that shows nothing yet.
func NewBoundary(files FS) *Boundary {
	return &Boundary{files: files, grants: &grants{
		working: RealPath(files, "."), repositories: Scope{}, named: Scope{}, typed: Scope{}, above: Scope{},
	}}
}

// AddRepository shows a directory whose content is not trusted.
func (b *Boundary) AddRepository(dir string) {
	b.add(b.repositories, b.resolve(b.Absolute(dir)))
}

// AddNamed shows a file or directory of the user's own, and what its links lead to. It adds nothing
// for a path in a repository, which whoever wrote that may have made a link. Add those first.
func (b *Boundary) AddNamed(path string) {
	path = b.Absolute(path)
	for dir := range Upward(path) {
		if b.has(b.repositories, b.resolve(dir)) {
			return
		}
	}
	b.add(b.typed, path)
	b.add(b.named, b.resolve(path))
}

// Loose returns a view in which a path may name any file, though no link leads out of a repository.
// It is for a package that lies in no checkout, where nothing says how far the repository reaches.
func (b *Boundary) Loose() FS { return &Boundary{files: b.files, grants: b.grants, loose: true} }

// Absolute starts a relative path at the working directory, with the links of that resolved.
func (b *Boundary) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(b.working, path)
}

func (g *grants) add(scope Scope, path string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	scope[path] = true
	for dir := range Upward(path) {
		g.above[dir] = true
	}
}

func (g *grants) has(scope Scope, path string) bool {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	return scope.Has(path)
}

func (g *grants) isAbove(path string) bool {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	return g.above[path]
}

// resolve follows the links of an absolute path as far as they lead.
func (b *Boundary) resolve(path string) string {
	entry := b.entry(path)
	if info, err := b.files.Lstat(entry); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return RealPath(b.files, entry)
	}
	return entry
}

// entry resolves the links above an absolute path. It remembers directories, since each level takes a system call.
func (b *Boundary) entry(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	resolved := b.realDirs.Get(dir, func() string { return b.resolve(dir) })
	return filepath.Join(resolved, filepath.Base(path))
}

// check returns why an absolute path that leads to resolved may not be read.
func (b *Boundary) check(path, resolved string) error {
	switch {
	case b.has(b.repositories, resolved):
		return checkInRepository(resolved)
	case b.has(b.named, resolved):
		return nil
	case !b.loose && !b.has(b.typed, path):
		return ErrOutside
	}
	for dir := range Upward(path) {
		if b.has(b.repositories, b.entry(dir)) {
			return ErrOutside
		}
	}
	return nil
}

func checkInRepository(resolved string) error {
	if strings.Contains(strings.ToLower(filepath.ToSlash(resolved)), "/.git/") {
		return errGitDirectory
	}
	return nil
}

// through asks about a path that is in bounds. It cleans the path first, as the check does.
func through[T any](b *Boundary, path string, ask func(string) (T, error)) (answer T, _ error) {
	absolute := b.Absolute(path)
	if err := b.check(absolute, b.resolve(absolute)); err != nil {
		return answer, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return ask(clean(path))
}

// clean leaves the empty path, which leads nowhere, as it is.
func clean(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Clean(path)
}

// ReadFile implements FS.
func (b *Boundary) ReadFile(path string) ([]byte, error) { return through(b, path, b.files.ReadFile) }

// ReadDir implements FS.
func (b *Boundary) ReadDir(path string) ([]fs.DirEntry, error) {
	return through(b, path, b.files.ReadDir)
}

// Lstat implements FS. It also answers for the directories on the way to what is in bounds.
func (b *Boundary) Lstat(path string) (fs.FileInfo, error) {
	absolute := b.Absolute(path)
	entry := b.entry(absolute)
	if err := b.check(absolute, entry); err != nil && !b.isAbove(entry) && b.check(absolute, b.resolve(entry)) != nil {
		return nil, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return b.files.Lstat(clean(path))
}

// Stat implements FS.
func (b *Boundary) Stat(path string) (fs.FileInfo, error) {
	info, err := b.Lstat(path)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return info, err
	}
	return through(b, path, b.files.Stat)
}

// EvalSymlinks implements FS. It says where a link leads even if that is out of bounds, so that a caller can tell.
func (b *Boundary) EvalSymlinks(path string) (string, error) {
	return b.files.EvalSymlinks(clean(path))
}

// IsOutside reports whether a boundary refuses a path.
func IsOutside(files FS, path string) bool {
	_, err := files.Stat(path)
	return errors.Is(err, ErrOutside)
}
