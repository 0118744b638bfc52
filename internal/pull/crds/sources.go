package crds

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// repository is a place to look in.
type repository struct {
	settings.CRDSource
	// groups are patterns of the API groups that it defines. With none, it may define any.
	groups []string
	// kinds narrows them, unless it is nil.
	kinds []string
	// released is set if its newest release is to be taken, and not its default branch.
	released bool
	// schemasOnly is set if it is a schema catalogue, so that no other file is worth fetching.
	schemasOnly bool
	// configured is set if the user named it.
	configured bool
}

func (s repository) mayDefine(gvk schema.GroupVersionKind) bool {
	if s.kinds != nil && !slices.Contains(s.kinds, gvk.Kind) {
		return false
	}
	return s.groups == nil || slices.ContainsFunc(s.groups, func(pattern string) bool {
		matches, _ := path.Match(pattern, gvk.Group)
		return matches
	})
}

func maker(name, dir string, groups ...string) repository {
	return repository{
		CRDSource: settings.CRDSource{URL: "https://github.com/" + name, Paths: []string{dir}},
		groups:    groups, released: true,
	}
}

// makers are the repositories of the projects that own the common groups. The first that defines a kind wins.
func makers() []repository {
	const kubebuilder = "config/crd/bases"
	connector := maker("GoogleCloudPlatform/k8s-config-connector", "config/crds/resources", "*.cnrm.cloud.google.com")
	connector.Paths = append(connector.Paths, "operator/"+kubebuilder)
	// OpenShift has a branch for each release, and no tags.
	openShift := maker("openshift/api", "*/v*/zz_generated.crd-manifests", "*.openshift.io")
	openShift.released = false
	templates := maker("open-policy-agent/gatekeeper-library", "library/**/template.yaml", known.ConstraintGroup)
	templates.released = false
	return []repository{
		maker("fluxcd/kustomize-controller", kubebuilder, "kustomize.toolkit.fluxcd.io"),
		maker("fluxcd/source-controller", kubebuilder, "source.toolkit.fluxcd.io"),
		maker("fluxcd/helm-controller", kubebuilder, "helm.toolkit.fluxcd.io"),
		maker("fluxcd/notification-controller", kubebuilder, "notification.toolkit.fluxcd.io"),
		maker("fluxcd/image-reflector-controller", kubebuilder, "image.toolkit.fluxcd.io"),
		maker("fluxcd/image-automation-controller", kubebuilder, "image.toolkit.fluxcd.io"),
		maker("fluxcd/source-watcher", kubebuilder, "source.extensions.fluxcd.io"),
		maker("controlplaneio-fluxcd/flux-operator", kubebuilder, "fluxcd.controlplane.io"),
		maker("argoproj/argo-cd", "manifests/crds", "argoproj.io").only("Application", "ApplicationSet", "AppProject"),
		maker("argoproj/argo-rollouts", "manifests/crds", "argoproj.io").
			only("Rollout", "Experiment", "AnalysisRun", "AnalysisTemplate", "ClusterAnalysisTemplate"),
		maker("cert-manager/cert-manager", "deploy/crds", "cert-manager.io", "acme.cert-manager.io"),
		maker("prometheus-operator/prometheus-operator", "example/prometheus-operator-crd-full", "monitoring.coreos.com"),
		// The experimental channel has every field of the standard one.
		maker("kubernetes-sigs/gateway-api", "config/crd/experimental", "gateway.networking.k8s.io", "gateway.networking.x-k8s.io"),
		maker("envoyproxy/gateway", "charts/gateway-helm/**/generated", "gateway.envoyproxy.io"),
		maker("external-secrets/external-secrets", "config/crds/bases", "external-secrets.io", "generators.external-secrets.io"),
		maker("bitnami-labs/sealed-secrets", "helm/sealed-secrets/crds", "bitnami.com"),
		maker("istio/api", "kubernetes", "networking.istio.io", "security.istio.io", "telemetry.istio.io", "extensions.istio.io"),
		maker("knative/serving", "config/core/300-resources", "serving.knative.dev"),
		maker("knative/eventing", "config/core/resources",
			"eventing.knative.dev", "flows.knative.dev", "messaging.knative.dev", "sinks.knative.dev", "sources.knative.dev"),
		maker("knative/operator", kubebuilder, "operator.knative.dev"),
		// The CRD of ScaledJob is patched for each release, so the catalogue's is the truer one.
		maker("kedacore/keda", kubebuilder, "keda.sh").only("ScaledObject", "TriggerAuthentication", "ClusterTriggerAuthentication"),
		maker("kubernetes-csi/external-snapshotter", "client/config/crd", "snapshot.storage.k8s.io", "groupsnapshot.storage.k8s.io"),
		maker("cloudnative-pg/cloudnative-pg", kubebuilder, "postgresql.cnpg.io"),
		maker("grafana/grafana-operator", kubebuilder, "grafana.integreatly.org"),
		maker("metallb/metallb", kubebuilder, "metallb.io"),
		maker("open-policy-agent/gatekeeper", "charts/gatekeeper/crds",
			"templates.gatekeeper.sh", "config.gatekeeper.sh", "mutations.gatekeeper.sh", "expansion.gatekeeper.sh", "externaldata.gatekeeper.sh", "syncset.gatekeeper.sh"),
		maker("kyverno/kyverno", "config/crds", "kyverno.io", "policies.kyverno.io"),
		maker("rook/rook", "deploy/examples/crds.yaml", "ceph.rook.io", "objectbucket.io"),
		connector,
		openShift,
		templates,
	}
}

// only narrows a source to some kinds of a group that several projects share.
func (s repository) only(kinds ...string) repository {
	s.kinds = kinds
	return s
}

func publicCatalogue() repository {
	return repository{CRDSource: settings.CRDSource{URL: "https://github.com/datreeio/CRDs-catalog"}, schemasOnly: true}
}
