package rules

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "malformed-directive", Code: "KNV1006", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A Repo, HierarchyConfig, Cluster or selector has a field of the wrong type.

Config Sync decodes these objects itself, and stops at one that does not fit.`,
	Example: example.Example{Diff: `
 apiVersion: configmanagement.gke.io/v1
 kind: NamespaceSelector
 metadata:
   name: prod
 spec:
-  selector: env=prod
+  selector:
+    matchLabels: {env: prod}`},
	Check: checkMalformedDirective,
})

type clusterSpec struct {
	Endpoints struct {
		Servers []struct {
			ClientCIDR    string `json:"clientCIDR"`
			ServerAddress string `json:"serverAddress"`
		} `json:"serverEndpoints"`
		CABundle []byte `json:"caBundle"`
	} `json:"kubernetesApiEndpoints"`
	AuthInfo struct {
		User       *corev1.ObjectReference `json:"user"`
		Controller *corev1.ObjectReference `json:"controller"`
	} `json:"authInfo"`
}

func checkMalformedDirective(p *analysis.Pass) {
	reportUndecodable[repoSpec](p, p.OfKind(known.Repo)...)
	reportUndecodable[configsync.HierarchySpec](p, p.OfKind(known.HierarchyConfig)...)
	reportUndecodable[clusterSpec](p, p.OfKind(known.Cluster)...)
	for _, selector := range configsync.SelectorsOf(p.Sync).All {
		if selector.Malformed != nil {
			p.Report(selector.Object, undecodable(selector.Object, selector.Malformed))
		}
	}
}

// reportUndecodable reports the objects whose spec does not decode into a Spec.
func reportUndecodable[Spec any](p *analysis.Pass, objects ...*target.Object) {
	for _, object := range objects {
		if _, err := specOf[Spec](object); err != nil {
			p.Report(object, undecodable(object, err))
		}
	}
}
