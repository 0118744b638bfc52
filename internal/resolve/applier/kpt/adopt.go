package kpt

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Takeover is an object that a change puts under another inventory, which the policy does not let adopt it.
type Takeover struct {
	// Index is its place in Sync.Placed.
	Index int
	// From is the sync of the base that applied it, and Owner the id of that one's inventory.
	From  *target.Sync
	Owner string
}

// Takeovers returns those that the base shows, and no snapshot speaks for.
func Takeovers(t *target.Sync) (found []Takeover) {
	own := knownInventory(t)
	if t.Base == nil || !own.Known || own.Renamed || own.Policy == settings.ForceAdopt {
		return nil
	}
	others := sync.OnceValue(func() []*target.Sync { return otherPackages(t) })
	for i, c := range t.Placed {
		if !t.Actuates(c) || c.PlacementUnknown || t.Live.Get(c.ID()) != nil || t.Live.Lacks(c.ID()) {
			continue
		}
		from := t.Base.Sync
		if !applied(from, c, t.Base) {
			from = formerOwner(t, c, others())
		}
		if owner := knownInventory(from); owner.Known && owner.ID != own.ID {
			found = append(found, Takeover{Index: i, From: from, Owner: owner.ID})
		}
	}
	return found
}

// applied reports whether a sync of the base, which may be nil, applied an object.
func applied(earlier *target.Sync, c target.PlacedObject, base *target.Base) bool {
	if earlier == nil {
		return false
	}
	for same := range earlier.Find(c.ID()) {
		if earlier.Actuates(same) && !base.Refused[same.Object] {
			return true
		}
	}
	return false
}

// otherPackages returns the kpt packages of the base that may go to the sync's cluster.
// Without a fleet each is a cluster of its own, but an object that leaves one for another shows that they share it.
func otherPackages(t *target.Sync) []*target.Sync {
	others := slices.Collect(maps.Keys(t.Base.Successors))
	others = slices.DeleteFunc(others, func(other *target.Sync) bool { return other.Settings.FleetCluster != nil })
	if t.Settings.FleetCluster != nil {
		others = nil
	}
	if t.Base.Cluster != nil {
		others = append(others, t.Base.Cluster.Syncs...)
	}
	slices.SortFunc(others, func(a, b *target.Sync) int { return strings.Compare(a.Declaration.Name, b.Declaration.Name) })
	return slices.DeleteFunc(others, func(other *target.Sync) bool { return !knownInventory(other).Known })
}

// formerOwner returns the package that applied an object in the base and no longer has it, or nil.
func formerOwner(t *target.Sync, c target.PlacedObject, others []*target.Sync) *target.Sync {
	for _, other := range others {
		now := t.Base.Successors[other]
		keepsIt := now != nil && (applied(now, c, t.Base) || now.MayHaveMissed(c.Kind, c.Name))
		if applied(other, c, t.Base) && !keepsIt {
			return other
		}
	}
	return nil
}
