package cliutils

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Client is what an applier adds to the library's way of planning.
type Client struct {
	// Start returns a plan with its Previous, Implied and DefaultNamespace.
	Start func() *target.Plan
	// Drops reports whether the applier leaves an object out before it orders the rest.
	Drops func(*target.Object) bool
	// NotOwned reports whether it skips a copy because the live object is not its own.
	NotOwned func(*target.Sync, target.PlacedObject) bool
}

type planner struct {
	*target.Plan
	Client
	t          *target.Sync
	candidates map[known.ID]*target.PruneCandidate
}

// Plan orders the sync's objects by their dependencies, and finds what would be skipped and pruned.
// It is empty if nothing could change the usual course: no annotation, snapshot or base.
func Plan(t *target.Sync, client Client) *target.Plan {
	annotated := map[*target.Object]*depends.Dependencies{}
	for object := range t.Applied() {
		if dependencies := depends.Read(object.Object); dependencies != nil {
			annotated[object] = dependencies
		}
	}
	definitions := slices.Concat(t.OfKind(known.Namespace), t.OfKind(known.CRD))
	isCreateOnly := func(o *target.Object) bool { return t.ApplyOf(o).CreateOnly }
	if len(annotated) == 0 && !t.KnowsPast() && !slices.ContainsFunc(definitions, isCreateOnly) {
		return &target.Plan{}
	}
	p := planner{Plan: client.Start(), Client: client, t: t, candidates: map[known.ID]*target.PruneCandidate{}}
	p.Dependencies = annotated
	p.FindPruneCandidates(t)
	for _, candidate := range p.PruneCandidates {
		p.candidates[candidate.ID] = candidate
	}
	p.link()
	p.holdPruneCandidates()
	p.findSkipped()
	return p.Plan
}

func (p *planner) link() {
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
			p.linkTo(i, depends.Ref{ID: target.NamespaceID(c.Namespace)})
		}
		if crd, custom := p.t.CRDID(c.Object); custom {
			p.linkTo(i, depends.Ref{ID: crd})
		}
	}
}

func (p *planner) linkTo(from int, ref depends.Ref) {
	c := p.t.Placed[from]
	if c.PlacementUnknown {
		return
	}
	need := target.Need{PlacedObject: c, Ref: ref, On: c.On}
	for _, to := range p.Matches(ref.ID) {
		other := p.t.Placed[to]
		if on := c.On.And(other.On); on != "" && p.t.Actuates(other) && !p.Drops(other.Object) {
			link := target.Link{Edge: depends.Edge{From: from, To: to}, Annotation: ref.Annotation, On: on}
			p.Links = append(p.Links, link)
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

// holdPruneCandidates keeps what the applier will not delete ahead of its dependents.
func (p *planner) holdPruneCandidates() {
	var staying []*target.PruneCandidate
	for _, candidate := range p.PruneCandidates {
		if candidate.Action == target.Deleted && len(candidate.Waiters) > 0 {
			candidate.Action = target.Needed
		}
		if candidate.Action != target.Deleted {
			staying = append(staying, candidate)
		}
	}
	for ; len(staying) > 0; staying = staying[1:] {
		for _, id := range p.neededBy(staying[0]) {
			if needed := p.candidates[id]; needed != nil && needed.Action == target.Deleted {
				needed.Action, staying = target.Needed, append(staying, needed)
			}
		}
	}
}

func (p *planner) neededBy(candidate *target.PruneCandidate) []known.ID {
	ids := []known.ID{target.NamespaceID(candidate.Namespace)}
	if crd := p.t.Catalog.CRD(candidate.GroupKind); crd != nil && crd.Source != nil {
		ids = append(ids, known.ID{GroupKind: known.CRD, Name: crd.Source.Name})
	}
	if candidate.Live == nil {
		return ids
	}
	for _, ref := range cmp.Or(depends.Read(candidate.Live), &depends.Dependencies{}).Refs {
		ids = append(ids, ref.ID)
	}
	return ids
}

func (p *planner) findSkipped() {
	p.Waiters, p.Skipped = map[int][]int{}, map[int]bool{}
	for _, link := range p.Links {
		if link.On == p.t.Everywhere {
			p.Waiters[link.To] = append(p.Waiters[link.To], link.From)
		}
	}
	var causes []int
	for i, c := range p.t.Placed {
		if p.NotOwned(p.t, c) || p.t.NeverUpdates(c) {
			causes = append(causes, i)
		}
	}
	for _, candidate := range p.PruneCandidates {
		causes = append(causes, candidate.Waiters...)
	}
	for _, i := range p.Dependents(causes, len(p.t.Placed)) {
		p.Skipped[i] = true
	}
}
