package change

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/target"
)

// editOf returns where the change touches what knvet cannot check of a sync, or nil. earlier is nil for a new sync.
func (l *linker) editOf(now, earlier *target.Sync) *target.Edit {
	if now.WhyUnchecked() == nil {
		return l.editOfUnreadFile(now, earlier)
	}
	if earlier == nil {
		return declarationOf(now)
	}
	edit := cmp.Or(l.editOfObjects(now, earlier), editOfDeclaration(now, earlier), l.editOfFiles(now, earlier))
	if was := earlier.WhyUnchecked(); edit == nil && (was == nil || was.Why != now.WhyUnchecked().Why) {
		edit = declarationOf(now)
	}
	if edit != nil {
		edit.FailedBefore = earlier.WhyUnchecked() != nil && earlier.Declaration.Unchecked == nil
	}
	return edit
}

// declarationOf places an edit that no single field or file accounts for.
func declarationOf(t *target.Sync) *target.Edit {
	d := t.Declaration
	switch {
	case d.Object != nil:
		return &target.Edit{Object: d.Object, Path: d.Field}
	case d.File != nil:
		return &target.Edit{File: d.File.Path}
	default:
		return &target.Edit{File: t.Package.Path()}
	}
}

// editOfUnreadFile is for a sync that was read, but for files that are no manifests or that its applier does not build.
func (l *linker) editOfUnreadFile(now, earlier *target.Sync) *target.Edit {
	failedBefore := earlier != nil && earlier.MayHaveMissed()
	for _, defect := range now.Defects {
		if file := defect.Doc.File; l.files.has(file.Absolute) {
			wasUnread := func(d manifest.Defect) bool { return d.Doc.File.Path == file.Path }
			return &target.Edit{File: file.Path, FailedBefore: failedBefore && slices.ContainsFunc(earlier.Defects, wasUnread)}
		}
	}
	if now.Unrendered == 0 {
		return nil
	}
	for _, file := range now.Package.Kustomizations {
		if changed := l.files.below(filepath.Dir(file.Absolute)); len(changed) > 0 {
			return &target.Edit{File: l.files.show(changed[0]), FailedBefore: failedBefore}
		}
	}
	return nil
}

func editOfDeclaration(now, earlier *target.Sync) *target.Edit {
	is := cmp.Or(now.Declaration.Inputs.Generated, now.Declaration.Object)
	was := cmp.Or(earlier.Declaration.Inputs.Generated, earlier.Declaration.Object)
	if is == nil {
		return nil
	}
	if was == nil {
		return declarationOf(now)
	}
	return editOfObject(was, is)
}

// editOfObjects looks at the sources of a sync, and at the objects that hold its values.
func (l *linker) editOfObjects(now, earlier *target.Sync) *target.Edit {
	for _, id := range now.Declaration.Inputs.Objects {
		was, is := findInput(l.bases[earlier.Declaration.Parent], id), findInput(l.heads[now.Declaration.Parent], id)
		if is == nil && was != nil {
			return declarationOf(now)
		}
		if is == nil {
			continue
		}
		if edit := editOfObject(was, is); edit != nil {
			return edit
		}
	}
	return nil
}

// findInput returns an object as the parent's cluster gets it, or else as some file has it.
func findInput(parent *target.Sync, id known.ID) *manifest.Object {
	if parent == nil {
		return nil
	}
	if applied := parent.Cluster.Find(id); len(applied) > 0 {
		return applied[0].Object.Object
	}
	for _, written := range parent.WrittenAs(id.GroupKind, id.Name) {
		if written.Namespace == id.Namespace || written.Namespace == "" {
			return written
		}
	}
	return nil
}

// editOfObject compares the fields that can change what a sync applies. was may be nil.
func editOfObject(was, is *manifest.Object) *target.Edit {
	root := is.Tree()
	var before *tree.Node
	if was != nil {
		before = was.Tree()
	}
	for _, key := range []string{"spec", "data", "binaryData", "stringData"} {
		path, differs := tree.FirstDifference(withoutInterval(before.Get(key)), withoutInterval(root.Get(key)))
		if !differs {
			continue
		}
		if fields := root.Get(key).Fields(); len(path) == 0 && len(fields) > 0 {
			// A generator's file is found by its key.
			path = diag.At(fields[0].Key)
		}
		return &target.Edit{Object: is, Path: slices.Concat(diag.At(key), path)}
	}
	return nil
}

// withoutInterval leaves out how often a controller reconciles.
func withoutInterval(fields *tree.Node) *tree.Node {
	if fields.Get("interval") == nil || fields.Key != "spec" {
		return fields
	}
	return fields.Filter(func(field *tree.Node) bool { return field.Key != "interval" })
}

func (l *linker) editOfFiles(syncs ...*target.Sync) *target.Edit {
	for _, t := range syncs {
		if path := l.changedFileOf(t); path != "" {
			return &target.Edit{File: l.files.show(path)}
		}
	}
	return nil
}

// namedPaths returns the sync's directory and the files of its values, with links resolved.
func (l *linker) namedPaths(t *target.Sync) (paths []string) {
	for _, path := range slices.Concat([]string{t.Package.Dir}, t.Declaration.Inputs.Paths, t.Settings.Values) {
		if path != "" {
			paths = append(paths, workspace.RealPath(l.files.now, path))
		}
	}
	return paths
}

func (l *linker) gatherNamedPaths() workspace.Scope {
	all := workspace.Scope{}
	for _, t := range slices.Concat(l.head, l.base) {
		for _, path := range l.namedPaths(t) {
			all[path] = true
		}
	}
	return all
}

// changedFileOf returns a changed file that the sync reads, or would read if it could be rendered, or "".
func (l *linker) changedFileOf(t *target.Sync) string {
	reached, index := map[string]bool{}, l.indexes[t.Declaration]
	named := l.namedPaths(t)
	// The values of each environment lie in the chart, and only its own release reads them.
	isForOthers := func(file string) bool {
		if t.Package.Chart == nil || filepath.Base(file) == helm.ValuesName {
			return false
		}
		return l.allNamedPaths()[file] && !slices.Contains(named, file)
	}
	for _, path := range named {
		if index != nil {
			index.Reach(path, reached)
		}
		reached[path] = true
	}
	for _, path := range t.Package.Inputs {
		reached[path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(reached)) {
		// A kustomization names each manifest that it reads, so those are in reached.
		listsManifests := index != nil && index.Kustomization(path) != nil
		for _, changed := range l.files.below(path) {
			if (!listsManifests || !source.IsManifestName(changed)) && !isForOthers(changed) {
				return changed
			}
		}
		if l.files.has(path) && !isForOthers(path) {
			return path
		}
	}
	return ""
}

// editOfRemoval names the file that held the declaration of a removed sync, or else one that led to it.
func (l *linker) editOfRemoval(earlier *target.Sync) *target.Edit {
	declared := declarationOf(earlier)
	if declared.Object == nil {
		return declared
	}
	file := declared.Object.Doc.File
	if !l.files.has(file.Absolute) {
		for t := earlier; t != nil; t = l.bases[t.Declaration.Parent] {
			if edit := l.editOfFiles(t); edit != nil {
				return edit
			}
		}
	}
	return &target.Edit{File: file.Path}
}
