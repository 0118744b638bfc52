package target

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/provider"
)

// Presence says whether an object is on a cluster once all its syncs have applied.
type Presence uint8

const (
	// Unknown is an object that nothing is known to provide, but something that knvet cannot read may.
	Unknown Presence = iota
	// Present is an object that has a provider.
	Present
	// Absent is an object that nothing in sight can provide. An operator or a person may still create it.
	Absent
)

// Answer is what is known of one object on a cluster.
type Answer struct {
	Presence Presence
	// Providers are certain if the object is Present. If it is Unknown, they are those whose names may fit.
	Providers []Provider
	// Searched is set if a snapshot shows that the cluster lacks the object now, and no provider is known.
	Searched bool
}

// IsProvedAbsent reports whether the cluster lacks the object, and no sync can bring it.
func (a Answer) IsProvedAbsent() bool { return a.Searched && a.Presence == Absent }

// Provider is one way in which an object gets onto a cluster.
type Provider struct {
	Origin Origin
	// ClusterObject is the object itself if it is Declared, and the one that it is made from if it is Generated.
	ClusterObject
	// Product is set if it is Generated, and Live if it is in the snapshot.
	Product provider.Product
	Live    *manifest.Object
}

// Origin is the sort of a Provider.
type Origin uint8

const (
	// Declared is applied by a sync.
	Declared Origin = iota + 1
	// Generated is made by a controller from an object that a sync applies.
	Generated
	// Implied is a Namespace that an applier creates although nothing declares it.
	Implied
	// Builtin comes with the cluster or with its applier.
	Builtin
	// Recorded is in the snapshot.
	Recorded
)

// Lookup says whether the cluster's syncs put an object on it, and how.
func (c *Cluster) Lookup(id known.ID) Answer {
	return c.answer(id, c.providersOf(id, provider.IsPreinstalled(id)))
}

// Lookup is that of the cluster, with what the sync's snapshot adds.
func (t *Sync) Lookup(id known.ID) Answer {
	lacked := t.Live.Lacks(id) || id.Namespace != "" && t.Live.Lacks(NamespaceID(id.Namespace))
	providers := t.Cluster.providersOf(id, provider.IsPreinstalled(id) && !lacked)
	if live := t.Live.Get(id); live != nil {
		providers = append(providers, Provider{Origin: Recorded, Live: live})
	}
	answer := t.Cluster.answer(id, providers)
	// If the sync's own files may hold the object, the fault to report is that they cannot be read.
	answer.Searched = lacked && len(answer.Providers) == 0 && !t.MayHaveMissed(id.Kind, id.Name)
	return answer
}

func (c *Cluster) answer(id known.ID, providers []Provider) Answer {
	if len(providers) > 0 {
		return Answer{Presence: Present, Providers: providers}
	}
	if possible := c.products().matching(id); len(possible) > 0 {
		return Answer{Presence: Unknown, Providers: possible}
	}
	for range c.Gaps(id) {
		return Answer{Presence: Unknown}
	}
	return Answer{Presence: Absent}
}

func (c *Cluster) providersOf(id known.ID, isPreinstalled bool) (providers []Provider) {
	ids := []known.ID{id}
	if id.Namespace != "" {
		// An object that names no namespace may be applied to any.
		ids = append(ids, known.ID{GroupKind: id.GroupKind, Name: id.Name})
	}
	for _, id := range ids {
		for _, declared := range c.Find(id) {
			providers = append(providers, Provider{Origin: Declared, ClusterObject: declared})
		}
		providers = append(providers, c.products().exact[id]...)
	}
	if id.GroupKind == known.Namespace && c.impliedNamespaces()[id.Name] {
		providers = append(providers, Provider{Origin: Implied})
	}
	if isPreinstalled || provider.IsBuiltin(id) {
		providers = append(providers, Provider{Origin: Builtin})
	}
	return providers
}

// GetsKeysAdded reports whether a controller adds keys to a Secret that something else creates.
func (c *Cluster) GetsKeysAdded(id known.ID) bool { return c.products().extended[id] }

// productIndex holds what Find cannot: the objects that controllers make, and those with a variable in their name.
type productIndex struct {
	exact    map[known.ID][]Provider
	byKind   map[schema.GroupKind][]Provider
	extended map[known.ID]bool
	// patterns is by the known start of the name. The namespace is empty unless all of it is known.
	patterns map[known.ID][]Provider
}

func (c *Cluster) indexProducts() *productIndex {
	x := &productIndex{
		exact: map[known.ID][]Provider{}, byKind: map[schema.GroupKind][]Provider{},
		extended: map[known.ID]bool{}, patterns: map[known.ID][]Provider{},
	}
	for object := range c.Objects() {
		own := object.ID()
		own.Namespace, own.Name = provider.Pattern(own.Namespace), provider.Pattern(own.Name)
		if object.PlacementUnknown && own == object.ID() {
			own.Namespace = provider.Wildcard
		}
		if own != object.ID() {
			x.add(Provider{Origin: Declared, ClusterObject: object, Product: provider.Product{ID: own}})
		}
		for _, product := range provider.Products(object.Object.Object, object.Namespace) {
			x.add(Provider{Origin: Generated, ClusterObject: object, Product: product})
		}
	}
	return x
}

func (x *productIndex) add(p Provider) {
	key := p.Product.ID
	prefix, _, hasOpenName := strings.Cut(key.Name, provider.Wildcard)
	hasOpenNamespace := strings.Contains(key.Namespace, provider.Wildcard)
	switch {
	case p.Product.OnlyAddsKeys:
		x.extended[key] = true
	case hasOpenName || hasOpenNamespace:
		key.Name = prefix
		if hasOpenNamespace {
			key.Namespace = ""
		}
		x.patterns[key] = append(x.patterns[key], p)
	default:
		x.exact[key] = append(x.exact[key], p)
		x.byKind[key.GroupKind] = append(x.byKind[key.GroupKind], p)
	}
}

// maxNameLength is that of the longest name that Kubernetes allows.
const maxNameLength = 253

// matching returns the providers whose patterns fit an object.
func (x *productIndex) matching(id known.ID) (found []Provider) {
	if len(x.patterns) == 0 {
		return nil
	}
	for _, namespace := range slices.Compact([]string{id.Namespace, ""}) {
		for end := range min(len(id.Name), maxNameLength) + 1 {
			for _, p := range x.patterns[known.ID{GroupKind: id.GroupKind, Namespace: namespace, Name: id.Name[:end]}] {
				fitsNamespace := p.Product.Namespace == "" || provider.Matches(p.Product.Namespace, id.Namespace)
				if fitsNamespace && provider.Matches(p.Product.Name, id.Name) {
					found = append(found, p)
				}
			}
		}
	}
	return found
}

func (c *Cluster) findImpliedNamespaces() map[string]bool {
	implied := map[string]bool{}
	for _, t := range c.Syncs {
		if t.Declaration.CreatesNamespace {
			implied[t.Settings.Namespace] = true
		}
		if t.ImpliesNamespaces {
			for _, object := range t.Placed {
				implied[object.Namespace] = true
			}
		}
	}
	return implied
}
