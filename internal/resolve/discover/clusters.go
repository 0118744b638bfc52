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
	// looseDir is the directory of its loose entry points, if it has some.
	looseDir string

	// crds holds those of its syncs, by group.
	crds map[string][]appliedCRD

	// byID and byKind index the objects of nodes[:indexed].
	indexed int
	byID    map[known.ID]*manifest.Object
	byKind  map[schema.GroupKind][]*manifest.Object
}

// clusterKey has one of: an entry of the fleet, the path of an entry point, the name of
// an environment, or a destination as seen from a home.
type clusterKey struct {
	fleet             *settings.FleetCluster
	path, environment string
	home              *cluster
	destination       string
}

// cluster returns that of a key. The first call gives it its name.
func (t *syncTree) cluster(key clusterKey, name string) *cluster {
	if t.clusters[key] == nil {
		c := &cluster{Cluster: Cluster{Name: name, Fleet: key.fleet}}
		c.home = cmp.Or(key.home, c)
		t.clusters[key] = c
	}
	return t.clusters[key]
}

func (s *search) clusterOf(e *entry) *cluster {
	if fleet := e.layers.cluster; fleet != nil {
		return s.tree.cluster(clusterKey{fleet: fleet}, fleet.Name)
	}
	if e.environment != nil {
		return s.tree.cluster(clusterKey{environment: e.environment.name}, e.environment.name)
	}
	path := e.path
	if e.form == looseFile && s.bootstrapper(e) != "" {
		path = cmp.Or(e.clusterDir, filepath.Dir(path))
	}
	c := s.tree.cluster(clusterKey{path: path}, filepath.ToSlash(e.scope.show(path)))
	if e.form == looseFile {
		c.looseDir = filepath.Dir(e.path)
	}
	return c
}

// bootstrapper returns the applier that applies the directory of a loose file, or "" if that is done by hand.
func (s *survey) bootstrapper(e *entry) applier.Name {
	for _, object := range s.declared[e.path] {
		if follower := followerOf(object); follower.Bootstraps {
			return follower.Applier
		}
	}
	return ""
}

// destinationOf returns the cluster that a sync of the parent names.
func (t *syncTree) destinationOf(parent *node, destination string) *cluster {
	if destination == "" {
		return parent.cluster
	}
	named := func(c *settings.FleetCluster) bool { return c.Name == destination }
	if i := slices.IndexFunc(parent.layers.shared.Fleet, named); i >= 0 {
		return t.cluster(clusterKey{fleet: parent.layers.shared.Fleet[i]}, destination)
	}
	return t.cluster(clusterKey{home: parent.cluster.home, destination: destination}, destination)
}

// resetIndex is for when a sync in the index is no longer active.
func (c *cluster) resetIndex() {
	c.indexed = 0
	c.byID, c.byKind = nil, nil
}

// updateIndex adds the syncs that were read since the last call.
func (c *cluster) updateIndex() {
	if c.byID == nil {
		c.byID = map[known.ID]*manifest.Object{}
		c.byKind = map[schema.GroupKind][]*manifest.Object{}
	}
	for _, n := range c.nodes[c.indexed:] {
		if !n.isActive() {
			continue
		}
		for _, object := range n.objects() {
			kind := object.GroupKind()
			namespace := cmp.Or(object.Namespace, n.Settings.Namespace)
			// The later one wins, since an entry point may yet give way to the sync that applies it.
			c.byID[known.ID{GroupKind: kind, Namespace: namespace, Name: object.Name}] = object
			c.byKind[kind] = append(c.byKind[kind], object)
		}
	}
	c.indexed = len(c.nodes)
}

// find returns an object of the syncs that have been read so far, or nil.
func (c *cluster) find(id known.ID) *manifest.Object {
	c.updateIndex()
	return c.byID[id]
}

// ofKind returns the objects of a kind in the syncs that have been read so far.
func (c *cluster) ofKind(kind schema.GroupKind) []*manifest.Object {
	c.updateIndex()
	return slices.Clip(c.byKind[kind])
}
