package discover

import (
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// declaration is an object that declares syncs, as one sync applies it. It is the follow.Context of that object.
type declaration struct {
	search *search
	parent *node
	object *manifest.Object
	// clusters are those of Config Sync that select the object, if not all do.
	clusters []string

	syncs []follow.Sync
	nodes []*node
	// missing holds the objects that it asked for and that were not found.
	missing []known.ID
	// queries holds what it asked for of each kind. It is nil until the declaration has been evaluated.
	queries map[schema.GroupKind][]query
}

// query is a question for some of a cluster's objects of one kind.
type query struct {
	wanted func(*manifest.Object) bool
	// matched is how many objects the answer had.
	matched int
}

func (q query) answer(objects []*manifest.Object) (matches []*manifest.Object) {
	for _, object := range objects {
		if q.wanted(object) {
			matches = append(matches, object)
		}
	}
	return matches
}

// declarationsOf returns the sync's objects that declare syncs, each in the namespace that it ends up in.
func (s *search) declarationsOf(n *node) (declarations []*declaration, err error) {
	in := target.Input{Package: n.Package, Settings: n.Settings, Choice: n.Choice, Declaration: n.Declaration}
	placements, err := target.PlaceOnly(in, func(o *manifest.Object) bool { return followerOf(o) != nil })
	for _, placed := range placements {
		d := &declaration{search: s, parent: n, object: placed.Object, clusters: placed.Clusters}
		if d.clusters == nil {
			d.clusters = n.key.clusterNames()
		}
		declarations = append(declarations, d)
	}
	return declarations, err
}

// evaluate asks the object's follower for its syncs, with all that is known by now.
func (d *declaration) evaluate() {
	d.missing = nil
	d.queries = map[schema.GroupKind][]query{}
	d.syncs = followerOf(d.object).Follow(d, d.object)
}

func (d *declaration) isEvaluated() bool { return d.queries != nil }

// isOutdated reports whether the cluster would now answer one of its questions differently.
func (d *declaration) isOutdated() bool {
	if slices.ContainsFunc(d.nodes, (*node).wasToldTooLittle) {
		return true
	}
	c := d.parent.cluster
	for kind, queries := range d.queries {
		if slices.ContainsFunc(queries, func(q query) bool { return len(q.answer(c.ofKind(kind))) != q.matched }) {
			return true
		}
	}
	return slices.ContainsFunc(d.missing, func(id known.ID) bool { return c.find(id) != nil })
}

// isProvisional reports whether its syncs were read on answers that may still change.
func (d *declaration) isProvisional() bool {
	return d.openQuestions() > 0 || slices.ContainsFunc(d.nodes, func(n *node) bool { return n.told != nil })
}

// openQuestions counts those whose answers may still change.
func (d *declaration) openQuestions() int { return len(d.missing) + len(d.queries) }

func (d *declaration) Files() workspace.FS         { return d.search.env.Files }
func (d *declaration) Memo() *memo.Scope           { return &d.search.followed }
func (d *declaration) Settings() settings.Settings { return d.parent.Settings }
func (d *declaration) Parent() *follow.Declaration { return d.parent.Declaration }

// Find also looks in the loose files beside the cluster's entry point.
func (d *declaration) Find(id known.ID) *manifest.Object {
	c := d.parent.cluster
	if object := c.find(id); object != nil {
		return object
	}
	if c.looseDir != "" {
		for _, object := range d.search.writtenIn(c.looseDir, id.GroupKind) {
			if object.Name == id.Name && object.Namespace == id.Namespace {
				return object
			}
		}
	}
	d.missing = append(d.missing, id)
	return nil
}

func (d *declaration) Applied(kind schema.GroupKind, wanted func(*manifest.Object) bool) []*manifest.Object {
	q := query{wanted: wanted}
	matches := q.answer(d.parent.cluster.ofKind(kind))
	q.matched = len(matches)
	d.queries[kind] = append(d.queries[kind], q)
	return matches
}

func (d *declaration) Written(kind schema.GroupKind) []*manifest.Object {
	return d.search.index.Objects(kind)
}

func (d *declaration) Named(kind schema.GroupKind, name string) []*manifest.Object {
	return d.search.index.Named(kind, name)
}

func (d *declaration) Passages(word string) []scan.Passage {
	return d.search.index.Passages(word)
}

func (d *declaration) IsHere(url string) (string, bool) {
	top, unchecked := d.search.sources.top(follow.Source{Key: url, URL: url}, d.object, d.parent.Settings.Sources)
	return d.parent.entry.scope.show(top), unchecked == nil
}

func (d *declaration) Locate(named follow.Source, sync *follow.Sync) (top, dir string, found bool) {
	if sync.Field == nil {
		sync.Field = named.Field
	}
	top, unchecked := d.search.sources.top(named, d.object, d.parent.Settings.Sources)
	if unchecked != nil && named.Remote != nil {
		return d.locatePulled(named, sync, *unchecked)
	}
	if unchecked == nil {
		unchecked = d.search.env.Gaps.Explain(d.Files(), filepath.Join(top, named.Path))
	}
	if unchecked != nil {
		sync.Unchecked, sync.Field = unchecked, named.Field
		return "", "", false
	}
	if fault := d.search.sources.pathFault(top, named.Path); fault != nil {
		fault.Path = named.Field
		sync.Faults = append(sync.Faults, *fault)
		return "", "", false
	}
	show := d.parent.entry.scope.show
	return show(top), show(filepath.Join(top, named.Path)), true
}
