package target

import (
	"sync"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
)

// Plan is what an apply would skip and prune, and in what order it goes. Its numbers index Sync.Placed.
type Plan struct {
	// Previous is what the applier applied last time, each with its live object if that is known.
	Previous map[known.ID]*manifest.Object
	// PruneCandidates are those of them that the package no longer has.
	PruneCandidates []*PruneCandidate
	// Deselections are the objects that it still has, and that some clusters lose all the same.
	Deselections []Deselection
	// Implied are the Namespaces that the applier adds to the package.
	Implied map[string]bool
	// DefaultNamespace gets the objects that name none. It is empty if they may go to any.
	DefaultNamespace string

	// The rest is empty unless the applier orders objects by their dependencies.

	// Dependencies holds the objects that have an ordering annotation.
	Dependencies map[*Object]*depends.Dependencies
	// Links says which copy waits for which, the written ones first.
	Links []Link
	// Outside holds the references to what is neither applied nor pruned.
	Outside []Need
	// Waiters holds, for each copy, those that wait for it on every cluster.
	Waiters map[int][]int
	// Skipped holds the copies that are skipped: for their owner, as create-only, or for what they wait for.
	Skipped map[int]bool

	t *Sync
	// withoutNamespace holds the copies whose namespace is open, under an ID without one.
	withoutNamespace map[known.ID][]int
}

// Link is an edge of the applier's graph, on some clusters.
type Link struct {
	depends.Edge
	// Annotation is empty for the link from an object to its Namespace or CRD.
	Annotation string
	On         clusterset.Set
}

// Need is a copy's reference to another object, on some clusters.
type Need struct {
	PlacedObject PlacedObject
	Ref          depends.Ref
	On           clusterset.Set
}

// lazyPlan keeps a package that needs no plan from paying for one.
type lazyPlan struct {
	once sync.Once
	plan *Plan
}

// Plan returns the plan, which is empty if nothing could change the usual course: no annotation, snapshot or base.
func (t *Sync) Plan() *Plan {
	t.lazy.once.Do(func() { t.lazy.plan = t.Applier.Plan(t) })
	return t.lazy.plan
}

func (p *Plan) findWithoutNamespace() {
	p.withoutNamespace = map[known.ID][]int{}
	for i, c := range p.t.Placed {
		if c.PlacementUnknown || c.Object.Namespace == "" && c.Scope != catalog.ClusterScoped &&
			(c.Namespace == "" || c.Scope == catalog.UnknownScope) {
			id := known.ID{GroupKind: c.GroupKind(), Name: c.Name}
			p.withoutNamespace[id] = append(p.withoutNamespace[id], i)
		}
	}
}

// Matches returns the copies that have the identity, or may have it once their namespace or scope is known.
// It needs FindPruneCandidates to have run.
func (p *Plan) Matches(id known.ID) (found []int) {
	for _, i := range p.t.byID[id] {
		if id.Namespace != "" || p.t.Placed[i].Scope != catalog.Namespaced {
			found = append(found, int(i))
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, i := range p.withoutNamespace[known.ID{GroupKind: id.GroupKind, Name: id.Name}] {
		c := p.t.Placed[i]
		open := c.PlacementUnknown ||
			c.Namespace == "" && (p.DefaultNamespace == "" || id.Namespace == p.DefaultNamespace)
		if id.Namespace == "" && c.Scope == catalog.UnknownScope || id.Namespace != "" && open {
			found = append(found, i)
		}
	}
	return found
}

// NamespaceID identifies the Namespace of a name.
func NamespaceID(name string) known.ID { return known.ID{GroupKind: known.Namespace, Name: name} }

// CRDID identifies the CRD of a custom resource. Without the CRD, its name is a guess.
func (t *Sync) CRDID(o *Object) (known.ID, bool) {
	if o.Availability == catalog.Unknown && t.Base != nil && t.Base.Sync != nil {
		if crd := t.Base.Sync.Catalog.CRD(o.GroupKind()); crd != nil && crd.Source != nil {
			return known.ID{GroupKind: known.CRD, Name: crd.Source.Name}, crd.Source.Is(known.CRD)
		}
	}
	if o.CRD != nil && o.CRD.Source != nil {
		return known.ID{GroupKind: known.CRD, Name: o.CRD.Source.Name}, o.CRD.Source.Is(known.CRD)
	}
	if o.CRD != nil && o.CRD.Origin != "" {
		return known.ID{GroupKind: known.CRD, Name: o.CRD.Resource + "." + o.GVK.Group}, true
	}
	if o.Availability != catalog.Unknown {
		return known.ID{}, false
	}
	return known.ID{GroupKind: known.CRD, Name: o.crdName()}, true
}

// Dependents returns the copies, and then those that wait for them, however indirectly. It stops at most.
func (p *Plan) Dependents(copies []int, most int) (found []int) {
	seen := map[int]bool{}
	add := func(copies []int) {
		for _, i := range copies {
			if len(found) == most {
				return
			}
			if !seen[i] {
				seen[i], found = true, append(found, i)
			}
		}
	}
	add(copies)
	for next := 0; next < len(found); next++ {
		add(p.Waiters[found[next]])
	}
	return found
}
