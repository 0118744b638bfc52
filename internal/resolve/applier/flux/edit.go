package flux

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/parallel"
)

// edit is one built object, as Flux changes it on the way to the server.
type edit struct {
	// root is the edit's own, and changed is set once it differs from what was built.
	root    *tree.Node
	changed bool
	unknown manifest.Unknown
	faults  []diag.Finding
	doubts  diag.Doubts
	// sites know the fields that the edit set. Each is given the site that the field had before.
	sites []func(path diag.Path, before manifest.Site) manifest.Site
}

// editEach replaces each built document with what change makes of it.
func editEach(ctx context.Context, output *render.Output, change func(*edit) error) error {
	return parallel.Each(ctx, len(output.Documents), func(i int) error {
		built := output.Documents[i]
		if built.Line > 0 {
			// It stands in a file as it is, and is there to be referred to or reported.
			return nil
		}
		root, _, err := tree.Parse(built.Data, tree.YAML11)
		if err != nil || root.Kind() != tree.Map {
			return nil
		}
		e := &edit{root: root}
		if err := change(e); err != nil {
			return fmt.Errorf("%s: %w", built.File.Path, err)
		}
		output.Documents[i], err = e.document(built)
		return err
	})
}

func (e *edit) document(built *manifest.Document) (_ *manifest.Document, err error) {
	doc := built.Unparsed()
	doc.Unknown, doc.Faults = e.unknown, e.faults
	doc.Doubts = slices.Concat(doc.Doubts, e.doubts)
	if e.changed || len(e.sites) > 0 {
		doc.Origin = editedOrigin{parsedOnce(built), e.sites}
		doc.Data, err = json.Marshal(e.root.Plain())
	}
	return doc, err
}

// parsedOnce returns a function that finds, in a document, the object that a later one was made from.
func parsedOnce(d *manifest.Document) func(later *manifest.Object) *manifest.Object {
	objects := sync.OnceValue(func() []*manifest.Object { return d.Parse(manifest.ParseOptions{ItemsInherit: true}).Objects })
	return func(later *manifest.Object) *manifest.Object {
		if i := slices.Index(later.Doc.Objects, later); len(objects()) > 0 {
			return objects()[min(max(i, 0), len(objects())-1)]
		}
		// It became an object only by the edit.
		return &manifest.Object{Doc: &manifest.Document{File: d.File, Rendered: true}}
	}
}

type editedOrigin struct {
	built func(*manifest.Object) *manifest.Object
	sites []func(diag.Path, manifest.Site) manifest.Site
}

// Find implements manifest.Origin.
func (o editedOrigin) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	site := o.built(rendered).Site(path)
	for _, move := range o.sites {
		site = move(path, site)
	}
	return site, true
}

func (e *edit) is(kind string) bool { return e.root.Get("kind").Str() == kind }

// disables reports whether one of Flux's own labels or annotations is "disabled".
func (e *edit) disables(name string) bool {
	key := known.FluxKustomizeGroup + "/" + name
	return e.root.Get("metadata", "labels", key).Str() == "disabled" || e.root.Get("metadata", "annotations", key).Str() == "disabled"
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
	if config := e.root.Get("spec", "conversion", "webhook", "clientConfig"); !strings.HasPrefix(config.Get("caBundle").Str(), pemInBase64) {
		e.remove(config, func(key string) bool { return key == "caBundle" })
	}
}

// pemInBase64 encodes "-----BEGI".
const pemInBase64 = "LS0tLS1CRUdJ"

// addCommonMetadata sets labels and annotations on the object itself, and not on its templates.
func (e *edit) addCommonMetadata(d declaring, spec commonMetadata) {
	metadata := e.root.Get("metadata")
	for _, common := range []manifest.Field{spec.Labels, spec.Annotations} {
		if len(common.Fields()) == 0 || metadata.Kind() != tree.Map {
			continue
		}
		part, field := common.Key, common.Path
		if !metadata.Get(part).IsSet() {
			put(metadata, *common.Filter(func(*tree.Node) bool { return false }))
		}
		for _, entry := range common.Fields() {
			// Another type is a fault of the declaring object.
			if entry.Kind() != tree.String || metadata.Get(part).Kind() != tree.Map {
				continue
			}
			put(metadata.Get(part), entry)
			if e.changed = true; d.unknown.Covers(field.Key(entry.Key)) {
				e.unknown = append(e.unknown, diag.At("metadata", part, entry.Key))
			}
		}
		e.sites = append(e.sites, func(path diag.Path, before manifest.Site) manifest.Site {
			if len(path) == 3 && path.HasPrefix(diag.At("metadata", part)) && common.Get(path[2].Key) != nil {
				return d.Site(field.Key(path[2].Key))
			}
			return before
		})
	}
}

func put(parent *tree.Node, field tree.Node) {
	if earlier := parent.Get(field.Key); earlier != nil {
		*earlier = field
	} else {
		parent.Children = append(parent.Children, field)
	}
}

// inheritUnknown marks the fields that hold one of the declaring object's placeholders.
func (e *edit) inheritUnknown(placeholders []string) {
	if len(placeholders) == 0 {
		return
	}
	e.unknown = append(e.unknown, manifest.PathsWhere(e.root, func(node *tree.Node) bool {
		return slices.ContainsFunc(placeholders, func(text string) bool { return strings.Contains(node.Key, text) || strings.Contains(node.Text, text) })
	})...)
}
