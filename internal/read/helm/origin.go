package helm

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// origin traces the fields of one template's output. Helm keeps no such
// record, so it compares the output with the template's text and with the values.
type origin struct {
	template template
	outline  func() []*entry
	layers   func() []layer
	// lineSite gives the site of a line of the template.
	lineSite func(int32) manifest.Site
	// assumed returns the API versions that the chart asks about, and the cluster lacks.
	assumed func() []string
}

func newOrigin(t template, lineSite func(int32) manifest.Site) *origin {
	return &origin{
		template: t, lineSite: lineSite, outline: sync.OnceValue(func() []*entry { return outline(t.text) }),
		layers: func() []layer { return nil }, assumed: func() []string { return nil },
	}
}

// AssumedVersion is the Note of an apiVersion that a chart may have chosen only because helm template lists it.
const AssumedVersion = "the chart asks whether the cluster has this version, and helm template always says yes; helm install asks the cluster itself"

// Find implements manifest.Origin.
func (o *origin) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	root := rendered.Tree()
	present := presentPart(root, path)
	at, rest := o.entryOf(root, present)
	site := o.lineSite(at.line)
	if slices.Equal(path, diag.AtAPIVersion) && slices.Contains(o.assumed(), rendered.APIVersion) {
		site.Note = AssumedVersion
		return site, true
	}
	spelt := at.isLiteral() && !at.isItem || len(rest) == 0 && (at.isLiteral() || len(at.children) > 0)
	if spelt || len(present) == 0 {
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

// FindDocument returns the line to edit for a document that is no object: its faulty apiVersion or kind, or else its first.
func (o *origin) FindDocument(rendered *manifest.Document) manifest.Site {
	root, _, _ := tree.Parse(rendered.Data, tree.YAML11)
	var path diag.Path
	for _, header := range []diag.Path{diag.AtKind, diag.AtAPIVersion} {
		if node := root.At(header); node != nil && (node.Str() == "" || strings.Count(node.Text, "/") > 1) {
			path = header
		}
	}
	at, _ := o.entryOf(root, path)
	return o.lineSite(at.line)
}

// presentPart returns the start of a path that leads somewhere.
func presentPart(root *tree.Node, path diag.Path) diag.Path {
	for len(path) > 0 && root.At(path) == nil {
		path = path[:len(path)-1]
	}
	return path
}

// entryOf returns the last entry of the template on the way to a field, and the rest of the way.
func (o *origin) entryOf(root *tree.Node, path diag.Path) (*entry, diag.Path) {
	if document, _ := bestFit(o.outline(), root, -1); document != nil {
		return document.follow(root, path)
	}
	return &entry{line: 1}, path
}

var valuesReference = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// references returns the values that a piece of the template names.
func (t template) references(text string) (paths []diag.Path) {
	for _, match := range valuesReference.FindAllStringSubmatch(text, -1) {
		keys := strings.Split(match[1][1:], ".")
		if paths = append(paths, t.prefix.Key(keys...)); keys[0] == "global" {
			paths = append(paths, diag.At(keys...))
		}
	}
	return paths
}

// findInValues looks for the value that a rendered node most likely came from.
func (o *origin) findInValues(node *tree.Node, path diag.Path, at *entry) (manifest.Site, bool) {
	match := valueMatch{node: node, plain: node.Plain(), path: path, onLine: o.template.references(at.value), nearby: o.template.references(at.actions)}
	var best struct {
		score int
		layer layer
		node  *tree.Node
		path  diag.Path
	}
	layers := o.layers()
	for i, l := range layers {
		walk(l.root, nil, func(candidate *tree.Node, within diag.Path) {
			full := slices.Concat(l.prefix, within)
			if len(full) == 0 || !full.HasPrefix(o.template.prefix) && full[0].Key != "global" {
				return
			}
			score := match.score(candidate, full, l.isDefault)
			if score > best.score && !slices.ContainsFunc(layers[:i], func(stronger layer) bool { return stronger.overrides(full) }) {
				best.score, best.layer, best.node, best.path = score, l, candidate, within
			}
		})
	}
	if best.layer.site == nil {
		return manifest.Site{}, false
	}
	site := best.layer.site(best.node, best.path)
	site.Note = cmp.Or(site.Note, "the value reaches the object through "+o.template.source)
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

// overrides reports whether the layer replaces the value at a path. Only maps merge.
func (l layer) overrides(path diag.Path) bool {
	if !path.HasPrefix(l.prefix) {
		return false
	}
	node := l.root
	for _, step := range path[len(l.prefix):] {
		if node.Kind() != tree.Map {
			break
		}
		node = node.Get(step.Key)
	}
	return node != nil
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

// score is 0 if the value cannot be the node's source, and higher the more signs there are that it is.
func (m valueMatch) score(value *tree.Node, path diag.Path, isDefault bool) (score int) {
	isScalar := value.Kind() < tree.List && m.node.Kind() < tree.List
	equal := isScalar && (value.Text == m.node.Text || value.Plain() == m.plain || value.Float() != 0 && value.Float() == m.node.Float()) ||
		!isScalar && len(value.Children) == len(m.node.Children) && reflect.DeepEqual(value.Plain(), m.plain)
	if !equal && (!isScalar || value.Text == "" || !strings.Contains(m.node.Text, value.Text)) {
		return 0
	}
	distinctive := len(value.Str()) >= minDistinctive || len(value.Children) > 0
	if slices.ContainsFunc(m.onLine, path.HasPrefix) {
		score += 1000
	}
	if !equal {
		if distinctive && !isDefault {
			score++
		}
		return score
	}
	if slices.ContainsFunc(m.nearby, path.HasPrefix) {
		score += 100
	}
	if distinctive {
		score += 2
	}
	for i := 1; i <= min(len(path), len(m.path)); i++ {
		if a, b := path[len(path)-i], m.path[len(m.path)-i]; a.Key != b.Key || a.InList != b.InList {
			break
		}
		score += 3
	}
	return score
}
