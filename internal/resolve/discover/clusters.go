package discover

import (
	"cmp"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// cluster is a Cluster with the syncs that have been read for it so far.
type cluster struct {
	Cluster
	// home is the cluster of the entry point, which differs for another destination.
	home  *cluster
	nodes []*node
	// beside is the directory of its loose entry points, if it has some.
	beside string

	// The first indexed nodes are in these.
	indexed int
	byID    map[known.ID]*manifest.Object
	byKind  map[schema.GroupKind][]*manifest.Object
}

// clusterKey has one of: an entry of the fleet, the path of an entry point, or a destination as seen from a home.
type clusterKey struct {
	fleet       *settings.FleetCluster
	path        string
	home        *cluster
	destination string
}

func (s *search) cluster(key clusterKey, name string) *cluster {
	if s.clusters[key] == nil {
		c := &cluster{Cluster: Cluster{Name: name, Fleet: key.fleet}}
		c.home, s.clusters[key] = cmp.Or(key.home, c), c
	}
	return s.clusters[key]
}

func (s *search) clusterOf(e *entry) *cluster {
	if fleet := e.layers.cluster; fleet != nil {
		return s.cluster(clusterKey{fleet: fleet}, fleet.Name)
	}
	path := e.path
	if e.form == looseFile && s.bootstrapper(e) != nil {
		path = filepath.Dir(path)
	}
	c := s.cluster(clusterKey{path: path}, filepath.ToSlash(e.scope.show(path)))
	if e.form == looseFile {
		c.beside = filepath.Dir(e.path)
	}
	return c
}

// bootstrapper returns the applier that applies the directory of a loose file, or nil if that is done by hand.
func (s *search) bootstrapper(e *entry) *applier.Profile {
	for _, object := range s.declared[e.path] {
		if follower := followerOf(object); follower.Bootstraps {
			return follower.Applier
		}
	}
	return nil
}

// destinationOf returns the cluster that a sync of the parent names.
func (s *search) destinationOf(parent *node, destination string) *cluster {
	if destination == "" {
		return parent.cluster
	}
	named := func(c *settings.FleetCluster) bool { return c.Name == destination }
	if i := slices.IndexFunc(parent.layers.shared.Fleet, named); i >= 0 {
		return s.cluster(clusterKey{fleet: parent.layers.shared.Fleet[i]}, destination)
	}
	return s.cluster(clusterKey{home: parent.cluster.home, destination: destination}, destination)
}

// forget empties the index, since a sync in it no longer counts.
func (c *cluster) forget() { c.indexed, c.byID, c.byKind = 0, nil, nil }

// update indexes the syncs that were read since the last call.
func (c *cluster) update() {
	if c.byID == nil {
		c.byID, c.byKind = map[known.ID]*manifest.Object{}, map[schema.GroupKind][]*manifest.Object{}
	}
	for _, n := range c.nodes[c.indexed:] {
		if !n.counts() {
			continue
		}
		for _, object := range n.objects() {
			id := known.ID{GroupKind: object.GroupKind(), Namespace: cmp.Or(object.Namespace, n.Settings.Namespace), Name: object.Name}
			// An entry point may yet give way to the sync that applies it, whose objects come later.
			c.byID[id], c.byKind[id.GroupKind] = object, append(c.byKind[id.GroupKind], object)
		}
	}
	c.indexed = len(c.nodes)
}

// find returns an object that a sync of the cluster applies, or that a loose file beside its entry point holds.
func (s *search) find(c *cluster, id known.ID) *manifest.Object {
	if c.update(); c.byID[id] != nil || c.beside == "" {
		return c.byID[id]
	}
	for _, object := range s.writtenIn(c.beside, id.GroupKind) {
		if object.Name == id.Name && object.Namespace == id.Namespace {
			return object
		}
	}
	return nil
}

// writtenIn returns the objects of a kind in the files of one directory.
func (s *search) writtenIn(dir string, kind schema.GroupKind) []*manifest.Object {
	if s.written[kind] == nil {
		s.written[kind] = map[string][]*manifest.Object{}
		for _, object := range s.index.Objects(kind) {
			in := filepath.Dir(object.Doc.File.Absolute)
			s.written[kind][in] = append(s.written[kind][in], object)
		}
	}
	return s.written[kind][dir]
}
