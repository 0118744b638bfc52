package configsync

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
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// maxCopies is the most objects that selectors and inheritance may add to a package.
const maxCopies = 1_000_000

// placer makes the final set.
type placer struct {
	*target.Sync
	*layout
	labels  map[*target.Object]labels.Set
	matches map[reach][]*target.Object
}

// reach is a NamespaceSelector as used from one directory of a hierarchy or, for "", from anywhere.
type reach struct {
	selector *Selector
	dir      string
}

// Place puts each selected object in its namespaces.
func (l *layout) Place(t *target.Sync) error {
	p := placer{Sync: t, layout: l, labels: map[*target.Object]labels.Set{}, matches: map[reach][]*target.Object{}}
	for object := range t.Selected() {
		if known.IsDirective(object.GroupKind()) {
			continue
		}
		p.placeOne(object)
		if len(t.Placed) > len(t.Declared)+maxCopies {
			const format = "%s: selectors and inheritance make more than the limit of %d copies"
			return tree.LimitError(fmt.Sprintf(format, object.Doc.Where(), maxCopies))
		}
	}
	t.NamespacedOnly = IsRepoSync(t)
	isExplicit := SyncOverride(t).Get("namespaceStrategy").Str() == "explicit"
	t.ImpliesNamespaces = l.format == settings.Unstructured && !IsRepoSync(t) && !isExplicit
	return nil
}

func (p placer) placeOne(o *target.Object) {
	name, selects := o.Annotation(known.SelectNamespaces)
	selector := p.selectors.Get(known.NamespaceSelector, name)
	switch {
	case o.Scope == catalog.ClusterScoped:
		p.put(o, "", o.On)
	case p.tree != nil:
		p.placeInTree(o)
	case o.Namespace != "":
		p.put(o, o.Namespace, o.On)
	case selects && selector.usable() && !IsRepoSync(p.Sync):
		p.placeBySelector(o, selector)
	case selects || o.Scope == catalog.UnknownScope && !IsRepoSync(p.Sync):
		o.PlacementUnknown = o.PlacementUnknown || selects
		p.put(o, "", o.On)
	default:
		p.put(o, cmp.Or(p.Settings.Namespace, "default"), o.On)
	}
}

func (p placer) placeBySelector(o *target.Object, selector *Selector) {
	namespaces := p.matching(reach{selector: selector}, p.OfKind(known.Namespace))
	if len(namespaces) == 0 && selector.Spec.Mode == "dynamic" {
		// It goes to namespaces that only the cluster has, as those of a fleet's team scope.
		o.PlacementUnknown = true
		p.put(o, "", o.On)
	}
	p.copyInto(o, namespaces)
}

func (p placer) placeInTree(o *target.Object) {
	dir := o.Doc.File.Dir()
	name, selects := o.Annotation(known.SelectNamespaces)
	selector := p.selectors.Get(known.NamespaceSelector, name)
	switch {
	case !InTree(o):
		o.PlacementUnknown = o.PlacementUnknown || o.Scope == catalog.Namespaced
		p.put(o, o.Namespace, o.On)
	case len(p.tree.Declared(dir)) > 0:
		p.put(o, path.Base(dir), o.On)
	case selects && !selector.usable() || len(p.tree.Below(dir)) == 0:
		o.PlacementUnknown = true
		p.put(o, o.Namespace, o.On)
	case selects:
		p.copyInto(o, p.matching(reach{selector, dir}, p.tree.Below(dir)))
	default:
		p.copyInto(o, p.tree.Below(dir))
	}
}

func (p placer) copyInto(o *target.Object, namespaces []*target.Object) {
	for _, namespace := range namespaces {
		// A Namespace without a name is a fault of its own.
		if namespace.Name != "" {
			p.put(o, namespace.Name, o.On.And(namespace.On))
		}
	}
}

func (p placer) put(o *target.Object, namespace string, on clusterset.Set) {
	if on != "" {
		p.Add(target.PlacedObject{Object: o, Namespace: namespace, On: on})
	}
}

func (p placer) matching(r reach, namespaces []*target.Object) []*target.Object {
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
func (p placer) labelsOf(namespace *target.Object) labels.Set {
	if p.labels[namespace] == nil {
		set := namespace.Labels()
		if p.tree != nil {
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
