// Package catalog tells which kinds a cluster would serve, and their scope:
// from its release, and from CRDs wherever they were found.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/release"
)

// Scope says whether a kind's objects live in namespaces.
type Scope uint8

// The scopes.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)

func scopeOf(namespaced bool) Scope {
	if namespaced {
		return Namespaced
	}
	return ClusterScoped
}

// Availability says whether a cluster would serve a kind at a version.
type Availability uint8

const (
	// Unknown is a custom kind for which no CRD is available.
	Unknown Availability = iota
	// Served is a kind and version that can be checked.
	Served
	// Unserved is one that the release, or the kind's CRD, lacks.
	Unserved
)

// Type is what the catalog knows of a kind at a version.
type Type struct {
	Availability Availability
	Scope        Scope
	// Resource is the plural in the kind's URL, if it is served.
	Resource string
	// CRD is nil for a built-in or unknown kind.
	CRD *CRD
}

// Catalog holds the kinds of one cluster.
type Catalog struct {
	Release release.Minor
	APIs    release.APIs
	// Listed holds the scopes that api-resources.txt gives.
	Listed map[schema.GroupKind]Scope

	crds map[schema.GroupKind]*CRD
	// versions holds the definitions of a single version that came before any CRD of their kind.
	versions map[schema.GroupVersionKind]*CRD
}

// Add makes CRDs known. The first for a kind wins.
func (c *Catalog) Add(crds ...*CRD) {
	if c.crds == nil {
		c.crds, c.versions = map[schema.GroupKind]*CRD{}, map[schema.GroupVersionKind]*CRD{}
	}
	for _, crd := range crds {
		switch {
		case crd == nil || c.crds[crd.Kind] != nil:
		case crd.Origin == "":
			c.crds[crd.Kind] = crd
		case crd.Retired != "":
			// A catalogue keeps the schema of every version that there ever was.
			if gvk := crd.Kind.WithVersion(crd.Retired); c.versions[gvk] == nil || c.versions[gvk].FromCatalog {
				c.versions[gvk] = crd
			}
		default:
			gvk := crd.Kind.WithVersion(crd.Served[0])
			c.versions[gvk] = cmp.Or(c.versions[gvk], crd)
		}
	}
}

// CRD returns the definition that counts for a kind, or nil.
func (c *Catalog) CRD(kind schema.GroupKind) *CRD {
	if crd := c.crds[kind]; crd != nil {
		return crd
	}
	return own(kind)
}

// KindsIn returns the names of the kinds that CRDs define in a group.
func (c *Catalog) KindsIn(group string) []string {
	var names []string
	for kind := range c.crds {
		if kind.Group == group {
			names = append(names, kind.Kind)
		}
	}
	slices.Sort(names)
	return names
}

// Lookup returns what is known of a kind at a version.
func (c *Catalog) Lookup(gvk schema.GroupVersionKind) Type {
	listed := c.Listed[gvk.GroupKind()]
	if builtin, served := c.Release.Serves(gvk, c.APIs); served {
		return Type{Availability: Served, Scope: cmp.Or(listed, scopeOf(builtin.Namespaced)), Resource: builtin.Resource}
	}
	if crd := cmp.Or(c.versions[gvk], c.CRD(gvk.GroupKind())); crd != nil {
		t := crd.Type(gvk.Version)
		t.Scope = cmp.Or(t.Scope, listed)
		return t
	}
	t := Type{Scope: listed}
	if strings.HasSuffix(gvk.Group, ".fluxcd.io") && !strings.HasSuffix(gvk.Group, ".contrib.fluxcd.io") {
		// That holds for every kind of Flux, also one that knvet has no definition of.
		t.Scope = cmp.Or(listed, Namespaced)
	}
	if namespaced, found := release.Scope(gvk.GroupKind()); found {
		t.Scope = cmp.Or(listed, scopeOf(namespaced))
	}
	if _, misspelt := release.Misspelt(gvk); misspelt || release.IsBuiltinGroup(gvk.Group) {
		t.Availability = Unserved
	}
	return t
}

// Type returns what the CRD says of a version.
func (c *CRD) Type(version string) Type {
	t := Type{Availability: Unserved, Scope: c.Scope, Resource: c.Resource, CRD: c}
	if c.Serves(version) || c.Malformed {
		t.Availability = Served
	}
	if len(c.Served) == 0 {
		t.Scope = UnknownScope
	}
	return t
}

// GroupsOf returns the groups in which CRDs define a kind of this name.
func (c *Catalog) GroupsOf(name string) []string {
	var groups []string
	for kind := range c.crds {
		if kind.Kind == name {
			groups = append(groups, kind.Group)
		}
	}
	return groups
}
