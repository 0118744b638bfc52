package setters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// The limits of a package's mutators: the nodes of their input, counted again for each step, and those that they add.
const (
	maxVisited = 20_000_000
	maxAdded   = 500_000
)

var errTooManySteps = tree.LimitError(
	fmt.Sprintf("the mutators visit more than the limit of %d nodes, or add more than %d", maxVisited, maxAdded))

// item is a document that mutators may change.
type item struct {
	*kyaml.RNode
	index  int
	origin *mutatedOrigin
	// object is the document's as the last mutator left it.
	object *manifest.Object
}

// run is one pass of the mutators over a package.
type run struct {
	output *render.Output
	items  []*item
	// visited and added count nodes so far.
	visited, added int
}

// mutate runs the mutators other than apply-setters, each package's on itself and its subpackages.
func (p pipelines) mutate(ctx context.Context, output *render.Output) error {
	if len(p.mutatorsByDir) == 0 {
		return nil
	}
	output.Documents = slices.Clone(output.Documents)
	r := &run{output: output, items: itemsOf(output.Documents)}
	for _, dir := range p.packagesInOrder() {
		for _, f := range p.mutatorsByDir[dir] {
			if err := ctx.Err(); err != nil {
				return err
			}
			err := r.apply(f)
			if errors.Is(err, errTooManySteps) {
				return fmt.Errorf("%s: %w", f.entry.Doc.Where(), err)
			}
			// A function that is not run here may bring what this one lacks.
			if err != nil && !p.incomplete {
				output.Warnings = append(output.Warnings, render.FindingAt(f.entry, diag.Finding{
					Rule: FailingMutator, Message: fmt.Sprintf("%s would fail: %v", f.name, err),
					Help: "correct its config, or the objects that it names",
				}))
			}
		}
	}
	return nil
}

// packagesInOrder has subpackages first, unless the package asks for the reverse.
func (p pipelines) packagesInOrder() []string {
	depth := func(dir string) int {
		if dir == "." {
			return 0
		}
		return 1 + strings.Count(dir, "/")
	}
	return slices.SortedFunc(maps.Keys(p.mutatorsByDir), func(a, b string) int {
		if p.topDown {
			return cmp.Or(depth(a)-depth(b), strings.Compare(a, b))
		}
		return cmp.Or(depth(b)-depth(a), strings.Compare(a, b))
	})
}

func itemsOf(documents []*manifest.Document) (items []*item) {
	for i, d := range documents {
		parsed := d.Parse(manifest.ParseOptions{Dialect: tree.YAML12})
		if d.Line == 0 || d.File.KrmIgnored || parsed.IsList || len(parsed.Objects) != 1 {
			continue
		}
		root := d.Node
		if root == nil {
			root = &yaml.Node{}
			if yaml.Unmarshal(d.Data, root) != nil {
				continue
			}
		}
		if root.Kind == yaml.DocumentNode {
			root = root.Content[0]
		}
		node := kyaml.NewRNode(root)
		// kpt expands aliases as it reads, so that an edit reaches one field only.
		if node.DeAnchor() == nil {
			origin := &mutatedOrigin{earlier: d.Origin}
			items = append(items, &item{RNode: node, index: i, object: parsed.Objects[0], origin: origin})
		}
	}
	return items
}

// apply runs one function. If that fails, its changes are not kept.
func (r *run) apply(f *function) error {
	if f.object == nil {
		if f.config == nil {
			// A config that cannot be read is a fault of the Kptfile.
			return nil
		}
		return errors.New("it has no config")
	}
	if err := r.charge(len(r.items)); err != nil {
		return err
	}
	var given []*item
	for _, it := range r.items {
		if workspace.Within(it.object.Doc.File.Dir(), f.dir) && f.gets(it.object) {
			given = append(given, it)
		}
	}
	edited := make([]*item, len(given))
	for i, it := range given {
		if err := r.charge(sizeOf(it.YNode())); err != nil {
			return err
		}
		edited[i] = &item{RNode: it.Copy(), object: it.object}
	}
	if err := mutators[f.name](r, f.object, edited); err != nil {
		return err
	}
	for i, it := range given {
		r.keep(f, it, edited[i].RNode)
	}
	return nil
}

// keep takes an edited copy of an item in its place, if that differs.
func (r *run) keep(f *function, it *item, edited *kyaml.RNode) {
	document := r.output.Documents[it.index].WithNode(edited.YNode())
	document.Origin = it.origin
	objects := document.Parse(manifest.ParseOptions{Dialect: tree.YAML12}).Objects
	if len(objects) != 1 {
		return
	}
	before, after := it.object.Tree(), objects[0].Tree()
	if _, differs := tree.FirstDifference(before, after); differs {
		it.origin.steps = append(it.origin.steps, step{f, before, after})
		it.RNode, it.object = edited, objects[0]
		r.output.Documents[it.index] = document
	}
}

// charge counts visits to nodes, and fails once either limit is passed.
func (r *run) charge(visits int) error {
	r.visited += visits
	if r.visited > maxVisited || r.added > maxAdded {
		return errTooManySteps
	}
	return nil
}

// sizeOf counts nodes, and stops past the limit: a wildcard makes many fields share one value.
func sizeOf(node *yaml.Node) int {
	size := 1
	for i := 0; i < len(node.Content) && size <= maxVisited; i++ {
		size += sizeOf(node.Content[i])
	}
	return size
}

// step is what one function did to one object.
type step struct {
	by            *function
	before, after *tree.Node
}

// mutatedOrigin finds the config that gave a field its value.
type mutatedOrigin struct {
	// earlier is that of the setters, and may be nil.
	earlier manifest.Origin
	steps   []step
}

// Find implements manifest.Origin.
func (o *mutatedOrigin) Find(object *manifest.Object, path diag.Path) (manifest.Site, bool) {
	for _, s := range slices.Backward(o.steps) {
		before, after := s.before.At(path), s.after.At(path)
		if after.IsSet() && after.Kind() < tree.List && (before == nil || before.Text != after.Text) {
			site := s.by.object.Site(configFieldFor(s.by.object, after))
			site.Note = s.by.name + " gives this value"
			return site, true
		}
	}
	if o.earlier == nil {
		return manifest.Site{}, false
	}
	return o.earlier.Find(object, path)
}

// configFieldFor returns the field of a config that holds a value, by preference under the same key.
func configFieldFor(config *manifest.Object, value *tree.Node) diag.Path {
	found := diag.At("replacements")
	for path, node := range config.Tree().All() {
		if len(path) == 0 || path[0].Key == "metadata" || node.Kind() >= tree.List || node.Text != value.Text {
			continue
		}
		found = slices.Clone(path)
		if node.Key == value.Key {
			break
		}
	}
	return found
}
