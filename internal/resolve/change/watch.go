package change

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/support/memo"
)

// watch sees which files each render and each follower reads. What reads no
// changed file gives the same on both sides, and so need not be built.
type watch struct {
	base *revision.Revision
	// groups are the API groups whose definitions have changed.
	groups []string
	// wanted holds the directories and names of the affected syncs. It changes only between reads.
	wanted map[string]bool

	// touchedDirs holds the directories of the renders that met the change.
	touchedDirs sync.Map
	followers   memo.Map[declarer, *trace]
	// plain holds the dry runs of kustomizations that no sync edits. Those that do not meet the change are the same on both sides.
	plain memo.Map[string, *dryRun]
	// contents holds what was seen in each file that has not changed.
	contents memo.Map[string, content]
}

// declarer is an object that declares syncs.
type declarer struct {
	known.ID
	file string
}

// leftOut marks a sync that was not built.
var leftOut = &diag.Unchecked{Why: "the change cannot affect it"}

func isLeftOut(sync *discover.Sync) bool { return sync.Declaration.Unchecked == leftOut }

// gate lets one side build what is needed or, with all set, everything.
type gate struct {
	*watch
	all bool
}

// render is a render.Env.Gate.
func (g gate) render(ctx context.Context, env render.Env, dir string, renderer render.Renderer) (*render.Output, error) {
	var dry *dryRun
	if k, isKustomize := renderer.(render.Kustomize); isKustomize && k.Top == nil {
		dry = g.plain.Get(k.Dir, func() *dryRun { return g.dryRun(ctx, env, renderer) })
	} else {
		dry = g.dryRun(ctx, env, renderer)
	}
	if dry.touched.Load() {
		g.touchedDirs.Store(dir, true)
	}
	if g.all || g.wanted[dir] || dry.touched.Load() || dry.needed.Load() {
		return renderer.Render(ctx, env)
	}
	return &render.Output{Inputs: dry.inputs, Unchecked: leftOut}, nil
}

// Skips implements discover.Watcher.
func (g gate) Skips(loose *manifest.File) *diag.Unchecked {
	if g.all || g.wanted[loose.Path] || g.base.Differs(loose.Absolute) || g.usesChangedGroup(loose.Data) {
		return nil
	}
	return leftOut
}

type dryRun struct {
	trace
	inputs []string
}

func (w *watch) dryRun(ctx context.Context, env render.Env, renderer render.Renderer) *dryRun {
	dry := &dryRun{}
	env.DryRun, env.Files = true, watched{env.Files, w, &dry.trace}
	output, err := renderer.Render(ctx, env)
	// A plugin may read any file.
	dry.touched.CompareAndSwap(false, env.Allow.Exec)
	if err != nil || len(output.Inputs) == 0 || output.Failure != nil || output.Unchecked != nil {
		dry.needed.Store(true)
	} else {
		dry.inputs = output.Inputs
	}
	return dry
}

func (w *watch) touchedByRender(dir string) bool {
	_, touched := w.touchedDirs.Load(dir)
	return touched
}

// Written implements discover.Watcher.
func (w *watch) Written(object *manifest.Object, found []*manifest.Object) {
	if slices.ContainsFunc(found, func(o *manifest.Object) bool { return w.base.Differs(o.Doc.File.Absolute) }) {
		w.traceOf(object).touched.Store(true)
	}
}

// Files implements discover.Watcher.
func (w *watch) Files(object *manifest.Object, files workspace.FS) workspace.FS {
	return watched{files, w, w.traceOf(object)}
}

func (w *watch) touchedByFollowing(object *manifest.Object) bool {
	return w.traceOf(object).touched.Load()
}

func (w *watch) traceOf(object *manifest.Object) *trace {
	return w.followers.Get(declarer{snapshot.IDOf(object), object.Doc.File.Absolute}, func() *trace { return &trace{} })
}

func (w *watch) usesChangedGroup(text []byte) bool {
	return slices.ContainsFunc(w.groups, func(group string) bool { return bytes.Contains(text, []byte(group+"/")) })
}

// trace is what some reads have shown.
type trace struct {
	// touched is set if they met the change, and needed if other syncs may rest on what they make.
	touched, needed atomic.Bool
}

// content is what a file's text shows.
type content struct{ usesChangedGroup, isNeeded bool }

func (w *watch) contentOf(path string, data []byte) content {
	// An archive hides what it holds. A CRD in a template defines its kind for the whole repository, but only once it is rendered.
	isArchive := bytes.HasPrefix(data, []byte("\x1f\x8b"))
	definesKinds := strings.Contains(filepath.ToSlash(path), "/templates/") && bytes.Contains(data, []byte(known.CRD.Kind))
	return content{w.usesChangedGroup(data), isArchive || definesKinds || discover.MayBearOnSyncs(data)}
}

// watched is a workspace.FS that leaves a trace.
type watched struct {
	files workspace.FS
	watch *watch
	trace *trace
}

func (w watched) note(path string) (changed bool) {
	changed = w.watch.base.Differs(path)
	w.trace.touched.CompareAndSwap(false, changed)
	return changed
}

func (w watched) ReadFile(path string) ([]byte, error) {
	data, err := w.files.ReadFile(path)
	if !w.note(path) && err == nil {
		seen := w.watch.contents.Get(path, func() content { return w.watch.contentOf(path, data) })
		w.trace.touched.CompareAndSwap(false, seen.usesChangedGroup)
		w.trace.needed.CompareAndSwap(false, seen.isNeeded)
	}
	return data, err
}

func (w watched) ReadDir(path string) ([]fs.DirEntry, error) {
	w.trace.touched.CompareAndSwap(false, w.watch.base.ListsOthers(path))
	return w.files.ReadDir(path)
}

func (w watched) Stat(path string) (fs.FileInfo, error) {
	w.note(path)
	return w.files.Stat(path)
}

func (w watched) Lstat(path string) (fs.FileInfo, error) {
	w.note(path)
	return w.files.Lstat(path)
}

func (w watched) EvalSymlinks(path string) (string, error) {
	w.note(path)
	return w.files.EvalSymlinks(path)
}
