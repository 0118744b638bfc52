package kustomizer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// origin finds the step of a build that set a field of one object. Where the written object does not settle it,
// it asks for the object's history.
type origin struct {
	*build
	index int
	// These are parsed when they are first needed.
	output   *tree.Node
	versions []version
	lookup   tree.Index
}

// Find implements manifest.Origin.
func (o *origin) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	o.locating.Lock()
	defer o.locating.Unlock()
	object, start := o.result.Objects[o.index], rendered.Doc.Written()
	if object.Source.Kind == kustomize.Given {
		start = o.given[object.Source.Input]
	}
	if start != nil && (len(path) == 0 || len(path) == 1 && isTypeOf(start, rendered, path)) {
		return o.locators.Site(start, path), true
	}
	if o.output == nil {
		o.output = tree.ParseStored(o.runner.Store, object.JSON, tree.YAML12)
	}
	if start != nil && !object.Patched {
		if earlier, change := o.follow(o.locators.Of(start.Doc).Tree(start), o.output, path); change == kept {
			return o.locators.Site(start, earlier), true
		}
	}
	if start == nil && object.Source.Kind != kustomize.Read && (len(path) == 0 || slices.Equal(path, diag.AtKind)) {
		return o.configAt(object.Source.Place).site(nil), true
	}
	return o.blame(start, path)
}

// isTypeOf reports whether the path is the kind or apiVersion, and that is as it was written.
func isTypeOf(start, rendered *manifest.Object, path diag.Path) bool {
	return (path.HasPrefix(diag.AtKind) || path.HasPrefix(diag.AtAPIVersion)) && start.GVK == rendered.GVK
}

// blame goes back through the object's versions to the step that made the field what it is.
func (o *origin) blame(start *manifest.Object, path diag.Path) (manifest.Site, bool) {
	if o.versions == nil {
		o.versions = o.versionsOf(o.index)
	}
	versions, note := o.versions, ""
	if len(versions) == 0 {
		return manifest.Site{}, false
	}
	for i := len(versions) - 1; i > 0; i-- {
		step, before, after := versions[i].step, versions[i-1].root, versions[i].root
		earlier, change := o.follow(before, after, path)
		if step.Kind == kustomize.Patch {
			if site, found := o.inPatches(step, versions[:i+1], path, change); found {
				return site, true
			}
		} else if isToBlame(step, change, path, before.At(earlier), after.At(path)) {
			return o.inEntry(step, path, after.At(path)), true
		}
		if path = earlier; change == altered {
			note = manifest.ChangedByBuild
		}
	}
	if start != nil {
		site := o.locators.Site(start, path)
		site.Note = cmp.Or(site.Note, note)
		return site, true
	}
	if first := versions[0]; first.step.Kind != kustomize.Read {
		return o.inEntry(first.step, path, first.root.At(path)), true
	}
	return manifest.Site{}, false
}

// isToBlame says whether a fault in a field is that of a step, other than a patch, that did this to it.
func isToBlame(step kustomize.Step, change change, path diag.Path, before, after *tree.Node) bool {
	switch {
	case change == kept, step.Kind == kustomize.Derived:
		return false
	case step.Kind == kustomize.Affix:
		return change == altered && spoilsName(before.Text, after.Text)
	case step.Kind != kustomize.Setter:
		return change != changedInside || isFlat(after)
	default:
		// It makes the maps on the way to its field, and kustomize keeps its own notes among the annotations.
		return after != nil && change != changedInside && !slices.Equal(path, diag.AtAnnotations)
	}
}

// isFlat reports whether a map or list holds only scalars, so that a fault in it is likely to be in what changed.
func isFlat(node *tree.Node) bool {
	return !slices.ContainsFunc(node.Children, func(child tree.Node) bool { return child.Kind() >= tree.List })
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-."

// spoilsName reports whether a prefix or suffix makes a name break some kind's rule for names.
func spoilsName(before, after string) bool {
	if strings.Trim(before, nameCharacters) != "" && strings.Trim(strings.Replace(after, before, "", 1), nameCharacters) == "" {
		return false
	}
	tooLong := func(limit int) func(string) bool { return func(name string) bool { return len(name) > limit } }
	return slices.ContainsFunc([]func(string) bool{
		func(name string) bool { return strings.Trim(name, nameCharacters) != "" },
		func(name string) bool { return strings.Contains(name, ".") },
		func(name string) bool { return strings.Contains(name, "..") || strings.Trim(name, "-.") != name },
		func(name string) bool { return strings.TrimLeft(name, "0123456789") != name },
		// A CronJob's, a label's and a subdomain's.
		tooLong(52), tooLong(63), tooLong(253),
	}, func(breaks func(string) bool) bool { return breaks(after) && !breaks(before) })
}
