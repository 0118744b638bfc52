package flux

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	gitcheckout "github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
)

// selection knows which files of a repository source-controller leaves out of an artifact.
type selection struct {
	files workspace.FS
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
	// leftOut saves trying dozens of patterns on a file for each sync that reads it.
	leftOut memo.Map[treeEntry, bool]
	// memo holds what renders have made of the selected files.
	memo memo.Scope
}

type treeEntry struct {
	path  string
	isDir bool
}

// selectionOf returns one selection for all the sources that take the same files, as those of a fleet do.
func selectionOf(ctx follow.Context, top string, source sourceObject) *selection {
	type key struct {
		top, ignore, sparse string
		lacksSubmodules     bool
	}
	spec := source.spec
	same := key{top, spec.Ignore, strings.Join(spec.SparseCheckout, "\x00"), spec.lacksSubmodules()}
	return memo.In[key, *selection](ctx.Memo()).Get(same, func() *selection {
		return newSelection(ctx.Files(), top, spec)
	})
}

func (spec repositorySpec) lacksSubmodules() bool {
	url := spec.URL.Str()
	return url != "" && !strings.HasPrefix(url, "oci://") && !spec.RecurseSubmodules
}

var (
	alwaysIgnored    = sourceignore.VCSPatterns(nil)
	ignoredByDefault = sourceignore.NewMatcher(sourceignore.DefaultPatterns(nil))
)

// newSelection takes the spec of the source object, which may be empty.
func newSelection(files workspace.FS, top string, spec repositorySpec) *selection {
	s := &selection{files: files, tops: [2]string{workspace.Abs(top), workspace.RealPath(files, top)}}
	s.own = sourceignore.ReadPatterns(strings.NewReader(spec.Ignore), nil)
	for _, dir := range spec.SparseCheckout {
		start := inSource(dir)
		if strings.HasSuffix(dir, "/") && start != "." {
			start += "/"
		}
		s.sparse = append(s.sparse, start)
	}
	if spec.lacksSubmodules() {
		s.submodules = workspace.Scope{}
		for name := range gitcheckout.Submodules(files, top) {
			s.submodules[name] = true
		}
	}
	s.hasPatterns = sync.OnceValue(func() bool { return len(s.own) > 0 || s.hasPatternsBelow(".") })
	return s
}

func (s *selection) patternsIn(dir string) []gitignore.Pattern {
	if !s.checksOut(path.Join(dir, sourceignore.IgnoreFile)) {
		return nil
	}
	data, err := s.files.ReadFile(filepath.Join(s.tops[0], dir, sourceignore.IgnoreFile))
	if err != nil {
		return nil
	}
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	return sourceignore.ReadPatterns(bytes.NewReader(data), domain)
}

func (s *selection) hasPatternsBelow(dir string) bool {
	entries, _ := s.files.ReadDir(filepath.Join(s.tops[0], dir))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if entry.IsDir() {
			return entry.Name() != ".git" && s.hasPatternsBelow(path.Join(dir, entry.Name()))
		}
		return entry.Name() == sourceignore.IgnoreFile && len(s.patternsIn(dir)) > 0
	})
}

func (s *selection) patternsFor(dir string) []gitignore.Pattern {
	return s.inherited.Get(dir, func() []gitignore.Pattern {
		above := alwaysIgnored
		if dir != "." {
			above = s.patternsFor(path.Dir(dir))
		}
		return slices.Concat(above, s.patternsIn(dir))
	})
}

// checksOut goes by the start of the name, as go-git does: apps brings apps-common too.
func (s *selection) checksOut(name string) bool {
	return len(s.sparse) == 0 ||
		slices.ContainsFunc(s.sparse, func(start string) bool { return start == "." || strings.HasPrefix(name, start) })
}

func (s *selection) matches(name string, isDir bool) bool {
	if !s.checksOut(name) {
		return true
	}
	patterns := s.patternsFor(path.Dir(name))
	if len(s.own) > 0 {
		patterns = slices.Concat(patterns, s.own)
	}
	parts := strings.Split(name, "/")
	if sourceignore.NewMatcher(patterns).Match(parts, isDir) {
		return true
	}
	// Any pattern of the user's, anywhere, turns the defaults off.
	return isIgnoredByDefault(parts, isDir) && !s.hasPatterns()
}

// defaultMatches is by the name without its directory, which many files share.
var defaultMatches memo.Map[treeEntry, bool]

// isIgnoredByDefault tries each part of a path by itself, since every default pattern is for a name at any depth.
func isIgnoredByDefault(parts []string, isDir bool) bool {
	for i, name := range parts {
		entry := treeEntry{name, isDir || i < len(parts)-1}
		if defaultMatches.Get(entry, func() bool { return ignoredByDefault.Match([]string{name}, entry.isDir) }) {
			return true
		}
	}
	return false
}

func (s *selection) leavesOut(file string, isDir bool) bool {
	return s.leftOut.Get(treeEntry{file, isDir}, func() bool { return s.isIgnored(file, isDir) })
}

// isIgnored differs from Git in that a file can be brought back from an ignored directory.
func (s *selection) isIgnored(file string, isDir bool) bool {
	name, inside := workspace.NameIn(s.tops[0], workspace.Abs(file))
	if !inside {
		name, inside = workspace.NameIn(s.tops[1], workspace.Abs(file))
	}
	if !inside || name == "." || !s.matches(name, isDir) {
		return false
	}
	if !isDir || path.Base(name) == ".git" {
		return true
	}
	entries, _ := s.files.ReadDir(file)
	isKept := func(entry fs.DirEntry) bool { return !s.leavesOut(filepath.Join(file, entry.Name()), entry.IsDir()) }
	return !slices.ContainsFunc(entries, isKept)
}

func (s *selection) isInSubmodule(file string) bool {
	return len(s.submodules) > 0 && slices.ContainsFunc(s.tops[:], func(top string) bool {
		name, inside := workspace.NameIn(top, workspace.Abs(file))
		return inside && s.submodules.Has(name)
	})
}
