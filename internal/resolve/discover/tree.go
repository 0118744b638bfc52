package discover

import (
	"cmp"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/resolve/settings"
)

// syncTree holds the syncs that have been read, each below the one that declares it.
type syncTree struct {
	// nodes has each parent before its children.
	nodes    []*node
	byKey    map[syncKey]*node
	clusters map[clusterKey]*cluster
}

// node is a sync in the tree.
type node struct {
	*Sync
	// entry is the entry point above the sync, or the sync's own if it has no parent.
	entry   *entry
	parent  *node
	cluster *cluster
	layers  layers
	// dir is empty if the sync has none here.
	dir   string
	key   syncKey
	state nodeState
	// told holds the kinds that its charts were told of, for each group that they asked about.
	told map[string][]schema.GroupVersionKind
}

// nodeState says whether a sync that has been read is still to be checked.
type nodeState uint8

const (
	kept nodeState = iota
	// superseded is an entry point that a sync of its own cluster applies. The syncs below it stay.
	superseded
	// discarded is a sync that is left out with all those below it.
	discarded
)

// isDiscarded reports whether the sync or one above it is.
func (n *node) isDiscarded() bool {
	return n != nil && (n.state == discarded || n.parent.isDiscarded())
}

// isActive reports whether the sync is to be checked.
func (n *node) isActive() bool { return n.state == kept && !n.isDiscarded() }

// syncKey is equal for two declarations of one sync, which is then followed once. That also ends a cycle.
type syncKey struct {
	cluster *cluster
	// declarer names the declaring object, which differs from the sync if it generates that.
	name, declarer, dir, clusters string
}

func (k syncKey) clusterNames() []string { return settings.SplitList(k.clusters) }

func newSyncTree() *syncTree {
	return &syncTree{byKey: map[syncKey]*node{}, clusters: map[clusterKey]*cluster{}}
}

func (t *syncTree) add(n *node) {
	t.nodes = append(t.nodes, n)
	n.cluster.nodes = append(n.cluster.nodes, n)
	n.cluster.noteCRDs(n)
}

// has reports whether the sync has been followed already.
func (t *syncTree) has(key syncKey) bool {
	earlier := t.byKey[key]
	return earlier != nil && !earlier.isDiscarded()
}

// active yields the syncs that are to be checked.
func (t *syncTree) active() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, n := range t.nodes {
			if n.isActive() && !yield(n) {
				return
			}
		}
	}
}

// discard leaves out syncs and those below them, which may go to any cluster.
func (t *syncTree) discard(nodes []*node) {
	if len(nodes) == 0 {
		return
	}
	for _, n := range nodes {
		n.state = discarded
	}
	for _, c := range t.clusters {
		c.resetIndex()
	}
}

// dropAppliedEntries takes back the entry points that some sync has turned out to apply.
// If that is one of its own, as after flux bootstrap, its syncs stay.
func (t *syncTree) dropAppliedEntries(entries []*node) {
	readers := t.readersByPath()
	for _, n := range entries {
		if n.Sync == nil {
			continue
		}
		appliers := syncsApplying(n, readers)
		isForeign := func(other *node) bool { return other.cluster.home != n.cluster.home }
		switch {
		case len(appliers) == 0:
			continue
		case slices.ContainsFunc(appliers, isForeign):
			n.state = discarded
		default:
			n.state = superseded
			if n.cluster.Fleet == nil && n.entry.environment == nil && appliers[0].entry == n.entry {
				n.cluster.Name = cmp.Or(appliers[0].Package.Path(), n.cluster.Name)
			}
		}
		n.cluster.resetIndex()
	}
}

// readersByPath returns the declared syncs that read each file or directory.
func (t *syncTree) readersByPath() map[string][]*node {
	readers := map[string][]*node{}
	for n := range t.active() {
		if n.parent == nil {
			continue
		}
		readers[n.dir] = append(readers[n.dir], n)
		for _, path := range n.Package.Inputs {
			readers[path] = append(readers[path], n)
		}
	}
	return readers
}

// syncsApplying returns the declared syncs that apply an entry point.
// One that the fleet lists, or that stands for an environment, gives way only to a sync of its own cluster.
func syncsApplying(n *node, readers map[string][]*node) []*node {
	candidates := slices.Clone(readers[n.entry.path])
	if n.entry.marker != nil {
		candidates = append(candidates, readers[n.entry.marker.Absolute]...)
	}
	isListed := n.layers.entry != nil || n.entry.environment != nil
	return slices.DeleteFunc(candidates, func(reader *node) bool {
		return reader.isDiscarded() || (isListed && reader.cluster != n.cluster)
	})
}
