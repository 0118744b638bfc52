package discover

import (
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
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
	// missed holds what it asked for in vain, and counted how many objects of a kind it was given.
	missed  []known.ID
	counted map[schema.GroupKind]int
}

// declarationsOf returns the sync's objects that declare syncs, each in the namespace that it ends up in.
func (s *search) declarationsOf(n *node) (declarations []*declaration, err error) {
	if !slices.ContainsFunc(n.objects(), func(o *manifest.Object) bool { return followerOf(o) != nil }) {
		return nil, nil
	}
	t, err := target.Resolve(target.Input{Package: n.Package, Settings: n.Settings, Choice: n.Choice, Declaration: n.Declaration, Library: &catalog.Library{}})
	if err != nil {
		return nil, err
	}
	for _, c := range t.Placed {
		if followerOf(c.Object.Object) == nil || c.Name == "" || !t.Sends(c.Object) {
			continue
		}
		placed := *c.Object.Object
		placed.Namespace = c.Namespace
		d := &declaration{search: s, parent: n, object: &placed, clusters: n.key.clusterNames()}
		if c.On != t.Everywhere {
			d.clusters = t.ClusterNames(c.On)
		}
		declarations = append(declarations, d)
	}
	if n.parent != nil {
		return declarations, nil
	}
	// If one of them applies the entry point itself, the others are followed as that one applies them.
	var own []*declaration
	for _, d := range declarations {
		if slices.ContainsFunc(s.leadsTo(n.entry.scope, d.object), func(dir string) bool { return workspace.Within(n.entry.path, dir) }) {
			own = append(own, d)
		} else {
			n.postponed = append(n.postponed, d)
		}
	}
	if own == nil {
		own, n.postponed = n.postponed, nil
	}
	return own, nil
}

// follow asks the object's follower, with all that is known by now.
func (d *declaration) follow() {
	d.missed, d.counted = nil, map[schema.GroupKind]int{}
	d.syncs = followerOf(d.object).Follow(d, d.object)
}

// isStale reports whether the cluster would now answer otherwise.
func (d *declaration) isStale() bool {
	c := d.parent.cluster
	c.update()
	for kind, count := range d.counted {
		if len(c.byKind[kind]) != count {
			return true
		}
	}
	return slices.ContainsFunc(d.missed, func(id known.ID) bool { return c.byID[id] != nil })
}

// unknowns counts the questions whose answers may still change.
func (d *declaration) unknowns() int { return len(d.missed) + len(d.counted) }

func (d *declaration) Files() workspace.FS         { return d.search.env.Files }
func (d *declaration) Settings() settings.Settings { return d.parent.Settings }
func (d *declaration) Parent() *target.Declaration { return d.parent.Declaration }

func (d *declaration) Find(id known.ID) *manifest.Object {
	object := d.search.find(d.parent.cluster, id)
	if object == nil {
		d.missed = append(d.missed, id)
	}
	return object
}

func (d *declaration) OfKind(kind schema.GroupKind) []*manifest.Object {
	d.parent.cluster.update()
	objects := slices.Clip(d.parent.cluster.byKind[kind])
	d.counted[kind] = len(objects)
	return objects
}

func (d *declaration) Written(kind schema.GroupKind) []*manifest.Object {
	return d.WrittenWhere(kind, func(*manifest.Object) bool { return true })
}

func (d *declaration) WrittenWhere(kind schema.GroupKind, wanted func(*manifest.Object) bool) (found []*manifest.Object) {
	for _, object := range d.search.index.Objects(kind) {
		if wanted(object) {
			found = append(found, object)
		}
	}
	return found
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
	if unchecked != nil {
		sync.Unchecked, sync.Field = unchecked, named.Field
		return "", "", false
	}
	if fault := pathFault(d.Files(), top, named.Path); fault != nil {
		fault.Path = named.Field
		sync.Faults = append(sync.Faults, *fault)
		return "", "", false
	}
	show := d.parent.entry.scope.show
	return show(top), show(filepath.Join(top, named.Path)), true
}
