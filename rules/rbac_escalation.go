package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/rbac"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "rbac-escalation", Code: "KNV2009", Severity: diag.Error, Requires: analysis.ConfigSync, Blocks: diag.BlocksObject,
	Preempts: true,
	Doc: `A role or binding grants rights that the sync's reconciler does not hold.

The server answers that it "is attempting to grant RBAC permissions not currently held".
Grant less, move the object to a RootSync's source, or give the reconciler those
rights or the verb escalate or bind on that role. It is an error with a
ClusterSnapshot that read the reconciler's bindings, and a warning from the
bindings in the cluster's other syncs or in local config alone.`,
	Example: example.Example{Args: "--applier config-sync --namespace shop", Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: RoleBinding
 metadata:
   name: developers
 roleRef:
   kind: ClusterRole
-  name: cluster-admin
+  name: edit
 subjects:
 - {kind: Group, name: developers@example.com}
== reconciler.yaml
 apiVersion: rbac.authorization.k8s.io/v1
 kind: RoleBinding
 metadata:
   name: sync
   annotations:
     config.kubernetes.io/local-config: "true"
 roleRef: {kind: ClusterRole, name: admin}
 subjects:
 - {kind: ServiceAccount, name: ns-reconciler-shop, namespace: config-management-system}`},
	Check: checkRBACEscalation,
})

func checkRBACEscalation(p *analysis.Pass) {
	rights, reconciler := rbac.Of(p.Sync), known.Reconciler(configsync.SyncID(p.Sync))
	for c := range writtenByReconciler(p, rights) {
		if c.GVK.Group != known.RBACGroup || p.NeverUpdates(c) || len(rights.LackedVerbs(c)) > 0 {
			continue
		}
		e := rights.Escalation(c)
		if e == nil {
			continue
		}
		f := diag.Finding{Path: e.Path}
		switch e.Cause {
		case rbac.NotHeld:
			verb := "bind"
			if e.Role == c.ID() {
				verb = "escalate"
			}
			f.Message = fmt.Sprintf("%s grants rights that %s, the reconciler of %s, does not hold: %s", e.Role, reconciler,
				configsync.SyncID(p.Sync), listRights(e.Lacked))
			f.Help = fmt.Sprintf("grant less, or move the object to a RootSync's source; or give the reconciler those rights, or the verb %s on this role", verb)
		case rbac.Aggregates:
			f.Message = fmt.Sprintf("only a cluster-admin may write an aggregationRule, and %s is none", reconciler)
			f.Help = "move the role to a sync that is cluster-admin, or give the reconciler the verb escalate on it"
		case rbac.MissingRole:
			f.Message = fmt.Sprintf("%s is neither applied nor on the cluster, so %s may not bind it", e.Role, reconciler)
			f.Help = "add the role, or correct its name"
		case rbac.UnreadRole:
			p.MarkUnchecked(c.Object, "the role that it binds is not available")
			f.Doubts, f.Group = f.Doubts.With(diag.Undecided, ""), e.Role.String()
			f.Message = fmt.Sprintf("%s was not found, so knvet cannot check that %s may bind it", e.Role, reconciler)
			f.Help = "add the role as local config, or record a snapshot with knvet snapshot"
		case rbac.TooWide:
			p.MarkUnchecked(c.Object, "its role grants more rights than knvet compares")
			f.Doubts = f.Doubts.With(diag.Undecided, "")
			f.Message = fmt.Sprintf("%s grants more than the limit of %d rights, "+
				"so knvet cannot check that %s holds them", e.Role, rbac.MaxRights, reconciler)
			f.Help = "split the role"
		}
		if f.Severity == "" {
			f = gradedByEvidence(p, rights.Evidence(c.Namespace), f)
		}
		p.ReportPlaced(c, f)
	}
}

// listRights names the first few resources, each with its verbs.
func listRights(rights []rbacv1.PolicyRule) string {
	verbs := map[string][]string{}
	for _, right := range rights {
		subject := strings.Join(right.NonResourceURLs, "")
		if len(right.Resources) > 0 {
			subject = schema.GroupResource{Group: right.APIGroups[0], Resource: right.Resources[0]}.String()
		}
		verbs[subject] = append(verbs[subject], right.Verbs...)
	}
	var parts []string
	subjects := slices.Sorted(maps.Keys(verbs))
	for _, subject := range subjects[:min(len(subjects), analysis.MaxListed)] {
		slices.Sort(verbs[subject])
		parts = append(parts, strings.Join(slices.Compact(verbs[subject]), ", ")+" on "+subject)
	}
	if rest := len(subjects) - len(parts); rest > 0 {
		parts = append(parts, fmt.Sprintf("and others on %d more", rest))
	}
	return strings.Join(parts, "; ")
}
