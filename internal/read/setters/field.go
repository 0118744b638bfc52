package setters

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
)

// marker starts the comment of a field that setters fill in.
const marker = "# kpt-set: "

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([^}]*)\}`) })

// field is a scalar or a list that has the marker.
type field struct {
	doc     *manifest.Document
	path    diag.Path
	at      diag.Position
	pattern string
	// names are the setters in the pattern.
	names []string
	// node is changed in place, and written is a copy of it from before.
	node    *yaml.Node
	written yaml.Node

	// offered are the functions that got the object, and setBy the last that set the field.
	offered []*function
	setBy   *function
	failure *render.Finding
}

// markedFields parses a document anew, with its comments.
func markedFields(document *manifest.Document) (root *yaml.Node, fields []*field) {
	var walk func(key, node *yaml.Node, path diag.Path)
	walk = func(key, node *yaml.Node, path diag.Path) {
		comment := node.LineComment
		if node.Kind == yaml.SequenceNode && node.Style != yaml.FlowStyle && key != nil {
			comment = key.LineComment
		}
		pattern, marked := strings.CutPrefix(comment, marker)
		if marked && (node.Kind == yaml.ScalarNode || node.Kind == yaml.SequenceNode && key != nil) {
			start := cmp.Or(key, node)
			f := &field{
				doc: document, path: path, at: diag.Position{Line: int32(start.Line), Column: int32(start.Column)},
				pattern: strings.TrimSpace(pattern), node: node, written: *node,
			}
			for _, match := range reference().FindAllStringSubmatch(f.pattern, -1) {
				f.names = append(f.names, match[1])
			}
			fields = append(fields, f)
		}
		for i, child := range node.Content {
			if node.Kind == yaml.SequenceNode {
				walk(nil, child, path.Index(i))
			} else if i%2 == 1 {
				walk(node.Content[i-1], child, path.Key(node.Content[i-1].Value))
			}
		}
	}
	if root, _ = tree.ParseYAML(document.Data); root != nil {
		walk(nil, root, nil)
	}
	return root, fields
}

func (f *field) site() manifest.Site { return manifest.Site{Doc: f.doc, At: f.at} }

// cost is how many bytes the function's setters would write in the field.
func (f *field) cost(by *function) (bytes int) {
	for _, name := range f.names {
		if setter := by.setters[name]; setter != nil {
			bytes += len(setter.Text)
		}
	}
	return bytes
}

// offer lets a function set the field, which it does if it defines any of its setters.
func (f *field) offer(by *function) {
	if !by.gets(f.doc.Objects[0]) {
		return
	}
	f.offered = append(f.offered, by)
	if !slices.ContainsFunc(f.names, func(name string) bool { return by.setters[name] != nil }) {
		return
	}
	by.feedsSecret = by.feedsSecret || f.doc.MayHoldSecret() && !f.path.HasPrefix(diag.At("metadata"))
	set := f.setScalar
	if f.node.Kind == yaml.SequenceNode {
		set = f.setList
	}
	if failure := set(by); failure != nil {
		failure.Rule, f.failure = Failing, cmp.Or(f.failure, failure)
	} else {
		f.setBy = by
	}
}

func (f *field) setScalar(by *function) *render.Finding {
	present, missing := sync.OnceValue(func() map[string]string { return f.valuesIn(f.node.Value) }), ""
	value := reference().ReplaceAllStringFunc(f.pattern, func(use string) string {
		name := use[2 : len(use)-1]
		if setter := by.setters[name]; setter != nil {
			return setter.Text
		}
		if present()[name] == "" {
			missing = cmp.Or(missing, name)
		}
		return present()[name]
	})
	if missing != "" {
		return new(render.FindingAt(f.site(), diag.Finding{
			Help: "define it in " + by.config.File.Path + ", or correct the comment",
			Message: fmt.Sprintf("the setter %q is not defined, and the present value does not match the "+
				"pattern well enough to show it", missing),
		}))
	}
	// Without a tag, a bare value gets its type anew.
	f.node.Value, f.node.Tag, f.node.Style = value, "", f.node.Style&^yaml.TaggedStyle
	if value == "" {
		f.node.Style = yaml.DoubleQuotedStyle
	}
	return nil
}

// valuesIn matches the pattern against a value, and returns what stands for each setter. It gives nothing if any is empty.
func (f *field) valuesIn(value string) map[string]string {
	literals := reference().Split(f.pattern, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	pattern, err := regexp.Compile(strings.Join(literals, "(.*)"))
	if err != nil {
		return nil
	}
	match, values := pattern.FindStringSubmatch(value), map[string]string{}
	if len(match) != len(f.names)+1 || slices.Contains(match, "") {
		return nil
	}
	for i, name := range f.names {
		values[name] = match[i+1]
	}
	return values
}

func (f *field) setList(by *function) *render.Finding {
	if f.pattern != "${"+f.names[0]+"}" {
		return new(render.FindingAt(f.site(), diag.Finding{
			Message: "a list takes one setter and nothing else, not " + f.pattern,
			Help:    "write the comment as " + marker + "${NAME}",
		}))
	}
	setter := by.setters[f.names[0]]
	if setter.Text == "" {
		f.node.Content = nil
		return nil
	}
	list, _ := tree.ParseYAML([]byte(setter.Text))
	if list == nil || list.Kind != yaml.SequenceNode {
		return new(render.FindingAt(manifest.Site{Doc: by.config.Concealed(), At: setter.Start}, diag.Finding{
			Message: fmt.Sprintf("the setter %q fills in a list, and its value is not one", setter.Key),
			Help:    `write a YAML list as text, such as "[a, b]"`,
		}))
	}
	moveTo(list, f.at)
	f.node.Content = list.Content
	return nil
}

// moveTo gives nodes that came from elsewhere a position in the field's document.
func moveTo(node *yaml.Node, at diag.Position) {
	node.Line, node.Column = int(at.Line), int(at.Column)
	for _, child := range node.Content {
		moveTo(child, at)
	}
}

// changed reports whether rendering would write another value in the file.
func (f *field) changed() bool {
	if f.setBy == nil || f.node.Kind == yaml.ScalarNode {
		return f.node.Value != f.written.Value
	}
	before, _, _ := tree.FromYAML(&f.written, tree.YAML12)
	after, _, _ := tree.FromYAML(f.node, tree.YAML12)
	return !reflect.DeepEqual(before.Plain(), after.Plain())
}

// undefined returns the field's setters that no function has. It gives none where that is not known, or is a failure.
func (f *field) undefined() []string {
	if len(f.offered) == 0 || f.failure != nil || slices.ContainsFunc(f.offered, func(by *function) bool { return by.config == nil }) {
		return nil
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(f.names))), func(name string) bool {
		return slices.ContainsFunc(f.offered, func(by *function) bool { return by.setters[name] != nil })
	})
}

func (f *field) defined() (names []string) {
	for _, by := range f.offered {
		names = slices.AppendSeq(names, maps.Keys(by.setters))
	}
	return names
}
