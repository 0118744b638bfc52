package target

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/knvet/knvet/internal/catalog"
	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/settings"
	"github.com/knvet/knvet/internal/tree"
)

// MaxCopies is the most objects that selectors and inheritance may add to a package.
const MaxCopies = 1_000_000

// placer makes the final set.
type placer struct {
	*Target
	labels  map[*Object]labels.Set
	matches map[*Selector][]*Object
}

// place puts each selected object in its namespaces.
func (t *Target) place() error {
	p := placer{Target: t, labels: map[*Object]labels.Set{}, matches: map[*Selector][]*Object{}}
	t.Copies = make([]Copy, 0, len(t.Declared))
	for object := range t.Selected() {
		if t.Applier == settings.ConfigSync && known.IsDirective(object.GroupKind()) {
			continue
		}
		p.placeOne(object)
		if len(t.Copies) > len(t.Declared)+MaxCopies {
			return tree.LimitError(fmt.Sprintf("%s: selectors and inheritance make more than the limit of %d copies", object.Doc.Where(), MaxCopies))
		}
	}
	t.byID = make(map[known.ID][]int32, len(t.Copies))
	for i, c := range t.Copies {
		t.byID[c.ID()] = append(t.byID[c.ID()], int32(i))
	}
	return nil
}

func (p placer) placeOne(o *Object) {
	name, selects := o.Annotation(known.SelectNamespaces)
	switch {
	case o.Scope == catalog.ClusterScoped:
		p.put(o, "", o.On)
	case p.Applier != settings.ConfigSync:
		p.put(o, cmp.Or(o.Namespace, p.Settings.Namespace), o.On)
	case p.Format == settings.Hierarchy:
		p.placeInTree(o)
	case o.Namespace != "":
		p.put(o, o.Namespace, o.On)
	case selects && p.Selector(known.NamespaceSelector, name).usable() && !p.IsRepoSync():
		for _, namespace := range p.matching(p.Selector(known.NamespaceSelector, name)) {
			p.put(o, namespace.Name, o.On.And(namespace.On))
		}
	case selects || o.Scope == catalog.UnknownScope && !p.IsRepoSync():
		o.Unsure = o.Unsure || selects
		p.put(o, "", o.On)
	default:
		p.put(o, cmp.Or(p.Settings.Namespace, "default"), o.On)
	}
}

func (p placer) placeInTree(o *Object) {
	dir := o.Doc.File.Dir()
	name, selects := o.Annotation(known.SelectNamespaces)
	selector := p.Selector(known.NamespaceSelector, name)
	switch implied := p.Tree.Implied(o); {
	case !InTree(o):
		o.Unsure = o.Unsure || o.Scope == catalog.Namespaced
		p.put(o, o.Namespace, o.On)
	case implied != "":
		p.put(o, implied, o.On)
	case selects && !selector.usable() || len(p.Tree.Below(dir)) == 0:
		o.Unsure = true
		p.put(o, o.Namespace, o.On)
	default:
		for _, namespace := range p.Tree.Below(dir) {
			if !selects || selector.Matcher.Matches(p.labelsOf(namespace)) {
				p.put(o, namespace.Name, o.On.And(namespace.On))
			}
		}
	}
}

func (p placer) put(o *Object, namespace string, on ClusterSet) {
	if on != "" {
		p.Copies = append(p.Copies, Copy{Object: o, Namespace: namespace, On: on})
	}
}

func (p placer) matching(selector *Selector) []*Object {
	found, done := p.matches[selector]
	if !done {
		for _, namespace := range p.OfKind(known.Namespace) {
			if selector.Matcher.Matches(p.labelsOf(namespace)) {
				found = append(found, namespace)
			}
		}
		p.matches[selector] = found
	}
	return found
}

func (p placer) labelsOf(namespace *Object) labels.Set {
	if p.labels[namespace] == nil {
		p.labels[namespace] = namespace.Labels()
	}
	return p.labels[namespace]
}
