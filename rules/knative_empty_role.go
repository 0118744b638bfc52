package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "knative-empty-role", Severity: diag.Warning,
	Doc: `The Knative operator would fail with ".rules accessor error" on a live ClusterRole.

The operator copies the rules of each live aggregated role, and cannot read the
null that the server returns when nothing is aggregated. That happens when a role
outlives its contributors, as after an uninstall. Delete the live role, and the
operator creates it again. rules: [] in a manifest does not help. This needs a
snapshot.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: operator.knative.dev/v1beta1
 kind: KnativeServing
 metadata:
   name: knative-serving
   namespace: knative-serving` + example.Snapshot + `
-- apiVersion: rbac.authorization.k8s.io/v1
-  kind: ClusterRole
-  metadata:
-    name: knative-serving-admin
-  aggregationRule:
-    clusterRoleSelectors:
-    - matchLabels: {serving.knative.dev/controller: "true"}
-  rules: null`},
	Check: checkKnativeEmptyRole,
})

func checkKnativeEmptyRole(p *analysis.Pass) {
	for _, role := range p.Live.OfKind(known.ClusterRole) {
		if root := role.Tree(); !root.Get("aggregationRule").IsSet() || len(root.Get("rules").Items()) > 0 {
			continue
		}
		for _, product := range []string{"Serving", "Eventing"} {
			installs := p.OfKind(schema.GroupKind{Group: known.KnativeOperatorGroup, Kind: "Knative" + product})
			if i := slices.IndexFunc(installs, p.Sends); i >= 0 && isKnativeRole(role, strings.ToLower(product)) {
				p.Report(installs[i], diag.Finding{
					Path: diag.AtKind,
					Message: fmt.Sprintf(`the live aggregated %s has no rules, so the Knative operator would fail with `+
						`".rules accessor error: <nil> is of the type <nil>, expected []interface{}"`, role),
					Help: fmt.Sprintf("run kubectl delete clusterrole %s, and the operator creates it again with its contributors; rules: [] does not help", role.Name),
				})
			}
		}
	}
}

// isKnativeRole goes by the product's labels or, without them, its names. The operator's own roles are not the product's.
func isKnativeRole(role *manifest.Object, product string) bool {
	if app, labelled := role.Label("app.kubernetes.io/name"); labelled {
		return app == "knative-"+product
	}
	eventingRoles := []string{"addressable-resolver", "channelable-manipulator", "crossnamespace-subscriber", "podspecable-binding", "source-observer"}
	_, released := role.Label(product + ".knative.dev/release")
	return released || product == "eventing" && slices.Contains(eventingRoles, role.Name) ||
		strings.HasPrefix(role.Name, "knative-"+product+"-") && !strings.Contains(role.Name, "operator")
}
