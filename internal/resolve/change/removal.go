package change

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/linediff"
)

// RemovalOf returns the line by which the change takes an object out of a sync. Where lines were
// deleted, that is the line which follows them. It returns false if the base does not have the object.
func (c *Change) RemovalOf(t *target.Sync, id known.ID) (diag.Location, bool) {
	if t.Base == nil || t.Base.Sync == nil {
		return diag.Location{}, false
	}
	for gone := range t.Base.Sync.Find(id) {
		at := c.linker.removalOfObject(gone.Object.Object, t.Base.Sync)
		return at, at.File != ""
	}
	return diag.Location{}, false
}

// removalOfObject looks at the object's own file, the lists that led to it, the sync's declaration and other inputs.
func (l *linker) removalOfObject(gone *manifest.Object, earlier *target.Sync) diag.Location {
	now := l.successors[earlier]
	if now == nil || now.Declaration.Removed {
		return l.removalOfSync(earlier)
	}
	written := cmp.Or(gone.Doc.Written(), gone)
	file, was := written.Doc.File.Absolute, nameOf(written)
	inputs := l.changedInputs(earlier, now)
	unlists := func(path string, line linediff.Line) bool { return leadsTo(path, line, file) }
	if at := cmp.Or(l.files.removalOfLine(file, was.Line), l.firstEdit(inputs, unlists)); at.File != "" {
		return at
	}
	if l.files.has(file) && !workspace.HasFile(l.files.now, file) {
		return was
	}
	mentions := func(_ string, line linediff.Line) bool { return strings.Contains(line.Text, gone.Name) }
	return cmp.Or(
		l.firstEdit(inputs, mentions),
		placeOf(cmp.Or(editOfDeclaration(now, earlier), l.editOfObjects(now, earlier))),
		l.firstEdit(inputs, func(_ string, line linediff.Line) bool { return line.Op == linediff.Removed }),
		l.firstEdit(inputs, func(string, linediff.Line) bool { return true }),
	)
}

// nameOf returns where an object's name is written.
func nameOf(o *manifest.Object) diag.Location {
	locator := o.Doc.Locator()
	return diag.Location{File: o.Doc.File.Path, Range: locator.Place(locator.Find(o, diag.AtName).Start).Range}
}

// removalOfSync finds where the object that declared a sync was removed or, if that stays, edited.
func (l *linker) removalOfSync(earlier *target.Sync) diag.Location {
	declaring, parent := earlier.Declaration.Object, l.bases[earlier.Declaration.Parent]
	if declaring == nil {
		return diag.Location{}
	}
	if parent != nil && l.successors[parent] != nil {
		for stays := range l.successors[parent].Find(snapshot.IDOf(declaring)) {
			return placeOf(editOfObject(declaring, stays.Object.Object))
		}
		return l.removalOfObject(declaring, parent)
	}
	written := cmp.Or(declaring.Doc.Written(), declaring)
	was := nameOf(written)
	return cmp.Or(l.files.removalOfLine(written.Doc.File.Absolute, was.Line), was)
}

func placeOf(edit *target.Edit) diag.Location {
	if edit == nil || edit.Object == nil {
		return diag.Location{}
	}
	site := edit.Object.Site(edit.Path)
	return diag.Location{File: site.Doc.File.Path, Range: site.Doc.Locator().Place(site.At).Range}
}

// changedInputs returns the files that the sync reads on either side, that have changed, and that are still there.
func (l *linker) changedInputs(earlier, now *target.Sync) []string {
	return l.inputs.Get(earlier, func() []string {
		paths := slices.DeleteFunc(slices.Concat(earlier.Package.Inputs, now.Package.Inputs), func(path string) bool {
			return !l.files.has(path) || !workspace.HasFile(l.files.now, path)
		})
		slices.Sort(paths)
		return slices.Compact(paths)
	})
}

// mostSearchedLines bounds the search for one object, since a change may remove thousands.
const mostSearchedLines = 5000

func (l *linker) firstEdit(paths []string, matches func(path string, line linediff.Line) bool) diag.Location {
	left := mostSearchedLines
	for _, path := range paths {
		lines := l.files.editsIn(path)
		for _, line := range lines[:min(left, len(lines))] {
			if matches(path, line) {
				return l.files.locationOf(path, line)
			}
		}
		if left -= len(lines); left <= 0 {
			break
		}
	}
	return diag.Location{}
}

// leadsTo reports whether a removed line of a kustomization named a file, or a directory above it.
func leadsTo(kustomization string, line linediff.Line, file string) bool {
	if line.Op != linediff.Removed {
		return false
	}
	dir := filepath.Dir(kustomization)
	words := strings.FieldsFunc(line.Text, func(r rune) bool { return strings.ContainsRune(` ,[]"'`, r) })
	return slices.ContainsFunc(words, func(word string) bool { return workspace.Within(file, filepath.Join(dir, word)) })
}
