package flux

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// edits is what a Kustomization or a HelmRelease does to each object that it builds.
// With the object, it is the recipe of a stored result, so it must hold all that an edit depends on.
type edits struct {
	Decrypts bool
	// Variables is nil for a HelmRelease, which substitutes nothing.
	Variables *variables
	// Placeholders are those in a HelmRelease's own unknown values.
	Placeholders []string
	Common       []commonEntry
	// MarksCopies is set for a ResourceSet, whose ConfigMaps and Secrets may get their data from others.
	MarksCopies bool
}

// edited is what became of one object.
type edited struct {
	// Data is nil if the object is as it was built.
	Data    []byte
	Unknown manifest.Unknown
	Faults  []diag.Finding
	Doubts  diag.Doubts
	// Substituted is set if variables were replaced, and Work is what that cost.
	Substituted bool
	Work        float64
	InText      []textPosition
	// Error is empty unless the run must end.
	Error string
}

// textPosition is where a fault lies in a field that holds several lines.
type textPosition struct {
	Path diag.Path
	At   diag.Position
}

type editRecipe struct {
	Edits, Data store.Digest
}

var editedObjects = store.NewTable[editRecipe, edited]("edit by Flux").Shared()

// applyTo replaces each built document with what the edits make of it.
func (e *edits) applyTo(ctx context.Context, documents []*manifest.Document) error {
	if e.Variables == nil && len(e.Placeholders) == 0 && len(e.Common) == 0 && !e.MarksCopies {
		return nil
	}
	results, digest := store.From(ctx), store.DigestOf(e)
	var total budget.Budget
	return parallel.Each(ctx, len(documents), func(i int) error {
		built := documents[i]
		if built.Line > 0 {
			// It stands in a file as it is, and is there to be referred to or reported.
			return nil
		}
		recipe := editRecipe{digest, results.Sum(built.Data)}
		result := editedObjects.Get(results, recipe, func() edited { return e.apply(built.Data) })
		if total.Spend(result.Work) != nil {
			return fmt.Errorf("%s: %w", built.File.Path, errTooManyVariables)
		}
		if result.Error != "" {
			return fmt.Errorf("%s: %s", built.File.Path, result.Error)
		}
		doc := built.Unparsed()
		doc.Unknown, doc.Faults = slices.Clone(result.Unknown), slices.Clone(result.Faults)
		doc.Doubts = slices.Concat(doc.Doubts, result.Doubts)
		if result.Data != nil {
			doc.Data, doc.Origin = result.Data, editedOrigin{parsedOnce(results, built), e, &result}
		}
		documents[i] = doc
		return nil
	})
}

// edit is the work on one object.
type edit struct {
	edited
	// root is the edit's own, and changed is set once it differs from what was built.
	root    *tree.Node
	changed bool
}

// apply keeps the controller's order: it decrypts, substitutes, and adds the common metadata.
func (e *edits) apply(data []byte) edited {
	root, _, err := tree.Parse(data, tree.YAML11)
	if err != nil || root.Kind() != tree.Map {
		return edited{}
	}
	object := &edit{root: root}
	if e.Decrypts {
		object.decrypt()
	}
	if e.Variables != nil {
		err = object.substitute(e.Variables)
		object.normalize()
	}
	if e.MarksCopies {
		object.markCopied()
	}
	object.inheritUnknown(e.Placeholders)
	object.addCommonMetadata(e.Common)
	if err == nil && (object.changed || len(object.InText) > 0) {
		object.Data, err = json.Marshal(object.root.Plain())
	}
	if err != nil {
		object.Error = err.Error()
	}
	return object.edited
}

func (e *edit) is(kind string) bool { return e.root.Get("kind").Str() == kind }

// disables reports whether one of Flux's own labels or annotations is "disabled".
func (e *edit) disables(name string) bool {
	key := known.FluxKustomizeGroup + "/" + name
	metadata := e.root.Get("metadata")
	return metadata.Get("labels", key).Str() == "disabled" || metadata.Get("annotations", key).Str() == "disabled"
}

// remove deletes the fields of a map that match.
func (e *edit) remove(parent *tree.Node, matches func(key string) bool) {
	if slices.ContainsFunc(parent.Fields(), func(field tree.Node) bool { return matches(field.Key) }) {
		*parent, e.changed = *parent.Filter(func(field *tree.Node) bool { return !matches(field.Key) }), true
	}
}

// normalize leaves out what Flux never sends: a status, and the stand-in for a CA that many CRDs ship with.
func (e *edit) normalize() {
	if !e.is(known.CRD.Kind) {
		e.remove(e.root, func(key string) bool { return key == "status" })
		return
	}
	config := e.root.Get("spec", "conversion", "webhook", "clientConfig")
	if !strings.HasPrefix(config.Get("caBundle").Str(), pemInBase64) {
		e.remove(config, func(key string) bool { return key == "caBundle" })
	}
}

// pemInBase64 encodes "-----BEGI".
const pemInBase64 = "LS0tLS1CRUdJ"

// commonEntry is a label or an annotation of commonMetadata.
type commonEntry struct {
	// Part is labels or annotations.
	Part, Key, Value string
	Unknown          bool
	// field is where it is written.
	field manifest.Field `cbor:"-"`
}

func (c commonEntry) path() diag.Path { return diag.At("metadata", c.Part, c.Key) }

func (d declaring) commonEntries(spec commonMetadata) (entries []commonEntry) {
	for _, part := range []manifest.Field{spec.Labels, spec.Annotations} {
		for _, entry := range part.Entries() {
			// Another type is a fault of the declaring object.
			if entry.Kind() == tree.String {
				entries = append(entries, commonEntry{part.Key, entry.Key, entry.Text, d.unknown.Covers(entry.Path), entry})
			}
		}
	}
	return entries
}

// addCommonMetadata sets labels and annotations on the object itself, and not on its templates.
func (e *edit) addCommonMetadata(entries []commonEntry) {
	metadata := e.root.Get("metadata")
	for _, entry := range entries {
		if metadata.Kind() == tree.Map && !metadata.Get(entry.Part).IsSet() {
			put(metadata, entry.Part, map[string]any{})
		}
		if metadata.Get(entry.Part).Kind() != tree.Map {
			continue
		}
		put(metadata.Get(entry.Part), entry.Key, entry.Value)
		e.changed = true
		if entry.Unknown {
			e.Unknown = append(e.Unknown, entry.path())
		}
	}
}

// put sets a field of a map to a string or a map.
func put(parent *tree.Node, key string, value any) {
	field, _ := tree.From(value)
	field.Key = key
	if earlier := parent.Get(key); earlier != nil {
		*earlier = *field
	} else {
		parent.Children = append(parent.Children, *field)
	}
}

// inheritUnknown marks the fields that hold one of the declaring object's placeholders.
func (e *edit) inheritUnknown(placeholders []string) {
	if len(placeholders) == 0 {
		return
	}
	e.Unknown = append(e.Unknown, manifest.PathsWhere(e.root, func(node *tree.Node) bool {
		return slices.ContainsFunc(placeholders, func(text string) bool {
			return strings.Contains(node.Key, text) || strings.Contains(node.Text, text)
		})
	})...)
}
