package flux

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	gitcheckout "github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
)

// checkout shows a repository without the files that source-controller leaves out of its artifact.
type checkout struct {
	workspace.FS
	// tops are the absolute paths of its top, with links kept and resolved.
	tops [2]string
	// own are the patterns of the source object, and sparse its sparseCheckout.
	own    []gitignore.Pattern
	sparse []string
	// inherited holds, for each directory, the patterns of the .sourceignore files in and above it.
	inherited memo.Map[string, []gitignore.Pattern]
	// hasPatterns is costly, and is asked only of a file that is left out by default.
	hasPatterns func() bool
	// submodules holds those that the source does not fetch, by their names in it.
	submodules workspace.Scope
	// missed holds the names, without directory, of the files that were asked for and are left out.
	missed          sync.Map
	missedSubmodule atomic.Bool
}

var (
	alwaysIgnored    = sourceignore.VCSPatterns(nil)
	ignoredByDefault = sourceignore.NewMatcher(sourceignore.DefaultPatterns(nil))
)

// newCheckout takes the spec of the source object, which may be empty.
func newCheckout(files workspace.FS, top string, spec repositorySpec) *checkout {
	c := &checkout{FS: files, tops: [2]string{workspace.Abs(top), workspace.RealPath(files, top)}}
	c.own = sourceignore.ReadPatterns(strings.NewReader(spec.Ignore), nil)
	for _, dir := range spec.SparseCheckout {
		start := inSource(dir)
		if strings.HasSuffix(dir, "/") && start != "." {
			start += "/"
		}
		c.sparse = append(c.sparse, start)
	}
	if url := spec.URL.Str(); url != "" && !strings.HasPrefix(url, "oci://") && !spec.RecurseSubmodules {
		c.submodules = workspace.Scope{}
		for name := range gitcheckout.Submodules(files, top) {
			c.submodules[name] = true
		}
	}
	c.hasPatterns = sync.OnceValue(func() bool { return len(c.own) > 0 || c.hasPatternsBelow(".") })
	return c
}

func (c *checkout) patternsIn(dir string) []gitignore.Pattern {
	if !c.checksOut(path.Join(dir, sourceignore.IgnoreFile)) {
		return nil
	}
	data, err := c.FS.ReadFile(filepath.Join(c.tops[0], dir, sourceignore.IgnoreFile))
	if err != nil {
		return nil
	}
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	return sourceignore.ReadPatterns(bytes.NewReader(data), domain)
}

func (c *checkout) hasPatternsBelow(dir string) bool {
	entries, _ := c.FS.ReadDir(filepath.Join(c.tops[0], dir))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if entry.IsDir() {
			return entry.Name() != ".git" && c.hasPatternsBelow(path.Join(dir, entry.Name()))
		}
		return entry.Name() == sourceignore.IgnoreFile && len(c.patternsIn(dir)) > 0
	})
}

func (c *checkout) patternsFor(dir string) []gitignore.Pattern {
	return c.inherited.Get(dir, func() []gitignore.Pattern {
		above := alwaysIgnored
		if dir != "." {
			above = c.patternsFor(path.Dir(dir))
		}
		return slices.Concat(above, c.patternsIn(dir))
	})
}

// checksOut goes by the start of the name, as go-git does: apps brings apps-common too.
func (c *checkout) checksOut(name string) bool {
	return len(c.sparse) == 0 ||
		slices.ContainsFunc(c.sparse, func(start string) bool { return start == "." || strings.HasPrefix(name, start) })
}

func (c *checkout) matches(name string, isDir bool) bool {
	if !c.checksOut(name) {
		return true
	}
	patterns := c.patternsFor(path.Dir(name))
	if len(c.own) > 0 {
		patterns = slices.Concat(patterns, c.own)
	}
	if sourceignore.NewMatcher(patterns).Match(strings.Split(name, "/"), isDir) {
		return true
	}
	// Any pattern of the user's, anywhere, turns the defaults off.
	return isIgnoredByDefault(name, isDir) && !c.hasPatterns()
}

type treeEntry struct {
	name  string
	isDir bool
}

// defaultMatches saves trying dozens of patterns on a file for each sync that reads it.
var defaultMatches memo.Map[treeEntry, bool]

func isIgnoredByDefault(name string, isDir bool) bool {
	return defaultMatches.Get(treeEntry{name, isDir}, func() bool {
		return ignoredByDefault.Match(strings.Split(name, "/"), isDir)
	})
}

// leavesOut differs from Git in that a file can be brought back from an ignored directory.
func (c *checkout) leavesOut(file string, isDir bool) bool {
	name, inside := workspace.NameIn(c.tops[0], workspace.Abs(file))
	if !inside {
		name, inside = workspace.NameIn(c.tops[1], workspace.Abs(file))
	}
	if !inside || name == "." || !c.matches(name, isDir) {
		return false
	}
	if !isDir || path.Base(name) == ".git" {
		return true
	}
	entries, _ := c.FS.ReadDir(file)
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !c.leavesOut(filepath.Join(file, entry.Name()), entry.IsDir()) })
}

func (c *checkout) isInSubmodule(file string) bool {
	return len(c.submodules) > 0 && slices.ContainsFunc(c.tops[:], func(top string) bool {
		name, inside := workspace.NameIn(top, workspace.Abs(file))
		return inside && c.submodules.Has(name)
	})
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
