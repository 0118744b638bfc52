package sdk

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/outline"
	"github.com/knvet/knvet/internal/read/tree"
)

// manifest is a document that a template has printed.
type manifest struct {
	Document
	from *printed
	// root is nil for a document past knvet's limits.
	root *tree.Node
	// linesBefore counts the lines that the template had printed before it.
	linesBefore int
}

// printed is a template with its output.
type printed struct {
	template
	source, output string
	uncertain      []uncertainLines
	outline        outline.Outline
}

func (f *printed) entries() outline.Outline {
	if f.outline == nil {
		f.outline = outline.Of(f.text)
	}
	return f.outline
}

// faultAt places a fault at the line of the template that printed a field.
func (m *manifest) faultAt(cause Cause, path diag.Path, words string) Fault {
	entry, _ := m.from.entries().Follow(m.root, path)
	return Fault{Cause: cause, Source: m.Source, Line: entry.Line, Words: words}
}

// faultOnLine places a fault at the line of the template that printed a line of the document.
func (m *manifest) faultOnLine(cause Cause, line int32, words string) Fault {
	line = outline.LineOf(m.from.text, []byte(m.from.output), m.linesBefore+int(line))
	return Fault{Cause: cause, Source: m.Source, Line: line, Words: words}
}

// split cuts and parses the output. Like Helm, it fails on the first document that is not YAML.
func (r *release) split(p *run) (manifests []*manifest, _ *Fault) {
	templates, taints := templatesOf(p.chart), r.taints(p)
	for _, source := range slices.Sorted(maps.Keys(p.output)) {
		if isNotes(source) || strings.TrimSpace(p.output[source]) == "" {
			continue
		}
		from := &printed{template: templates[source], source: source, output: p.output[source]}
		from.uncertain = r.uncertainties(p, taints, source, from.template)
		for _, m := range from.cut() {
			isEmpty, fault := r.parse(m)
			if fault != nil {
				from.doubt(fault)
				return nil, fault
			}
			if !isEmpty {
				m.addDoubts()
				r.doubtVersion(m)
				manifests = append(manifests, m)
			}
		}
	}
	return manifests, nil
}

func (f *printed) doubt(fault *Fault) {
	for _, u := range f.uncertain {
		if u.lines[fault.Line] {
			fault.Doubt = u.cause
		}
	}
}

func (m *manifest) addDoubts() {
	for _, u := range m.from.uncertain {
		if m.root != nil {
			m.Doubts = append(m.Doubts, u.doubts(m.from.entries().Document(m.root), m.root, nil)...)
		}
	}
}

// cut does as Helm does: it cuts at each --- that starts a line, and drops the white space that follows.
func (f *printed) cut() (manifests []*manifest) {
	line := 0
	trim := func(text string) string {
		trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
		line += strings.Count(text[:len(text)-len(trimmed)], "\n")
		return trimmed
	}
	pieces := strings.Split(strings.TrimPrefix(trim(f.output), "---"), "\n---")
	for i, piece := range pieces {
		if i < len(pieces)-1 {
			piece += "\n"
		}
		if piece = trim(piece); piece != "" {
			document := Document{Source: f.source, Data: []byte(piece)}
			manifests = append(manifests, &manifest{Document: document, from: f, linesBefore: line})
		}
		line += strings.Count(piece, "\n")
	}
	return manifests
}

// parse fills in the tree, and checks the fields that Helm decodes before it sends an object.
func (r *release) parse(m *manifest) (isEmpty bool, _ *Fault) {
	root, ambiguities, err := tree.Parse(m.Data, tree.YAML11)
	if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
		return false, new(m.faultOnLine(InvalidOutput, syntax.Line, "is not valid YAML: "+syntax.Problem))
	}
	if err != nil || !root.IsSet() {
		return err == nil, nil
	}
	m.root = root
	if root.Kind() != tree.Map {
		return false, new(m.faultOnLine(InvalidOutput, 1, "has a document that is no Kubernetes object"))
	}
	for _, path := range []diag.Path{diag.AtAPIVersion, diag.AtKind, diag.At("metadata"), diag.AtName,
		diag.AtAnnotations} {
		if hasWrongType(root.At(path), path) {
			return false, new(m.faultAt(InvalidOutput, path, "has a value of the wrong type in "+path.String()))
		}
	}
	m.IsHook = root.At(atHook) != nil
	if r.passesKustomize(m) {
		r.kustomize(m, ambiguities)
	}
	return false, nil
}

func hasWrongType(node *tree.Node, path diag.Path) bool {
	isCollection := func(n tree.Node) bool { return n.Kind() >= tree.List }
	switch key := path[len(path)-1].Key; {
	case !node.IsSet():
		return false
	case key == "metadata":
		return node.Kind() != tree.Map
	case key == "annotations":
		return node.Kind() != tree.Map || slices.ContainsFunc(node.Fields(), isCollection)
	default:
		return isCollection(*node)
	}
}
