package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Document is one YAML or JSON document, or one item of a ResourceList.
type Document struct {
	File *File
	// Index is the document's position among those of its file.
	Index int
	// Line and Offset say where Data starts in the file. Line is 0 if the
	// bytes are not the file's own, so that positions in them mean nothing.
	Line, Offset int
	Data         []byte
	// Dashed is set if Data is an item of a YAML list, dash included.
	Dashed bool
	// Node stands in for Data if the document came already parsed.
	Node *yaml.Node
	// FromHost is set if a host has added its own annotations.
	FromHost bool
	// Rendered is set if knvet built the document, from a kustomization or a chart.
	Rendered bool
	// FindWritten is what Written calls. It may be nil.
	FindWritten func() *Object
	// Origin knows the fields that were set elsewhere. It may be nil.
	Origin Origin
	// Unknown and Faults are what a renderer has to say of the document's one object. Each fault names its rule.
	Unknown Unknown
	Faults  []diag.Finding
	// Doubts say what is uncertain about the document. Add to them, and never replace them.
	Doubts diag.Doubts

	// Parse fills in the rest.
	Objects []*Object
	Defects []Defect
	Marks   HostMarks
	// IsList is set if the objects are the items of a List.
	IsList bool

	// before counts the characters that precede Data on its first line.
	before  int
	options *ParseOptions
	// ambiguous is set if other options could give another result.
	ambiguous bool
	// siblings are all the documents of the file, if this one was cut from it.
	siblings *siblings
	// concealed is set if it feeds a Secret, which its own text does not show.
	concealed bool
}

// Written returns a rendered document's object as its author wrote it, or nil
// if it was generated. The first call parses the file, so ask only for a finding.
func (d *Document) Written() *Object {
	if d.FindWritten == nil {
		return nil
	}
	return d.FindWritten()
}

// WithNode returns the document, not yet parsed, with an edited parse of its text in place of that.
func (d *Document) WithNode(node *yaml.Node) *Document {
	edited := *d
	edited.Node, edited.options = node, nil
	return &edited
}

// Concealed returns the document as one whose text is never shown.
func (d *Document) Concealed() *Document {
	concealed := *d
	concealed.concealed = true
	return &concealed
}

// ParseOptions are the ways in which appliers differ as they read a document.
type ParseOptions struct {
	Dialect tree.Dialect
	// AnyKindIsList unwraps every object that has a list of items.
	AnyKindIsList bool
	// ItemsInherit gives the items of a RoleList the kind Role if they have none.
	ItemsInherit bool
	// TextAfterDashes lets a document start on the line of its ---.
	TextAfterDashes bool
}

// Defect is a document, or an item of a List, that is no object.
type Defect struct {
	Doc   *Document
	Cause Cause
	At    diag.Position
	// Found is what stands in place of a map, for NotAMap.
	Found tree.Kind
	// Err is set for Unparsable.
	Err error
}

// Cause says why something is no object.
type Cause uint8

// The causes.
const (
	Unparsable Cause = iota + 1
	NotAMap
	NoKind
	NoAPIVersion
	BadAPIVersion
)

// Parse returns the document with its objects and defects. It never changes d,
// and returns d itself if that was parsed to the same result.
func (d *Document) Parse(options ParseOptions) *Document {
	if d.isParsed(options) {
		return d
	}
	parsed := d.Unparsed()
	parsed.options = &options
	parsed.fill()
	return parsed
}

func (d *Document) isParsed(options ParseOptions) bool {
	return d.options != nil && (!d.ambiguous || *d.options == options)
}

// Unparsed returns a copy that may be changed before it is parsed.
func (d *Document) Unparsed() *Document {
	fresh := *d
	fresh.Objects, fresh.Defects, fresh.IsList, fresh.options = nil, nil, false, nil
	return &fresh
}

func (d *Document) fill() {
	root, ambiguities, err := d.parse()
	if d.ambiguous = d.hasTextAfterDashes(); d.ambiguous && !d.options.TextAfterDashes {
		err = &tree.SyntaxError{Position: diag.Position{Line: 1, Column: 4}, Problem: TextAfterDashes}
	}
	if err != nil {
		defect := Defect{Doc: d, Cause: Unparsable, Err: err}
		if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
			defect.At = syntax.Position
		}
		d.Defects = []Defect{defect}
		return
	}
	if !root.IsSet() && !d.FromHost {
		return
	}
	if d.FromHost {
		d.Marks = marksOf(root)
		root = withoutHostMarks(root)
	}
	d.ambiguous = d.ambiguous || len(ambiguities) > 0 || root.Get("items") != nil
	d.collect(root, nil, nil, ambiguitiesByItem(ambiguities))
}

// TextAfterDashes is the Problem of a document that starts on the line of its separator.
const TextAfterDashes = "only a comment may follow --- on its line"

