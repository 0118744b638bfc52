package discover

import (
	"bytes"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// rootFinder finds the sources of RootSyncs that the repository does not declare, as on GKE, where the fleet's
// API creates them. It starts from the files that are written for Config Sync, and widens each one's directory.
type rootFinder struct {
	*search
	scope *scope
	// taken holds the directories of packages and of declared syncs, and above those that have one of them inside.
	taken, above workspace.Scope
	objects      map[*manifest.File][]*manifest.Object
	// widened holds the answer of widen for each directory that it has passed.
	widened  map[string]string
	variants memo.Map[string, bool]
}

// rootSources returns an entry point for each such source below a DIR.
func (s *search) rootSources(sc *scope, packages []*entry) (entries []*entry) {
	if set := sc.settings.Applier; set != "" && set != applier.ConfigSync {
		return nil
	}
	var signs []*manifest.File
	for _, file := range s.index.Below(sc.named) {
		if !s.coverage.referenced[file.Absolute] && mentionsConfigSync(file.Data) && !s.index.IsHidden(file) {
			signs = append(signs, file)
		}
	}
	if len(signs) == 0 {
		return nil
	}
	f := s.newRootFinder(sc, packages)
	signsByRoot := map[string][]*manifest.File{}
	for _, file := range signs {
		if !f.taken.Has(file.Absolute) && slices.ContainsFunc(f.objectsOf(file), isForConfigSync) {
			root := f.widen(f.dirWithSelectors(file))
			signsByRoot[root] = append(signsByRoot[root], file)
		}
	}
	return f.outermost(signsByRoot)
}

func mentionsConfigSync(text []byte) bool {
	return slices.ContainsFunc([]string{known.ConfigManagementGroup, known.ConfigSyncGroup, known.Cluster.Group},
		func(group string) bool { return bytes.Contains(text, []byte(group)) })
}

// isForConfigSync reports whether an object only makes sense in a source of Config Sync, or mostly does.
func isForConfigSync(o *manifest.Object) bool {
	// Config Sync writes this itself, so the object is the output of nomos hydrate, or a cluster's.
	if o.HasAnnotation(known.SourcePath) {
		return false
	}
	selects := slices.ContainsFunc([]string{known.SelectClusterNames, known.SelectClusters, known.SelectNamespaces},
		o.HasAnnotation)
	return selects || known.IsSelecting(o.GroupKind()) || o.Is(known.RepoSync)
}

// needsRootSync reports whether the source of a RepoSync could not hold the object.
func needsRootSync(o *manifest.Object) bool {
	namespaced, builtin := release.Scope(o.GroupKind())
	return (builtin && !namespaced) || known.IsSelecting(o.GroupKind()) || o.HasAnnotation(known.SelectNamespaces)
}

func (s *search) newRootFinder(sc *scope, packages []*entry) *rootFinder {
	f := &rootFinder{
		search: s, scope: sc, taken: workspace.Scope{}, above: workspace.Scope{},
		objects: map[*manifest.File][]*manifest.Object{}, widened: map[string]string{},
	}
	for _, e := range packages {
		f.take(e.path)
	}
	for listed := range s.listed {
		f.take(listed.dir)
	}
	for file, objects := range s.declared {
		for _, object := range objects {
			for _, dir := range s.namedDirs(sc, object) {
				f.take(dir)
			}
			// What starts a cluster is applied by hand, from outside its source.
			if !object.Is(known.RepoSync) {
				f.take(file)
			}
		}
	}
	return f
}

func (f *rootFinder) take(path string) {
	f.taken[path] = true
	for dir := range workspace.Upward(filepath.Dir(path)) {
		f.above[dir] = true
	}
}

func (f *rootFinder) objectsOf(file *manifest.File) []*manifest.Object {
	if _, parsed := f.objects[file]; !parsed {
		f.objects[file] = file.Objects(manifest.ParseOptions{})
	}
	return f.objects[file]
}

func (f *rootFinder) objectsBelow(dir string) (objects []*manifest.Object) {
	for _, file := range f.index.Below(dir) {
		objects = append(objects, f.objectsOf(file)...)
	}
	return objects
}

// dirWithSelectors returns the nearest directory that holds both a file and the selectors that its objects name.
func (f *rootFinder) dirWithSelectors(file *manifest.File) string {
	dir := filepath.Dir(file.Absolute)
	for _, o := range f.objectsOf(file) {
		if name, selects := o.Annotation(known.SelectClusters); selects {
			dir = f.dirWith(dir, known.ClusterSelector, name)
		}
		if name, selects := o.Annotation(known.SelectNamespaces); selects {
			dir = f.dirWith(dir, known.NamespaceSelector, name)
		}
	}
	return dir
}

// dirWith returns the nearest directory at or above start that holds an object, or start if there is none.
func (f *rootFinder) dirWith(start string, kind schema.GroupKind, name string) string {
	for dir := range workspace.Upward(start) {
		holds := func(o *manifest.Object) bool {
			return workspace.Within(o.Doc.File.Absolute, dir) && !f.taken.Has(o.Doc.File.Absolute)
		}
		if workspace.Within(dir, f.scope.named) && slices.ContainsFunc(f.index.Named(kind, name), holds) {
			return dir
		}
	}
	return start
}

// widen returns the highest directory at or above one that still looks like a single source.
func (f *rootFinder) widen(dir string) string {
	if f.widened[dir] == "" {
		f.widened[dir] = dir
		parent := filepath.Dir(dir)
		if dir != f.scope.named && !f.above[parent] && f.holdsOnlyManifests(parent) && !f.holdsVariants(parent) {
			f.widened[dir] = f.widen(parent)
		}
	}
	return f.widened[dir]
}

// holdsOnlyManifests is also true for a directory with manifests at its top, where another file is a mistake.
func (f *rootFinder) holdsOnlyManifests(dir string) bool {
	reader := target.ApplierNamed(applier.ConfigSync)
	only := true
	for _, file := range f.index.Below(dir) {
		if !reader.Reads(file) || f.scope.excludes(file.Absolute) {
			continue
		}
		if filepath.Dir(file.Absolute) == dir && slices.ContainsFunc(f.objectsOf(file), isForCluster) {
			return true
		}
		// A file whose object is commented out keeps its text in the index.
		only = only && file.Data != nil
	}
	return only
}

// holdsVariants reports whether a directory has the sources of several
// clusters: they define the same selector, or a quarter of the objects repeat.
func (f *rootFinder) holdsVariants(dir string) bool {
	return f.variants.Get(dir, func() bool {
		type variant struct {
			id              known.ID
			names, selector string
		}
		firstIn := map[variant]string{}
		objects := f.objectsBelow(dir)
		repeats := 0
		for _, o := range objects {
			v := variant{id: known.ID{GroupKind: o.GroupKind(), Namespace: o.Namespace, Name: o.Name}}
			v.names, _ = o.Annotation(known.SelectClusterNames)
			v.selector, _ = o.Annotation(known.SelectClusters)
			child := childHolding(dir, o.Doc.File.Absolute)
			switch {
			case firstIn[v] == "":
				firstIn[v] = child
			case firstIn[v] == child:
			case known.IsSelecting(v.id.GroupKind):
				return true
			default:
				repeats++
			}
		}
		return repeats > 0 && 4*repeats >= len(objects)
	})
}

// childHolding returns the entry of a directory that a path below it lies in.
func childHolding(dir, path string) string {
	for filepath.Dir(path) != dir {
		path = filepath.Dir(path)
	}
	return path
}

// outermost returns an entry point for each directory that lies in no other, and that only a RootSync could sync.
func (f *rootFinder) outermost(signsByRoot map[string][]*manifest.File) (entries []*entry) {
	roots := workspace.Scope{}
	for root := range signsByRoot {
		roots[root] = slices.ContainsFunc(f.objectsBelow(root), func(o *manifest.Object) bool {
			return needsRootSync(o) && !f.taken.Has(o.Doc.File.Absolute)
		})
	}
	for root, isRoot := range roots {
		if !isRoot || roots.Has(filepath.Dir(root)) || f.holdsStart(root) {
			continue
		}
		e := &entry{path: root, marker: signsByRoot[root][0], isRootSource: true, nested: workspace.Scope{}}
		for path := range f.taken {
			e.nested[path] = workspace.Within(path, root)
		}
		entries = append(entries, e)
	}
	return entries
}

// holdsStart reports whether a directory has a RootSync or its like at its top, and so is applied by hand with that.
func (f *rootFinder) holdsStart(dir string) bool {
	return slices.ContainsFunc(f.index.Below(dir), func(file *manifest.File) bool {
		return filepath.Dir(file.Absolute) == dir && f.taken[file.Absolute]
	})
}
