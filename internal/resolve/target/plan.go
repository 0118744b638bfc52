package target

import (
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Plan is how kpt or Config Sync would go about an apply: in what order, what
// it would skip and what it would prune. Its numbers index Sync.Placed.
type Plan struct {
	// Dependencies holds the objects that have an ordering annotation.
	Dependencies map[*Object]*depends.Dependencies
	// Links says which copy waits for which, the written ones first.
	Links []Link
	// Outside holds the references to what is neither applied nor pruned.
	Outside []Need
	// PruneCandidates are what the applier applied before and the package no longer has.
	PruneCandidates []*PruneCandidate
	// Implied are the Namespaces that a RootSync adds to its source.
	Implied map[string]bool

	t *Sync
	// withoutNamespace holds the copies whose namespace is open, under an ID without one.
	withoutNamespace map[known.ID][]int
	candidates       map[known.ID]*PruneCandidate
	waiters          map[int][]int
	skipped          map[int]bool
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
	t.lazy.once.Do(func() { t.lazy.plan = newPlan(t) })
	return t.lazy.plan
}

func newPlan(t *Sync) *Plan {
	p := &Plan{t: t, Dependencies: map[*Object]*depends.Dependencies{}}
	if t.Applier.Inventory == applier.NoInventory {
		if t.Base != nil {
			p.findWithoutNamespace()
			p.findPruneCandidates()
		}
		return p
	}
	for object := range t.Applied() {
		if dependencies := depends.Read(object.Object); dependencies != nil {
			p.Dependencies[object] = dependencies
		}
	}
	if len(p.Dependencies) == 0 && !t.KnowsPast() && !slices.ContainsFunc(slices.Concat(t.OfKind(known.Namespace), t.OfKind(known.CRD)), t.IsCreateOnly) {
		return p
	}
	p.findWithoutNamespace()
	p.implyNamespaces()
	p.findPruneCandidates()
	p.link()
	p.holdPruneCandidates()
	p.findSkipped()
	return p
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
			c.Namespace == "" && (p.t.Applier.Inventory == applier.PackageInventory || id.Namespace == "default")
		if id.Namespace == "" && c.Scope == catalog.UnknownScope || id.Namespace != "" && open {
			found = append(found, i)
		}
	}
	return found
}

// ImpliesNamespaces reports whether the applier creates the Namespaces that its source uses without declaring.
func (t *Sync) ImpliesNamespaces() bool {
	return t.Format == settings.Unstructured && !t.IsRepoSync() && t.SyncOverride().Get("namespaceStrategy").Str() != "explicit"
}

func (p *Plan) implyNamespaces() {
	p.Implied = map[string]bool{}
	if !p.t.ImpliesNamespaces() {
		return
	}
	for _, c := range p.t.Placed {
		if id := NamespaceID(c.Namespace); c.Namespace != "" && c.Namespace != known.ControllerNamespace && len(p.t.byID[id]) == 0 {
			p.Implied[c.Namespace] = true
		}
	}
	// One that exists is left to whoever made it.
	previous := p.t.Previous()
	for _, live := range p.t.Live.OfKind(known.Namespace) {
		if _, own := previous[NamespaceID(live.Name)]; !own {
			delete(p.Implied, live.Name)
		}
	}
}

// NamespaceID identifies the Namespace of a name.
func NamespaceID(name string) known.ID { return known.ID{GroupKind: known.Namespace, Name: name} }

// CRDID identifies the CRD of a custom resource. Without the CRD at hand, its name is a guess.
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

func (p *Plan) link() {
	for i, c := range p.t.Placed {
		if dependencies := p.Dependencies[c.Object]; dependencies != nil && p.t.Actuates(c) {
			for _, ref := range dependencies.Refs {
				p.linkTo(i, ref)
			}
		}
	}
	for i, c := range p.t.Placed {
		if !p.t.Actuates(c) {
			continue
		}
		if c.Namespace != "" {
			p.linkTo(i, depends.Ref{ID: NamespaceID(c.Namespace)})
		}
		if crd, custom := p.t.CRDID(c.Object); custom {
			p.linkTo(i, depends.Ref{ID: crd})
		}
	}
}

func (p *Plan) linkTo(from int, ref depends.Ref) {
	c := p.t.Placed[from]
	if c.PlacementUnknown {
		return
	}
	need := Need{c, ref, c.On}
	for _, to := range p.Matches(ref.ID) {
		if other := p.t.Placed[to]; p.t.Actuates(other) && !p.t.SkipsForItsKind(other.Object) && c.On.And(other.On) != "" {
			p.Links = append(p.Links, Link{depends.Edge{From: from, To: to}, ref.Annotation, c.On.And(other.On)})
			need.On = need.On.Without(other.On)
		}
	}
	switch candidate := p.candidates[ref.ID]; {
	case need.On == "" || ref.GroupKind == known.Namespace && ref.Namespace == "" && p.Implied[ref.Name]:
	case candidate != nil && c.On == p.t.Everywhere:
		if !slices.Contains(candidate.Waiters[max(len(candidate.Waiters)-1, 0):], from) {
			candidate.Waiters = append(candidate.Waiters, from)
		}
	case ref.Annotation != "":
		p.Outside = append(p.Outside, need)
	}
}

// SkipsForItsKind reports whether the applier drops the object before it orders the rest.
func (t *Sync) SkipsForItsKind(o *Object) bool {
	return t.Applier.ValidatesSource && t.HasUnknownKind(o)
}

func (p *Plan) findSkipped() {
	p.waiters, p.skipped = map[int][]int{}, map[int]bool{}
	for _, link := range p.Links {
		if link.On == p.t.Everywhere {
			p.waiters[link.To] = append(p.waiters[link.To], link.From)
		}
	}
	var causes []int
	for i, c := range p.t.Placed {
		if p.t.NotOwned(c) || p.t.NeverUpdates(c) {
			causes = append(causes, i)
		}
	}
	for _, candidate := range p.PruneCandidates {
		causes = append(causes, candidate.Waiters...)
	}
	for _, i := range p.Dependents(causes, len(p.t.Placed)) {
		p.skipped[i] = true
	}
}

// Skips reports whether the applier would skip a copy: for its owner, as create-only, or for something that it waits for.
func (p *Plan) Skips(i int) bool { return p.skipped[i] }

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
		add(p.waiters[found[next]])
	}
	return found
}
