package gatekeeper

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/rego"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// inventory is what is known of data.inventory: the available objects of the kinds that Gatekeeper syncs.
type inventory struct {
	cluster *plugin.Cluster
	config  *config
	entries func() []entry
	// positions holds that of each object's first entry.
	positions func() map[target.PlacedObject]int
	all       *rego.Inventory
}

type entry struct {
	rego.Entry
	source plugin.Source
}

func newInventory(c *plugin.Cluster, config *config) *inventory {
	inv := &inventory{cluster: c, config: config}
	inv.entries = sync.OnceValue(inv.load)
	inv.positions = sync.OnceValue(func() map[target.PlacedObject]int {
		positions := map[target.PlacedObject]int{}
		for i, e := range slices.Backward(inv.entries()) {
			positions[e.source.PlacedObject] = i
		}
		return positions
	})
	inv.all = rego.NewInventory(func() (all []rego.Entry) {
		for _, e := range inv.entries() {
			all = append(all, e.Entry)
		}
		return all
	})
	return inv
}

func (inv *inventory) load() (entries []entry) {
	for _, kind := range inv.config.synced {
		for _, s := range inv.cluster.OfKind(kind.GroupKind()) {
			namespace := s.Namespace
			if s.Is(known.Namespace) {
				namespace = s.Name
			}
			content := inv.cluster.Stored(s, kind)
			if content == nil || s.Namespace == "" && s.Scope == catalog.Namespaced || inv.config.excludes(namespace, "sync") {
				continue
			}
			if s.Is(known.Secret) {
				// A message about another object could quote them.
				content = withoutSecretValues(&plugin.Review{Object: content}).Object
				content["data"] = plugin.Unknown("the values of another Secret")
			}
			entries = append(entries, entry{rego.Entry{
				Namespace: s.Namespace, APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: s.Name, Object: rego.NewValue(content),
			}, s})
		}
	}
	return entries
}

// before leaves out a new object, and the new ones of its kind that are applied after it. Of two that clash, the first
// gets in.
func (inv *inventory) before(r *plugin.Request) func(position int) bool {
	own, isListed := inv.positions()[r.Source.PlacedObject]
	return func(position int) bool {
		source := inv.entries()[position].source
		reached := r.Parent == nil && isListed && position >= own
		isNew := source.Applied() && source.Sync.LiveOf(source.PlacedObject) == nil
		return !isNew || source.GroupKind() != r.GVK.GroupKind() || r.Old == nil && !reached
	}
}

// coverage is how much is known of an area.
type coverage uint8

const (
	// complete holds all that the cluster has there.
	complete coverage = iota
	// unlisted is a kind that the available Config does not sync. Only a SyncSet that is not available could.
	unlisted
	partial
)

func (inv *inventory) coverageOf(area rego.Area) coverage {
	snapshot, listed := inv.cluster.Snapshot, false
	for _, kind := range inv.config.synced {
		if area.Kind == "" || area.Kind == kind.Kind {
			if listed = true; !snapshot.Looked(known.ID{GroupKind: kind.GroupKind(), Namespace: area.Namespace, Name: area.Name}) {
				return partial
			}
		}
	}
	looked := func(kind schema.GroupKind) bool { return snapshot.Looked(known.ID{GroupKind: kind}) }
	switch {
	case listed || looked(ConfigKind) && looked(SyncSetKind):
		return complete
	case inv.config.declared:
		return unlisted
	}
	return partial
}

// gap returns the least coverage of what a rule searched, and names it.
func (inv *inventory) gap(result rego.Result) (worst coverage, unknown string) {
	slices.SortFunc(result.Searched, func(a, b rego.Area) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, area := range result.Searched {
		if found := inv.coverageOf(area); found > worst {
			worst, unknown = found, "the cluster's other objects (data.inventory)"
			if area.Kind != "" {
				unknown = "the cluster's " + area.Kind + " objects (data.inventory)"
			}
		}
	}
	return worst, unknown
}

// evaluate runs a program, and keeps what holds although the inventory may lack objects. To tell,
// it asks what the program says to an empty inventory. If that passes, a violation is caused by an
// object that is known. If it does not, a pass is owed to one.
func (inv *inventory) evaluate(program *rego.Program, in rego.Input, r *plugin.Request) (violations []rego.Violation, unknown string) {
	with := func(objects *rego.Inventory, sees func(int) bool) []rego.Result {
		in.Inventory, in.Sees = objects, sees
		return program.Evaluate(in)
	}
	needsObjects := sync.OnceValue(func() bool {
		return slices.ContainsFunc(with(nil, nil), func(result rego.Result) bool {
			return result.ReadsInventory && len(result.Violations) > 0
		})
	})
	inOrder := sync.OnceValue(func() []rego.Result { return with(inv.all, inv.before(r)) })
	for i, result := range with(inv.all, nil) {
		if result.ReadsInventory && len(result.Violations) > 0 && !needsObjects() {
			result = inOrder()[i]
		}
		coverage, missing := inv.gap(result)
		switch violated := len(result.Violations) > 0; {
		case result.Unknown != "":
			unknown = cmp.Or(unknown, result.Unknown)
		case violated && coverage != complete && needsObjects(), !violated && coverage == partial && !needsObjects():
			unknown = cmp.Or(unknown, missing)
		default:
			violations = append(violations, result.Violations...)
		}
	}
	return violations, unknown
}
