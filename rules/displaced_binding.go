package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "displaced-binding", Severity: diag.Warning,
	Doc: `A RoleBinding names one of Kubernetes' own Roles from another namespace, so it grants nothing.

A RoleBinding finds a Role only in its own namespace, and Kubernetes keeps a few
in kube-system. A kustomization's namespace, or a sync's targetNamespace, moves
the binding along with everything else. The server stores it, and the workload
is then denied. Keep the binding in kube-system.`,
	Example: example.Example{Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: RoleBinding
 metadata:
   name: adapter-auth-reader
-  namespace: shop
+  namespace: kube-system
 roleRef:
   apiGroup: rbac.authorization.k8s.io
   kind: Role
   name: extension-apiserver-authentication-reader
 subjects:
 - {kind: ServiceAccount, name: adapter, namespace: shop}`},
	Check: checkDisplacedBinding,
})

// systemRoles holds the namespaces of the Roles that the API server creates.
var systemRoles = map[string][]string{
	"extension-apiserver-authentication-reader":      {"kube-system"},
	"system::leader-locking-kube-controller-manager": {"kube-system"},
	"system::leader-locking-kube-scheduler":          {"kube-system"},
	"system:controller:bootstrap-signer":             {"kube-system", "kube-public"},
	"system:controller:cloud-provider":               {"kube-system"},
	"system:controller:token-cleaner":                {"kube-system"},
}

func checkDisplacedBinding(p *analysis.Pass) {
	for _, c := range p.Placed {
		if !c.Is(known.RoleBinding) || c.Namespace == "" || c.PlacementUnknown || !p.Sends(c.Object) {
			continue
		}
		ref := c.Tree().Get("roleRef")
		role := known.ID{GroupKind: known.Role, Namespace: c.Namespace, Name: ref.Get("name").Str()}
		namespaces := systemRoles[role.Name]
		if ref.Get("kind").Str() != known.Role.Kind || namespaces == nil ||
			slices.Contains(namespaces, c.Namespace) || p.Lookup(role).Presence == target.Present {
			continue
		}
		f := diag.Finding{
			Path:    diag.AtNamespace,
			Message: fmt.Sprintf("the RoleBinding %s goes to the namespace %s, but its Role %s is in kube-system, so it grants nothing", c.Name, c.Namespace, role.Name),
			Help:    "put the binding in kube-system",
		}
		if written := c.Doc.Written(); written != nil && written.Namespace != c.Namespace {
			f.Help = "keep the binding in kube-system: apply it from a kustomization that sets no namespace, or set the namespace with a NamespaceTransformer that has unsetOnly: true"
		}
		p.ReportPlaced(c, f)
	}
}
