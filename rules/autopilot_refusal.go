package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "autopilot-refusal", Severity: diag.Warning,
	Requires: &analysis.Requirement{Note: ", on GKE Autopilot", Holds: func(t *target.Sync) bool {
		return slices.Contains(t.Settings.GKEFeatures, "autopilot")
	}},
	Doc: `GKE Autopilot would refuse the object.

Its webhook answers "GKE Warden rejected the request" to privileged containers,
the node's namespaces, ports and files, most added capabilities, workloads in
kube-system, externalIPs, and webhooks on nodes or volumes. An allowlist can lift
some of that, so this is a warning. Change the object as the finding says.`,
	Example: example.Example{Args: "--gke-features autopilot", Diff: example.Deployment + `
         securityContext:
           capabilities:
-            add: [SYS_ADMIN]
+            add: [SYS_PTRACE]`},
	Check: func(p *analysis.Pass) {
		for _, c := range p.Placed {
			if !p.Sends(c.Object) || p.NeverUpdates(c) {
				continue
			}
			for _, refusal := range gke.AutopilotRefusals(gke.Object{Object: c.Object.Object, Namespace: c.Namespace}, p.Version.Minor) {
				p.ReportPlaced(c, diag.Finding{
					Path: refusal.Path, Message: "Autopilot refuses " + refusal.What,
					Help: refusal.Help + "; if an allowlist on the cluster covers this object, suppress the finding",
				})
			}
		}
	},
})
