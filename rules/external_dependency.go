package rules

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "external-dependency", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksSync,
	Doc: `An object depends on one that is not applied with it.

The targets of depends-on and the sources of apply-time-mutation must be in the
same apply; that they exist on the cluster is not enough. kustomize's namespace
and namePrefix do not rewrite these annotations, so an overlay must patch them.
In a kpt package without an inventory, which may be a part of a larger one, this
is a warning.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
   annotations:
-    config.kubernetes.io/depends-on: /namespaces/shop/Secret/db
+    config.kubernetes.io/depends-on: /namespaces/shop/Secret/prod-db
 ---
 apiVersion: v1
 kind: Secret
 metadata:
   name: prod-db
   namespace: shop`},
	Check: checkExternalDependency,
})

// mostSearched bounds the searches for a near match, each of which reads the whole package.
const mostSearched = 200

func checkExternalDependency(p *analysis.Pass) {
	type key struct {
		object *target.Object
		ref    depends.Ref
	}
	var order []key
	missingOn := map[key]clusterset.Set{}
	for _, need := range p.Plan().Outside {
		k := key{need.Copy.Object, need.Ref}
		if missingOn[k] == "" {
			order = append(order, k)
		}
		missingOn[k] = missingOn[k].Or(need.On)
	}
	for i, k := range order {
		if p.MayHaveMissed(k.ref.Kind, k.ref.Name) {
			continue
		}
		f := diag.Diagnostic{
			Path: diag.AtAnnotations.Key(k.ref.Annotation), On: missingOn[k], Absence: true,
			Message: fmt.Sprintf("%s names %s, an external dependency: no such object is applied with this one", path.Base(k.ref.Annotation), depends.Spell(k.ref.ID)),
			Help:    "add the object to the package, or delete the reference; that it exists on the cluster is not enough",
		}
		if i < mostSearched {
			f.Help = cmp.Or(whyLeftOut(p, k.ref.ID), nearTarget(p, k.object, k.ref), f.Help)
		}
		if p.Published {
			f.Severity, f.Help = diag.Warning, f.Help+"; this is no fault if the package is applied as part of one that has the object"
			if p.Declaration.Searched {
				f.Group = depends.Spell(k.ref.ID)
			}
		}
		p.Report(k.object, f)
	}
}

// whyLeftOut gives the cure if the package has the object, but does not apply it.
func whyLeftOut(p *analysis.Pass, id known.ID) string {
	for _, o := range p.All {
		if !o.Is(id.GroupKind) || o.Name != id.Name || o.Namespace != "" && o.Namespace != id.Namespace {
			continue
		}
		switch {
		case o.Local:
			return "the object in " + o.Where() + " is local-config: apply it, or delete the reference"
		case p.SkipsForItsKind(o):
			return "the object in " + o.Where() + " is skipped, as the cluster does not know its kind: mend that first"
		case o.On != "" && !p.Sends(o):
			return "the object in " + o.Where() + " is not managed by Config Sync: manage it, or delete the reference"
		case o.On != p.Everywhere:
			return "the object in " + o.Where() + " goes to other clusters: select both objects for the same ones"
		}
	}
	for _, other := range p.Cluster.Find(id) {
		if other.By != p.Target {
			return fmt.Sprintf("%s applies the object, in %s, and a reference cannot reach another sync: delete it, or move both objects into one", other.By.Declaration.Name, other.Where())
		}
	}
	return ""
}

// nearTarget gives the cure if the package has what the reference probably means.
func nearTarget(p *analysis.Pass, from *target.Object, ref depends.Ref) string {
	var best target.Copy
	bestScore := 0
	for _, c := range p.Copies {
		if score := likeness(ref.ID, c.ID()); score > bestScore && c.Object != from && p.Actuates(c) {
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
	case meant.GroupKind != ref.GroupKind && best.Availability != catalog.Served && isKnownKind(p, ref.GroupKind):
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

func isKnownKind(p *analysis.Pass, kind schema.GroupKind) bool {
	_, builtin := release.Scope(kind)
	return builtin || p.Catalog.CRD(kind) != nil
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
