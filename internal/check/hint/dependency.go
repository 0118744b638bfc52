// Package hint words the help for a name that refers to nothing, from what the package has in its place.
package hint

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

// Dependency returns the help for a reference to an object that is not applied, or "". It reads the whole package.
func Dependency(t *target.Sync, from *target.Object, ref depends.Ref) string {
	return cmp.Or(whyLeftOut(t, ref.ID), nearTarget(t, from, ref))
}

// whyLeftOut gives the help if the package has the object, but does not apply it.
func whyLeftOut(t *target.Sync, id known.ID) string {
	for _, o := range t.All {
		if !o.Is(id.GroupKind) || o.Name != id.Name || o.Namespace != "" && o.Namespace != id.Namespace {
			continue
		}
		switch {
		case o.Local:
			return "the object in " + o.Where() + " is local-config: apply it, or delete the reference"
		case configsync.SkipsForItsKind(t, o):
			return "the object in " + o.Where() + " is skipped, as the cluster does not know its kind: correct that first"
		case o.On != "" && !t.Sends(o):
			return "the object in " + o.Where() + " is not managed by Config Sync: manage it, or delete the reference"
		case o.On != t.Everywhere:
			return "the object in " + o.Where() + " goes to other clusters: select both objects for the same ones"
		}
	}
	for _, other := range t.Cluster.Find(id) {
		if other.By != t {
			return fmt.Sprintf("%s applies the object, in %s, and a reference cannot reach another sync: delete it, or move both objects into one", other.By.Declaration.Name, other.Where())
		}
	}
	return ""
}

// nearTarget gives the help if the package has what the reference probably means.
func nearTarget(t *target.Sync, from *target.Object, ref depends.Ref) string {
	var best target.PlacedObject
	bestScore := 0
	for _, c := range t.Placed {
		if score := likeness(ref.ID, c.ID()); score > bestScore && c.Object != from && t.Actuates(c) {
			best, bestScore = c, score
		}
	}
	if bestScore == 0 {
		return ""
	}
	meant := best.ID()
	if best.Scope == catalog.Namespaced && meant.Namespace == "" {
		meant.Namespace = cmp.Or(ref.Namespace, "NAMESPACE")
	}
	switch help := "did you mean " + depends.Spell(meant) + "? "; {
	case meant.GroupKind != ref.GroupKind && best.Availability != catalog.Served && isKnownKind(t, ref.GroupKind):
		return fmt.Sprintf("the reference is spelt rightly, but the object in %s has the kind %s, which is unknown: correct its apiVersion or kind", best.Where(), meant.GroupKind)
	case meant.GroupKind != ref.GroupKind && best.Availability != catalog.Served:
		return fmt.Sprintf("the object in %s has the kind %s, and the reference %s: correct the one that is misspelt", best.Where(), meant.GroupKind, ref.GroupKind)
	case meant.GroupKind != ref.GroupKind:
		return help + "A reference has the kind as its manifest spells it, and a group but no version"
	case ref.Namespace == "" && meant.Namespace != "":
		return help + "A reference to a namespaced object must name its namespace"
	case ref.Namespace != "" && best.Scope == catalog.ClusterScoped:
		return help + "A reference to a cluster-scoped object has no namespace"
	case !strings.Contains(meant.Name, ref.Name):
		return fmt.Sprintf("the object in %s is named %s: correct the one of the two names that is misspelt", best.Where(), meant.Name)
	default:
		return help + "Tools that set names and namespaces, such as kustomize, do not rewrite this annotation"
	}
}

func isKnownKind(t *target.Sync, kind schema.GroupKind) bool {
	_, builtin := release.Scope(kind)
	return builtin || t.Catalog.CRD(kind) != nil
}

// likeness is zero for objects that are not to be mistaken for each other, and higher the more they share.
func likeness(ref, id known.ID) (score int) {
	_, nearKind := nearest.To(ref.Kind, []string{id.Kind})
	if !strings.EqualFold(ref.Kind, id.Kind) && (!nearKind || ref.Name != id.Name) && !strings.EqualFold(ref.Kind, id.Kind+"s") || ref == id || ref.Name == "" {
		return 0
	}
	if ref.Name == id.Name {
		score = 6
	} else if strings.Contains(id.Name, ref.Name) {
		score = 4
	} else if _, near := nearest.To(ref.Name, []string{id.Name}); near {
		score = 2
	}
	if score > 0 && ref.Namespace == id.Namespace {
		score++
	}
	return score
}
