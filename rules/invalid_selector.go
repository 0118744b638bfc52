package rules

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-selector", Code: "KNV1014", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A ClusterSelector or NamespaceSelector is empty or invalid.

spec.selector is a Kubernetes label selector, with matchLabels or
matchExpressions, and must select by something. A NamespaceSelector's mode is
static or, outside a hierarchy, dynamic. Unused selectors count too.`,
	Example: example.Example{Diff: `
 apiVersion: configmanagement.gke.io/v1
 kind: ClusterSelector
 metadata:
   name: prod
 spec:
   selector:
-    env: prod
+    matchLabels: {env: prod}`},
	Check: checkInvalidSelector,
})

func checkInvalidSelector(p *analysis.Pass) {
	for _, selector := range configsync.SelectorsOf(p.Sync).All {
		if selector.Malformed != nil {
			continue
		}
		if selector.Matcher == nil {
			f := diag.Finding{
				Path: diag.At("spec", "selector"), Message: selector.String() + " has an empty selector",
				Help: "put labels under spec.selector.matchLabels, or use matchExpressions",
			}
			if _, err := metav1.LabelSelectorAsSelector(&selector.Spec.Selector); err != nil {
				f.Message, f.Help = selector.String()+" has an invalid selector: "+selectorProblem(err), validSelector
			}
			p.Report(selector.Object, f)
		}
		f := diag.Finding{Path: diag.At("spec", "mode")}
		switch mode := selector.Spec.Mode; {
		case !selector.Is(known.NamespaceSelector) || mode == "" || mode == "static" ||
			mode == "dynamic" && !configsync.IsHierarchy(p.Sync):
			continue
		case mode == "dynamic":
			f.Message, f.Help = "a hierarchy allows no dynamic NamespaceSelector", "use the mode static, or an unstructured source"
		default:
			f.Message, f.Help = fmt.Sprintf("%q is not a mode of a NamespaceSelector", mode), "use static or dynamic"
		}
		p.Report(selector.Object, f)
	}
}
