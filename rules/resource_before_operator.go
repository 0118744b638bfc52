package rules

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "resource-before-operator", Severity: diag.Warning, Requires: analysis.ArgoCD,
	Doc: `An Application holds an operator's Subscription and a resource of that operator.

Argo CD looks up every kind before it applies anything. The operator's kinds come
only after the Subscription is applied, so the first sync never starts. knvet takes
a resource for the operator's if no sync applies its CRD, and a word of the
Subscription's package is in its group or kind.`,
	Example: example.Example{Args: "--applier argocd --unknown-kinds ignore", Diff: `
 apiVersion: operators.coreos.com/v1alpha1
 kind: Subscription
 metadata: {name: racks, namespace: shop}
 spec: {name: racks-operator, source: community, sourceNamespace: olm}
 ---
 apiVersion: racks.example.com/v1
 kind: Rack
 metadata:
   name: front
   namespace: shop
+  annotations:
+    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
+    argocd.argoproj.io/sync-wave: "1"`},
	Check: checkResourceBeforeOperator,
})

var olmSubscription = schema.GroupKind{Group: "operators.coreos.com", Kind: "Subscription"}

func checkResourceBeforeOperator(p *analysis.Pass) {
	if p.Declaration.SkipsMissingKinds {
		return
	}
	for _, subscription := range p.Placed {
		if !subscription.Is(olmSubscription) || p.LiveOf(subscription) != nil {
			continue
		}
		name := subscription.Tree().Get("spec", "name").Str()
		for object := range p.Applied() {
			if !isOfOperator(object, name) || !p.Applier.Order.LooksUpKind.Of(object.Object) {
				continue
			}
			if kind := object.GroupKind(); len(p.Cluster.Definers(kind)) > 0 || p.Live.HasKind(kind) {
				continue
			}
			p.Report(object, diag.Finding{
				Path: diag.AtKind, Group: name, Related: subscription.Related("the Subscription"),
				Message: "Argo CD looks up the kind " + object.Kind + " before it applies the Subscription of " + name +
					", so a first sync never starts",
				Help: "give this object a later " + known.ArgoSyncWave + " and " + known.ArgoSyncOptions +
					": SkipDryRunOnMissingResource=true, or move it to an Application of its own",
			})
		}
	}
}

// commonWords are in the names of many operators' packages, and of kinds that a cluster has without them.
var commonWords = []string{
	"operator", "operators", "openshift", "redhat", "community", "certified", "cluster", "kubernetes", "manager",
	"service", "platform", "config", "network", "monitoring", "security", "console", "storage", "image",
}

func isOfOperator(o *target.Object, packageName string) bool {
	const shortest = 4
	if release.IsBuiltinGroup(o.GVK.Group) || o.GVK.Group == olmSubscription.Group {
		return false
	}
	subject := strings.ToLower(o.Kind + "." + o.GVK.Group)
	return slices.ContainsFunc(strings.Split(packageName, "-"), func(word string) bool {
		return len(word) >= shortest && !slices.Contains(commonWords, word) && strings.Contains(subject, word)
	})
}
