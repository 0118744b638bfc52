package helm

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/outline"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// renderedBy returns the template that made the field's object, or nil.
func (f Field) renderedBy() *origin {
	if f.Object == nil {
		return nil
	}
	parent, _ := f.Object.Doc.Origin.(*origin)
	return parent
}

// handedDown traces a value in the field's text to the values of the chart that rendered the field's object,
// as a chart of Applications does. root is the text as parsed.
func (f Field) handedDown(root *tree.Node, path diag.Path) (manifest.Site, bool) {
	parent := f.renderedBy()
	if parent == nil || parent.sources == nil {
		return manifest.Site{}, false
	}
	entry, _ := parent.entryOf(f.Object.Tree(), f.Path)
	// The object's name tells apart the entries of a list that have the same value.
	return parent.findHandedDown(root.At(path), path, entry, f.Object.Name)
}

// findHandedDown looks for a value that equals the node and lies under the same keys, as toYaml leaves it.
// Failing that, it goes by the values that the template names.
func (o *origin) findHandedDown(node *tree.Node, path diag.Path, at *outline.Entry, name string) (manifest.Site, bool) {
	if node == nil || len(path) == 0 {
		return manifest.Site{}, false
	}
	match := valueMatch{node: node, plain: node.Plain()}
	var best struct {
		score int
		layer layer
		path  diag.Path
	}
	layers := o.sources.layers()
	for i, l := range layers {
		for within, candidate := range l.root.All() {
			above := len(within) - len(path)
			if above < 0 || !slices.Equal(within[above:], path) || !match.equals(candidate) {
				continue
			}
			score := 1
			if isUnderName(l.root, within[:above], name) {
				score++
			}
			full := slices.Concat(l.prefix, within)
			if score > best.score && !slices.ContainsFunc(layers[:i], func(l layer) bool { return l.overrides(full) }) {
				best.score, best.layer, best.path = score, l, slices.Clone(within)
			}
		}
	}
	if best.layer.writtenAs == inArchive {
		return o.findInValues(node, path, at)
	}
	site := best.layer.site(best.path)
	site.Note = cmp.Or(site.Note, "the value reaches the chart through "+o.source)
	return site, true
}

// isUnderName reports whether a path passes through a key of that name, or a map that has it as its name.
func isUnderName(root *tree.Node, path diag.Path, name string) bool {
	for i, step := range path {
		if step.Key == name || root.At(path[:i+1]).Get("name").Str() == name {
			return true
		}
	}
	return false
}
