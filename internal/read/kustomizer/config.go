package kustomizer

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// config is YAML that steers a build, such as an entry or a patch, and knows where its fields are written.
type config struct {
	// node is nil if the text is not available.
	node *tree.Node
	// site gives the nearest parent of a field that is missing.
	site func(diag.Path) manifest.Site
}

// at returns the part of a config at a path.
func (c config) at(path diag.Path) config {
	node, _ := descend(c.node, path)
	return config{node, func(rest diag.Path) manifest.Site { return c.site(slices.Concat(path, rest)) }}
}

// descend returns the node at a path, or nil, and the last one on the way that exists.
// Keys match in any case if need be, as those of a kustomization do.
func descend(root *tree.Node, path diag.Path) (node, nearest *tree.Node) {
	for _, step := range path {
		child := root.At(diag.Path{step})
		for i, field := range root.Fields() {
			if child == nil && !step.InList && strings.EqualFold(field.Key, step.Key) {
				child = &root.Children[i]
			}
		}
		if child == nil {
			return nil, root
		}
		root = child
	}
	return root, root
}

// parseConfigs returns a config for each document of a file.
func (b *build) parseConfigs(file *manifest.File) (configs []config) {
	for _, document := range file.Documents() {
		if root := tree.ParseStored(b.runner.Store, document.Data, tree.YAML12); root.IsSet() {
			configs = append(configs, config{root, func(path diag.Path) manifest.Site {
				_, nearest := descend(root, path)
				return manifest.Site{Doc: document, At: nearest.Start}
			}})
		}
	}
	return configs
}

// embedded returns a config for each document in a field that holds YAML as text.
func (b *build) embedded(c config) (configs []config) {
	for _, inner := range b.parseConfigs(&manifest.File{Data: []byte(c.node.Str())}) {
		if inner.node.Kind() >= tree.List {
			configs = append(configs, config{inner.node, func(path diag.Path) manifest.Site {
				site := inner.site(path)
				return c.site(nil).Within(diag.Position{Line: site.At.Line + int32(site.Doc.Line) - 1, Column: site.At.Column})
			}})
		}
	}
	return configs
}

// search returns the path of the last node that scores highest, if any scores.
func (c config) search(score func(node *tree.Node) int) (best diag.Path, found bool) {
	highest := 0
	for path, node := range c.node.All() {
		if points := score(node); points > 0 && points >= highest {
			best, highest = slices.Clone(path), points
		}
	}
	return best, highest > 0
}

// find returns the site of the last node that matches, or else of the config itself.
func (c config) find(matches func(node *tree.Node) bool) manifest.Site {
	path, _ := c.search(func(node *tree.Node) int { return points(matches(node), 1) })
	return c.site(path)
}

func points(earned bool, worth int) int {
	if earned {
		return worth
	}
	return 0
}

// parses keeps what has been parsed of a build's files. Nothing is until a finding or a warning needs it.
type parses struct {
	mutex     sync.Mutex
	configs   map[*manifest.File][]config
	documents map[*manifest.File][]*manifest.Document
	top       *tree.Node
}

func (b *build) configsIn(file *manifest.File) []config {
	p := &b.parses
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.configs == nil {
		p.configs = map[*manifest.File][]config{}
	}
	if _, parsed := p.configs[file]; !parsed {
		p.configs[file] = b.parseConfigs(file)
	}
	return p.configs[file]
}

// objectAt returns an object as it is written, or nil. It parses only the documents that may hold it.
func (b *build) objectAt(place kustomize.Place) *manifest.Object {
	file, id, p := b.file(place.File), place.Object, &b.parses
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.documents == nil {
		p.documents = map[*manifest.File][]*manifest.Document{}
	}
	if p.documents[file] == nil {
		p.documents[file] = file.Documents()
	}
	for i, document := range p.documents[file] {
		if !bytes.Contains(document.Data, []byte(id.Name)) || !bytes.Contains(document.Data, []byte(id.Kind)) {
			continue
		}
		p.documents[file][i] = document.ParseStored(b.runner.Store, manifest.ParseOptions{Dialect: tree.YAML12})
		for _, object := range p.documents[file][i].Objects {
			if object.Kind == id.Kind && textOf(object.Metadata.Get("name")) == id.Name && object.Namespace == id.Namespace {
				return object
			}
		}
	}
	return nil
}

// textOf returns a scalar of any type as it is written.
func textOf(node *tree.Node) string {
	if node == nil {
		return ""
	}
	return node.Text
}

// configAt returns the entry or the object at a place.
func (b *build) configAt(place kustomize.Place) config {
	switch {
	case place.File == "" && b.Top != nil:
		return b.topConfig(place.Field)
	case place.File == "":
		return unplaced(b.topFile())
	case place.Object == kustomize.ID{}:
		return b.kustomizationIn(b.file(place.File)).at(place.Field)
	}
	if object := b.objectAt(place); object != nil {
		return config{object.Tree(), object.Site}
	}
	return unplaced(b.file(place.File))
}

func (b *build) kustomizationIn(file *manifest.File) config {
	if configs := b.configsIn(file); len(configs) > 0 {
		return configs[0]
	}
	return unplaced(file)
}

// unplaced is the config of a file in which no line is known.
func unplaced(file *manifest.File) config {
	return config{site: func(diag.Path) manifest.Site { return manifest.Site{Doc: &manifest.Document{File: file}} }}
}

// topConfig returns an entry of a generated or edited kustomization.
func (b *build) topConfig(entry diag.Path) config {
	written := unplaced(b.topFile())
	if b.Top.File != nil {
		written = b.kustomizationIn(b.Top.File)
	}
	b.parses.mutex.Lock()
	defer b.parses.mutex.Unlock()
	if b.parses.top == nil {
		b.parses.top, _, _ = tree.ParseJSON(b.request.Top)
	}
	return config{b.parses.top, func(path diag.Path) manifest.Site {
		switch by := b.Top.setterOf(path); {
		case by != nil && len(by.entry) > 0:
			return by.object.Site(slices.Concat(by.field, path[len(by.entry):]))
		case by != nil && written.at(entry).node == nil:
			return by.object.Site(by.field)
		default:
			return written.site(path)
		}
	}}.at(entry)
}

// withoutExcerpt returns a site in a blank document, so that no output can show the line.
func withoutExcerpt(file *manifest.File, line int, column int32) manifest.Site {
	return manifest.Site{Doc: &manifest.Document{File: file, Line: line, Data: []byte("\n")}, At: diag.Position{Line: 1, Column: column}}
}
