package target

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// MaxCopies is the most objects that selectors and inheritance may add to a package.
const MaxCopies = 1_000_000

// placer makes the final set.
type placer struct {
	*Sync
	labels  map[*Object]labels.Set
	matches map[reach][]*Object
}

// reach is a NamespaceSelector as used from one directory of a hierarchy or, for "", from anywhere.
type reach struct {
	selector *Selector
	dir      string
}

// place puts each selected object in its namespaces.
func (t *Sync) place() error {
	p := placer{Sync: t, labels: map[*Object]labels.Set{}, matches: map[reach][]*Object{}}
	t.Placed = make([]PlacedObject, 0, len(t.Declared))
	for object := range t.Selected() {
		if t.Applier.SelectsObjects && known.IsDirective(object.GroupKind()) {
			continue
		}
		p.placeOne(object)
		if len(t.Placed) > len(t.Declared)+MaxCopies {
			return tree.LimitError(fmt.Sprintf("%s: selectors and inheritance make more than the limit of %d copies", object.Doc.Where(), MaxCopies))
		}
	}
	t.byID = make(map[known.ID][]int32, len(t.Placed))
	for i, c := range t.Placed {
		t.byID[c.ID()] = append(t.byID[c.ID()], int32(i))
	}
	if t.Applier.Duplicates == applier.DuplicatesOverride {
		for same := range t.Duplicates() {
			for _, earlier := range same[:len(same)-1] {
				earlier.Overridden = earlier.Name != ""
			}
		}
	}
	return nil
}

func (p placer) placeOne(o *Object) {
	name, selects := o.Annotation(known.SelectNamespaces)
	switch {
	case o.Scope == catalog.ClusterScoped:
		p.put(o, "", o.On)
	case !p.Applier.SelectsObjects:
		p.put(o, cmp.Or(o.Namespace, p.Settings.Namespace), o.On)
	case p.Format == settings.Hierarchy:
		p.placeInTree(o)
	case o.Namespace != "":
		p.put(o, o.Namespace, o.On)
	case selects && p.Selector(known.NamespaceSelector, name).usable() && !p.IsRepoSync():
		p.copyInto(o, p.matching(reach{selector: p.Selector(known.NamespaceSelector, name)}, p.OfKind(known.Namespace)))
	case selects || o.Scope == catalog.UnknownScope && !p.IsRepoSync():
		o.PlacementUnknown = o.PlacementUnknown || selects
		p.put(o, "", o.On)
	default:
		p.put(o, cmp.Or(p.Settings.Namespace, "default"), o.On)
	}
}

func (p placer) placeInTree(o *Object) {
	dir := o.Doc.File.Dir()
	name, selects := o.Annotation(known.SelectNamespaces)
	selector := p.Selector(known.NamespaceSelector, name)
	switch {
	case !InTree(o):
		o.PlacementUnknown = o.PlacementUnknown || o.Scope == catalog.Namespaced
		p.put(o, o.Namespace, o.On)
	case len(p.Tree.Declared(dir)) > 0:
		p.put(o, path.Base(dir), o.On)
	case selects && !selector.usable() || len(p.Tree.Below(dir)) == 0:
		o.PlacementUnknown = true
		p.put(o, o.Namespace, o.On)
	case selects:
		p.copyInto(o, p.matching(reach{selector, dir}, p.Tree.Below(dir)))
	default:
		p.copyInto(o, p.Tree.Below(dir))
	}
}

func (p placer) copyInto(o *Object, namespaces []*Object) {
	for _, namespace := range namespaces {
		// A Namespace without a name is a fault of its own.
		if namespace.Name != "" {
			p.put(o, namespace.Name, o.On.And(namespace.On))
		}
	}
}

func (p placer) put(o *Object, namespace string, on clusterset.Set) {
	if on != "" {
		p.Placed = append(p.Placed, PlacedObject{Object: o, Namespace: namespace, On: on})
	}
}

func (p placer) matching(r reach, namespaces []*Object) []*Object {
	found, done := p.matches[r]
	if !done {
		for _, namespace := range namespaces {
			if r.selector.Matcher.Matches(p.labelsOf(namespace)) {
				found = append(found, namespace)
			}
		}
		p.matches[r] = found
	}
	return found
}

// labelsOf returns what a selector sees of a Namespace. In a hierarchy, Config Sync has added the depth labels by then.
func (p placer) labelsOf(namespace *Object) labels.Set {
	if p.labels[namespace] == nil {
		set := namespace.Labels()
		if p.Tree != nil {
			for depth, dir := range slices.Collect(Upward(namespace.Doc.File.Dir())) {
				if dir != known.NamespacesDir {
					set[path.Base(dir)+known.DepthSuffix] = strconv.Itoa(depth)
				}
			}
		}
		p.labels[namespace] = set
	}
	return p.labels[namespace]
}

// ReplacesNamespace reports whether metadata.namespace is no string, so that the applier puts its default in its place.
func (t *Sync) ReplacesNamespace(o *Object) bool {
	written := o.Metadata.Get("namespace")
	return t.Applier.CleansObjects && written.IsSet() && written.Kind() != tree.String && o.Scope != catalog.ClusterScoped
}