func (d *Document) hasTextAfterDashes() bool {
	rest, separated := bytes.CutPrefix(d.Data, []byte("---"))
	rest = bytes.TrimLeft(rest, " \t\r")
	return separated && len(rest) > 0 && rest[0] != '\n' && rest[0] != '#'
}

// Where names the document for a message: its file, and its line if it is not the first.
func (d *Document) Where() string {
	if d.Line > 1 {
		return d.File.Path + ":" + strconv.Itoa(d.Line)
	}
	return cmp.Or(d.File.Path, "item "+strconv.Itoa(d.Index+1))
}

func (d *Document) parse() (*tree.Node, []tree.YAMLAmbiguity, error) {
	switch {
	case d.File.Err != nil:
		return nil, nil, d.File.Err
	case d.Node != nil:
		return tree.FromYAML(d.Node, d.options.Dialect)
	case d.Dashed:
		return tree.ParseItem(d.Data, d.options.Dialect)
	case d.mustBeJSON():
		return tree.ParseJSON(d.Data)
	case d.hasInnerMark():
		return tree.Parse(bytes.Replace(d.Data, []byte(byteOrderMark), nil, 1), d.options.Dialect)
	default:
		return tree.Parse(d.Data, d.options.Dialect)
	}
}

func (d *Document) mustBeJSON() bool { return d.File.IsJSON() && d.Line > 0 }

// ByteOrderMark returns the position of the UTF-8 byte-order mark that the document starts with, if any.
func (d *Document) ByteOrderMark() (at diag.Position, found bool) {
	if d.Index == 0 && d.File.BOM {
		return at, true
	}
	return diag.Position{Line: 2, Column: 1}, d.hasInnerMark()
}

// hasInnerMark reports whether a byte-order mark comes right after the separator, as when
// files are joined. Most appliers cut a file before they decode it, and so pass over the mark.
func (d *Document) hasInnerMark() bool {
	separator, rest, _ := bytes.Cut(d.Data, []byte("\n"))
	return bytes.HasPrefix(rest, []byte(byteOrderMark)) && bytes.HasPrefix(separator, []byte("---"))
}

func (d *Document) collect(node, list *tree.Node, at diag.Path, ambiguities map[string][]tree.YAMLAmbiguity) {
	if d.isList(node) {
		d.IsList = true
		items := node.Get("items").Items()
		for i := range items {
			d.collect(&items[i], node, at.Key("items").Index(i), ambiguities)
		}
		return
	}
	object := &Object{Doc: d, APIVersion: node.Get("apiVersion").Str(), Kind: node.Get("kind").Str()}
	if d.options.ItemsInherit && object.APIVersion == "" && object.Kind == "" {
		object.APIVersion, object.Kind = list.Get("apiVersion").Str(), strings.TrimSuffix(list.Get("kind").Str(), "List")
	}
	if defect := object.identify(node); defect.Cause != 0 {
		d.Defects = append(d.Defects, defect)
		return
	}
	object.packed, object.Ambiguities = node.Pack(), ambiguities[at.String()]
	d.Objects = append(d.Objects, object)
}

func (d *Document) isList(node *tree.Node) bool {
	kind, items := node.Get("kind").Str(), node.Get("items")
	if kind == "" || items == nil {
		return false
	}
	named := strings.HasSuffix(kind, "List")
	return items.Kind() == tree.List && (named || d.options.AnyKindIsList) || items.Kind() == tree.Null && named
}

// ambiguitiesByItem sorts ambiguities by the path of the List item that could hold them.
func ambiguitiesByItem(ambiguities []tree.YAMLAmbiguity) map[string][]tree.YAMLAmbiguity {
	if len(ambiguities) == 0 {
		return nil
	}
	byItem := map[string][]tree.YAMLAmbiguity{"": ambiguities}
	for _, ambiguity := range ambiguities {
		whole := ambiguity.Path
		for end := 2; end < len(whole) && whole[end-2].Key == "items" && whole[end-1].InList; end += 2 {
			item := whole[:end].String()
			ambiguity.Path = whole[end:]
			byItem[item] = append(byItem[item], ambiguity)
		}
	}
	return byItem
}

// Objects returns the objects of documents that have been parsed, in order.
func Objects(documents []*Document) []*Object {
	objects := make([]*Object, 0, len(documents))
	for _, document := range documents {
		objects = append(objects, document.Objects...)
	}
	return objects
}

// PastLimit returns an error if parsing met one of knvet's limits.
func (d *Document) PastLimit() error {
	for _, defect := range d.Defects {
		if _, past := errors.AsType[tree.LimitError](defect.Err); past {
			return fmt.Errorf("%s: %w", d.Where(), defect.Err)
		}
	}
	return nil
}
