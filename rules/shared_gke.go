package rules

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What the rules on GKE share.

func gkeCluster(t *target.Sync) gke.Cluster {
	return gke.Cluster{
		ControlPlane: t.Version,
		Nodes:        *cmp.Or(t.Settings.NodeVersion, &t.Version),
		Features:     t.Settings.GKEFeatures,
	}
}

func gkeAdvisories(t *target.Sync) []gke.ApplicableAdvisory { return gkeCluster(t).Applicable() }

// refuses reports whether the API server already has a fault with the field or one within it.
func refuses(p *analysis.Pass, object *target.Object, path diag.Path) bool {
	return slices.ContainsFunc(p.Verdicts[object].Faults, func(f apiserver.Fault) bool { return f.Path.HasPrefix(path) })
}
