package checkout

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
	"github.com/go-git/gcfg/v2"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Gaps are the parts of a repository that its checkout lacks. A nil Gaps has none.
type Gaps struct {
	top string
	// submodules are the sorted paths of those that are not checked out.
	submodules []string
	// sparse matches what a sparse checkout has. It is nil for a full one.
	sparse gitignore.Matcher
}

// FindGaps returns nil for a complete checkout. top is absolute, with links resolved.
func FindGaps(files workspace.FS, top string) *Gaps {
	g := &Gaps{top: top, sparse: sparsePatterns(top)}
	for name, checkedOut := range Submodules(files, top) {
		if !checkedOut {
			g.submodules = append(g.submodules, name)
		}
	}
	if g.sparse == nil && g.submodules == nil {
		return nil
	}
	slices.Sort(g.submodules)
	return g
}

func sparsePatterns(top string) gitignore.Matcher {
	own := filepath.Join(top, ".git")
	own = pathIn(own, "gitdir:", own)
	patterns, err := disk.ReadFile(filepath.Join(own, "info", "sparse-checkout"))
	if err != nil {
		return nil
	}
	// The patterns stay after git sparse-checkout disable.
	shared := pathIn(filepath.Join(own, "commondir"), "", own)
	isOn := false
	for _, name := range []string{filepath.Join(shared, "config"), filepath.Join(own, "config.worktree")} {
		config, _ := disk.ReadFile(name)
		_ = gcfg.ReadWithCallback(bytes.NewReader(config), func(section, _, key, value string, _ bool) error {
			if strings.EqualFold(section+"."+key, "core.sparseCheckout") {
				isOn = strings.EqualFold(value, "true")
			}
			return nil
		})
	}
	if !isOn {
		return nil
	}
	return gitignore.NewMatcher(sourceignore.ReadPatterns(bytes.NewReader(patterns), nil))
}

// Notes say what goes unchecked.
func (g *Gaps) Notes() (notes []string) {
	if g == nil {
		return nil
	}
	for _, name := range g.submodules {
		notes = append(notes, "the submodule "+name+" is not checked out, so its files are not checked")
	}
	if g.sparse != nil {
		notes = append(notes, "this is a sparse checkout, and the files that it leaves out are not checked")
	}
	return notes
}

// Explain returns the gap that a path falls into, or nil.
func (g *Gaps) Explain(files workspace.FS, file string) *diag.Unchecked {
	if g == nil {
		return nil
	}
	name, within := workspace.NameIn(g.top, workspace.RealPath(files, file))
	if !within {
		return nil
	}
	for _, submodule := range g.submodules {
		if workspace.Within(name, submodule) {
			return &diag.Unchecked{
				Why:  "it needs the submodule " + submodule + ", which is not checked out",
				Help: "run git submodule update --init --recursive",
			}
		}
	}
	// The patterns tell files from directories, and only the name says which this would be.
	if g.sparse == nil || g.sparse.Match(strings.Split(name, "/"), path.Ext(name) == "") {
		return nil
	}
	if _, err := files.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return &diag.Unchecked{
		Why:  "it needs files that this sparse checkout leaves out",
		Help: "add them with git sparse-checkout add, or check out the whole repository",
	}
}

// Watcher is a view of files that notes whether something was looked for in a gap.
type Watcher struct {
	workspace.FS
	gaps  *Gaps
	first atomic.Pointer[diag.Unchecked]
}

// Watch returns a view for one render.
func (g *Gaps) Watch(files workspace.FS) *Watcher { return &Watcher{FS: files, gaps: g} }

// Gap returns the first in which something was looked for, or nil.
func (w *Watcher) Gap() *diag.Unchecked { return w.first.Load() }

func watch[T any](w *Watcher, file string, ask func(string) (T, error)) (T, error) {
	answer, err := ask(file)
	if errors.Is(err, fs.ErrNotExist) {
		w.first.CompareAndSwap(nil, w.gaps.Explain(w.FS, file))
	}
	return answer, err
}

// Stat implements workspace.FS.
func (w *Watcher) Stat(file string) (fs.FileInfo, error) { return watch(w, file, w.FS.Stat) }

// Lstat implements workspace.FS.
func (w *Watcher) Lstat(file string) (fs.FileInfo, error) { return watch(w, file, w.FS.Lstat) }

// ReadFile implements workspace.FS.
func (w *Watcher) ReadFile(file string) ([]byte, error) { return watch(w, file, w.FS.ReadFile) }
