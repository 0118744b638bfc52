// Package exclusive finds the objects of a cluster that claim what only one of them may have.
package exclusive

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Claim is one thing that an object wants for itself, such as "the node port 30080".
type Claim struct {
	What string
	Path diag.Path
}

// Kind is a kind whose objects make claims.
type Kind struct {
	schema.GroupKind
	Claims func(object *tree.Node) []Claim
	// Keeps reports whether a live object holds on to a claim under a manifest that does not repeat it.
	Keeps func(claim Claim, manifest *tree.Node) bool
}

// Clash is a claim that the server would refuse.
type Clash struct {
	Claim
	PlacedObject target.PlacedObject
	// Holder has the thing already. Where and Related give its manifest's place, and are empty for a live object.
	Holder  known.ID
	Where   string
	Related []diag.Related
}

// DescribeHolder names the holder and its place.
func (c Clash) DescribeHolder() string {
	if c.Where == "" {
		return "the live " + c.Holder.String()
	}
	return c.Holder.String() + " in " + c.Where
}

// holder is an object with a claim. It is live if it is not applied.
type holder struct {
	id      known.ID
	applied *target.ClusterObject
}

type clashKey struct {
	kind schema.GroupKind
	live *snapshot.Snapshot
}

var clusterClashes target.Shared[clashKey, map[*target.Sync][]Clash]

// Clashes returns the claims of a sync's objects that a live object holds, or one that comes earlier among the cluster's syncs.
func (k Kind) Clashes(t *target.Sync) (clashes []Clash) {
	if len(t.OfKind(k.GroupKind)) == 0 {
		return nil
	}
	return clusterClashes.Get(t.Cluster, clashKey{k.GroupKind, t.Live}, func() map[*target.Sync][]Clash {
		return k.clashesBySync(t)
	})[t]
}

func (k Kind) clashesBySync(t *target.Sync) map[*target.Sync][]Clash {
	holders, clashes := k.liveHolders(t), map[*target.Sync][]Clash{}
	for _, applied := range k.oldestFirst(t.Cluster) {
		if applied.PlacementUnknown || applied.Name == "" || applied.By.NeverUpdates(applied.PlacedObject) {
			continue
		}
		for _, claim := range k.Claims(applied.Tree()) {
			if applied.Unknown.Touches(claim.Path) || slices.ContainsFunc(holders[claim.What], func(h holder) bool { return h.mayBe(applied) }) {
				continue
			}
			i := slices.IndexFunc(holders[claim.What], func(h holder) bool { return h.meets(applied) })
			if i < 0 {
				holders[claim.What] = append(holders[claim.What], holder{applied.ID(), &applied})
				continue
			}
			clash := Clash{Claim: claim, PlacedObject: applied.PlacedObject, Holder: holders[claim.What][i].id}
			if other := holders[claim.What][i].applied; other != nil {
				clash.Where, clash.Related = other.Where(), other.Related("the object that has it")
			}
			clashes[applied.By] = append(clashes[applied.By], clash)
		}
	}
	return clashes
}

// oldestFirst puts first the objects that make the same claims in the base, and so hold them already.
func (k Kind) oldestFirst(cluster *target.Cluster) []target.ClusterObject {
	var unchanged, others []target.ClusterObject
	for _, applied := range cluster.OfKind(k.GroupKind) {
		earlier, found := applied.By.Earlier(applied.PlacedObject)
		if found && slices.EqualFunc(k.Claims(earlier.Tree()), k.Claims(applied.Tree()), func(a, b Claim) bool { return a.What == b.What }) {
			unchanged = append(unchanged, applied)
		} else {
			others = append(others, applied)
		}
	}
	return append(unchanged, others...)
}

func (k Kind) liveHolders(t *target.Sync) map[string][]holder {
	holders := map[string][]holder{}
	for _, live := range t.Live.OfKind(k.GroupKind) {
		id := snapshot.IDOf(live)
		for _, claim := range k.Claims(live.Tree()) {
			released := t.Cluster.Prunes(id) || slices.ContainsFunc(t.Cluster.Find(id), func(applied target.ClusterObject) bool {
				manifest := applied.Tree()
				return !k.Keeps(claim, manifest) && !slices.ContainsFunc(k.Claims(manifest), func(c Claim) bool { return c.What == claim.What })
			})
			if !released {
				holders[claim.What] = append(holders[claim.What], holder{id: id})
			}
		}
	}
	return holders
}

// mayBe allows for a manifest that leaves its namespace to whoever applies it.
func (h holder) mayBe(a target.ClusterObject) bool {
	return h.id.Name == a.Name && (h.id.Namespace == a.Namespace || h.id.Namespace == "" || a.Namespace == "")
}

func (h holder) meets(a target.ClusterObject) bool {
	if h.applied == nil {
		// A snapshot is of one cluster.
		return a.On == a.By.Everywhere
	}
	return a.By.SharedClusters(a.PlacedObject, *h.applied) != ""
}
