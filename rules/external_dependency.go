package rules

import (
	"cmp"
	"fmt"
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/hint"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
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
		k := key{need.PlacedObject.Object, need.Ref}
		if missingOn[k] == "" {
			order = append(order, k)
		}
		missingOn[k] = missingOn[k].Or(need.On)
	}
	for i, k := range order {
		if p.MayHaveMissed(k.ref.Kind, k.ref.Name) {
			continue
		}
		f := diag.Finding{
			Path: diag.AtAnnotations.Key(k.ref.Annotation), On: missingOn[k], Absence: true,
			Message: fmt.Sprintf("%s names %s, an external dependency: no such object is applied with this one", path.Base(k.ref.Annotation), depends.Spell(k.ref.ID)),
			Help:    "add the object to the package, or delete the reference; that it exists on the cluster is not enough",
		}
		if i < mostSearched {
			f.Help = cmp.Or(hint.Dependency(p.Sync, k.object, k.ref), f.Help)
		}
		if p.Published {
			f.Doubts = f.Doubts.With(diag.PublishedPackage, "")
			if p.Declaration.Searched {
				f.Group = depends.Spell(k.ref.ID)
			}
		}
		p.Report(k.object, f)
	}
}
