package helm

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/outline"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// origin traces the fields of one template's output. Helm keeps no such
// record, so it compares the output with the template's text and with the values.
type origin struct {
	*template
	// sources is nil for output that helm template printed. If that template is not available, all is at piped.
	sources *sources
	piped   manifest.Site
}

func (o *origin) lineSite(line int32) manifest.Site {
	if o.sources == nil && o.doc == nil {
		return o.piped
	}
	return o.sources.siteIn(o.template, line)
}

// Find implements manifest.Origin.
func (o *origin) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	root := rendered.Tree()
	present := presentPart(root, path)
	at, rest := o.entryOf(root, present)
	site := o.lineSite(at.Line)
	spelt := at.IsLiteral() && !at.IsItem || len(rest) == 0 && (at.IsLiteral() || len(at.Children) > 0)
	if spelt || len(present) == 0 || o.sources == nil {
		return site, true
	}
	value, found := o.findInValues(root.At(present), present, at)
	if !found {
		return site, true
	}
	if len(rest) == 0 {
		value.Key = &site
	}
	return value, true
}

// FindDocument returns the line to edit for a document that is no object: its faulty apiVersion or kind, or its first.
func (o *origin) FindDocument(rendered *manifest.Document) manifest.Site {
	root, _, _ := tree.Parse(rendered.Data, tree.YAML11)
	var path diag.Path
	for _, header := range []diag.Path{diag.AtKind, diag.AtAPIVersion} {
		if node := root.At(header); node != nil && (node.Str() == "" || strings.Count(node.Text, "/") > 1) {
			path = header
		}
	}
	at, _ := o.entryOf(root, path)
	return o.lineSite(at.Line)
}

// presentPart returns the start of a path that leads somewhere.
func presentPart(root *tree.Node, path diag.Path) diag.Path {
	for len(path) > 0 && root.At(path) == nil {
		path = path[:len(path)-1]
	}
	return path
}

// references returns the values that a piece of the template names, as paths among those of the top chart.
func (t *template) references(text string) (paths []diag.Path) {
	for _, path := range outline.References(text) {
		if paths = append(paths, slices.Concat(t.prefix, path)); path[0].Key == "global" {
			paths = append(paths, path)
		}
	}
	return paths
}

// findInValues looks for the value, or the key, that a rendered node most likely came from.
func (o *origin) findInValues(node *tree.Node, path diag.Path, at *outline.Entry) (manifest.Site, bool) {
	match := valueMatch{node: node, plain: node.Plain(), path: path, onLine: o.references(at.Value)}
	for _, action := range at.Actions {
		match.nearby = append(match.nearby, o.references(action.Text)...)
	}
	var best struct {
		score int
		layer layer
		path  diag.Path
	}
	layers := o.sources.layers()
	for i, l := range layers {
		walk(l.root, nil, func(candidate *tree.Node, within diag.Path) {
			full := slices.Concat(l.prefix, within)
			if len(full) == 0 || !full.HasPrefix(o.prefix) && full[0].Key != "global" {
				return
			}
			score := max(match.valueScore(candidate, full, l.isDefault), match.keyScore(full, l.isDefault, layers))
			if score > best.score && !slices.ContainsFunc(layers[:i], func(l layer) bool { return l.overrides(full) }) {
				best.score, best.layer, best.path = score, l, within
			}
		})
	}
	if best.layer.writtenAs == inArchive {
		return manifest.Site{}, false
	}
	site := best.layer.site(best.path)
	site.Note = cmp.Or(site.Note, "the value reaches the object through "+o.source)
	return site, true
}

func walk(node *tree.Node, path diag.Path, visit func(*tree.Node, diag.Path)) {
	visit(node, path)
	for i := range node.Children {
		if child := &node.Children[i]; node.Kind() == tree.List {
			walk(child, path.Index(i), visit)
		} else {
			walk(child, path.Key(child.Key), visit)
		}
	}
}

// valueMatch is a rendered node, with the values that the template names on its line and next to it.
type valueMatch struct {
	node           *tree.Node
	plain          any
	path           diag.Path
	onLine, nearby []diag.Path
}

// minDistinctive is the length from which a string is unlikely to recur by chance.
const minDistinctive = 4

// The weights of the signs that a value or a key is the source of a node.
const (
	namedOnLine = 10000
	namedNearby = 1000
	sameStep    = 30
	equalValue  = 20
	equalKey    = 15
	partOfValue = 10
	partOfKey   = 5
)

// valueScore is 0 if the value cannot be the node's source, and higher the more signs there are that it is.
func (m valueMatch) valueScore(value *tree.Node, path diag.Path, isDefault bool) (score int) {
	equal := m.equals(value)
	isPart := value.Kind() < tree.List && value.Text != "" && strings.Contains(m.node.Text, value.Text)
	if !equal && !isPart {
		return 0
	}
	distinctive := len(value.Str()) >= minDistinctive || len(value.Children) > 0
	if slices.ContainsFunc(m.onLine, path.HasPrefix) {
		score += namedOnLine
	}
	if !equal {
		if distinctive && !isDefault {
			score += partOfValue
		}
		return score
	}
	if slices.ContainsFunc(m.nearby, path.HasPrefix) {
		score += namedNearby
	}
	if distinctive {
		score += equalValue
	}
	for i := 1; i <= min(len(path), len(m.path)); i++ {
		if a, b := path[len(path)-i], m.path[len(m.path)-i]; a.Key != b.Key || a.InList != b.InList {
			break
		}
		score += sameStep
	}
	return score
}

func (m valueMatch) equals(value *tree.Node) bool {
	if value.Kind() >= tree.List || m.node.Kind() >= tree.List {
		return len(value.Children) == len(m.node.Children) && reflect.DeepEqual(value.Plain(), m.plain)
	}
	return value.Text == m.node.Text || value.Plain() == m.plain || value.Float() != 0 && value.Float() == m.node.Float()
}

// keyScore is for a key that the template ranges over, and makes a name of.
func (m valueMatch) keyScore(path diag.Path, isDefault bool, layers []layer) (score int) {
	key, text := path[len(path)-1].Key, m.node.Str()
	switch {
	case key == "" || !strings.Contains(text, key):
		return 0
	case key == text:
		score = equalKey
	case len(key) >= minDistinctive:
		score = partOfKey + min(len(key)/minDistinctive, partOfValue-partOfKey-1)
	default:
		return 0
	}
	isParent := func(named diag.Path) bool { return slices.Equal(named, path[:len(path)-1]) }
	if slices.ContainsFunc(m.nearby, isParent) {
		return score + namedNearby
	}
	// A key that the chart lists is one of its own words.
	if isDefault || slices.ContainsFunc(layers, func(l layer) bool { return l.isDefault && l.has(path) }) {
		return 0
	}
	return score
}
