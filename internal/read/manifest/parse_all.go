package manifest

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// ParseAll parses documents in parallel. It stops early only at a limit passed
// in input that every applier would have to read.
func ParseAll(ctx context.Context, documents []*Document, options ParseOptions) ([]*Document, error) {
	parsed := make([]*Document, len(documents))
	results := store.From(ctx)
	return parsed, parallel.Each(ctx, len(documents), func(i int) error {
		parsed[i] = documents[i].ParseStored(results, options)
		if parsed[i].File.Explicit {
			return parsed[i].PastLimit()
		}
		return nil
	})
}

var parses = store.NewTable[parseRecipe, storedParse]("parse").Shared()

// parseRecipe is all that a parse depends on.
type parseRecipe struct {
	Data                     store.Digest
	Options                  ParseOptions
	Dashed, FromHost, IsJSON bool
}

// storedParse is what Parse adds to a document.
type storedParse struct {
	Objects           []storedObject
	Defects           []storedDefect
	Marks             HostMarks
	IsList, Ambiguous bool
}

// IsTransient implements store.Transient. Of all errors, only one of syntax is stored.
func (p storedParse) IsTransient() bool {
	return slices.ContainsFunc(p.Defects, func(d storedDefect) bool { return d.Cause == Unparsable && d.Syntax == nil })
}

type storedDefect struct {
	Cause  Cause
	At     diag.Position
	Found  tree.Kind
	Syntax *tree.SyntaxError
}

type storedObject struct {
	APIVersion, Kind string
	Content          tree.Packed
	Digest           store.Digest
	HasStatus        bool
	Line             int32
	Ambiguities      []tree.YAMLAmbiguity
}

// ParseStored is Parse, by way of a store.
func (d *Document) ParseStored(results *store.Store, options ParseOptions) *Document {
	if results == nil || d.isParsed(options) || d.Node != nil || d.File.Err != nil {
		return d.Parse(options)
	}
	var parsed *Document
	recipe := parseRecipe{results.Sum(d.Data), options, d.Dashed, d.FromHost, d.mustBeJSON()}
	stored := parses.Get(results, recipe, func() storedParse {
		parsed = d.Parse(options)
		return parsed.stored()
	})
	if parsed == nil {
		parsed = d.Unparsed()
		parsed.restore(stored, options)
	}
	return parsed
}

func (d *Document) stored() storedParse {
	p := storedParse{Marks: d.Marks, IsList: d.IsList, Ambiguous: d.ambiguous}
	for _, defect := range d.Defects {
		syntax, _ := errors.AsType[*tree.SyntaxError](defect.Err)
		p.Defects = append(p.Defects, storedDefect{defect.Cause, defect.At, defect.Found, syntax})
	}
	for _, o := range d.Objects {
		o.digest = o.Digest()
		p.Objects = append(p.Objects, storedObject{
			APIVersion: o.APIVersion, Kind: o.Kind, Content: o.packed, Digest: o.digest,
			HasStatus: o.HasStatus, Line: o.line, Ambiguities: o.Ambiguities,
		})
	}
	return p
}

func (d *Document) restore(p storedParse, options ParseOptions) {
	d.options, d.Marks, d.IsList, d.ambiguous = &options, p.Marks, p.IsList, p.Ambiguous
	for _, stored := range p.Defects {
		defect := Defect{Doc: d, Cause: stored.Cause, At: stored.At, Found: stored.Found}
		if stored.Syntax != nil {
			defect.Err = stored.Syntax
		}
		d.Defects = append(d.Defects, defect)
	}
	for _, o := range p.Objects {
		object := &Object{
			Doc: d, APIVersion: o.APIVersion, Kind: o.Kind, GVK: schema.FromAPIVersionAndKind(o.APIVersion, o.Kind),
			HasStatus: o.HasStatus, Ambiguities: o.Ambiguities, packed: o.Content, digest: o.Digest, line: o.Line,
		}
		object.setMetadata(object.Get("metadata"))
		d.Objects = append(d.Objects, object)
	}
}
