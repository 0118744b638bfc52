package reference

import (
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/provider"
)

// row is one entry of the table of what refers to what. Its field is a name, a map with a name
// and perhaps a namespace and a kind, or a list of those.
type row struct {
	// of lists the kinds that have the field, with spaces between them.
	of string
	// at lists the keys that lead to the field, with spaces between them. Lists on the way are passed through.
	at string
	to schema.GroupKind
	// typed is set if the field may give another kind than to.
	typed bool
	// namespace is that of the target if the field gives none. By default it is the referring object's.
	namespace string
	// part lists the keys from the field to a key, port or listener. defaultPart counts if that is not set.
	part, defaultPart string
	need              Need
	effect            string
	// unless, if set, selects the objects in which the field means nothing for this cluster.
	unless func(spec *tree.Node) bool
}

// noDefault is the namespace of a row whose reader takes a missing one to be empty.
const noDefault = "-"

var (
	kind = schema.ParseGroupKind

	deployment         = kind("Deployment.apps")
	issuer             = kind("Issuer.cert-manager.io")
	clusterIssuer      = kind("ClusterIssuer.cert-manager.io")
	secretStore        = kind("SecretStore.external-secrets.io")
	clusterSecretStore = kind("ClusterSecretStore.external-secrets.io")
	gitRepository      = kind("GitRepository." + known.FluxSourceGroup)
	ingressClass       = kind("IngressClass.networking.k8s.io")
)

const (
	kustomizations = "Kustomization.kustomize.toolkit.fluxcd.io"
	helmReleases   = "HelmRelease.helm.toolkit.fluxcd.io"
	applications   = "Application.argoproj.io"
	ingresses      = "Ingress.networking.k8s.io"
	bindings       = "RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io"
	webhooks       = "ValidatingWebhookConfiguration.admissionregistration.k8s.io " +
		"MutatingWebhookConfiguration.admissionregistration.k8s.io"
	routes = "HTTPRoute.gateway.networking.k8s.io GRPCRoute.gateway.networking.k8s.io " +
		"TLSRoute.gateway.networking.k8s.io TCPRoute.gateway.networking.k8s.io UDPRoute.gateway.networking.k8s.io"
	traefikRoutes = "IngressRoute.traefik.io IngressRoute.traefik.containo.us"
	certified     = ingresses + " Gateway.gateway.networking.k8s.io"
)

// Effects that several rows share.
const (
	noPod        = "no Pod would be created"
	noStart      = "the Pod would not start"
	noSync       = "Flux would apply nothing of this Kustomization"
	noRelease    = "Flux would not install or upgrade this release"
	noApp        = "Argo CD would not sync this Application"
	noBackend    = "requests would find no backend"
	noTraffic    = "the route would get no traffic from it"
	noPull       = "images would be pulled without it"
	noScaling    = "nothing would be scaled"
	noCert       = "no certificate would be issued"
	noTLS        = "that certificate would not be served"
	noVolume     = "the claim would stay pending"
	doesNotWork  = "what needs it would not work"
	grantsNobody = "the binding would grant nothing"
)

// rows is the table of what refers to what, beside Pods and the shapes. A new kind is a new row.
var rows = []row{
	// Kubernetes
	{
		of: ingresses, at: "spec rules http paths backend service",
		to: known.Service, part: "port", effect: noBackend, unless: hasActionBackends,
	},
	{of: ingresses, at: "spec defaultBackend service", to: known.Service, part: "port", effect: noBackend},
	{of: ingresses, at: "spec tls secretName", to: known.Secret, effect: noTLS},
	{of: ingresses, at: "spec ingressClassName", to: ingressClass, effect: "no controller would serve it"},
	{of: bindings, at: "roleRef", to: known.Role, typed: true, effect: grantsNobody},
	{of: bindings, at: "subjects", to: known.ServiceAccount, need: toBeBound, effect: "it would get no rights"},
	{
		of: "HorizontalPodAutoscaler.autoscaling ScaledObject.keda.sh", at: "spec scaleTargetRef",
		to: deployment, typed: true, effect: noScaling,
	},
	{
		of: "VerticalPodAutoscaler.autoscaling.k8s.io", at: "spec targetRef",
		to: deployment, typed: true, effect: noScaling,
	},
	{of: "PersistentVolumeClaim", at: "spec storageClassName", to: known.StorageClass, effect: noVolume},
	{of: "PersistentVolumeClaim", at: "spec volumeName", to: kind("PersistentVolume"), effect: noVolume},
	{
		of: "StatefulSet.apps", at: "spec volumeClaimTemplates spec storageClassName",
		to: known.StorageClass, effect: noVolume,
	},
	{of: "ServiceAccount", at: "imagePullSecrets", to: known.Secret, effect: noPull},
	{
		of: "Secret", at: "metadata annotations kubernetes.io/service-account.name",
		to: known.ServiceAccount, effect: "Kubernetes would delete this Secret",
	},
	{
		of: webhooks, at: "webhooks clientConfig service",
		to: known.Service, part: "port", defaultPart: "443", effect: "calls to the webhook would fail",
	},
	{
		of: "APIService.apiregistration.k8s.io", at: "spec service",
		to: known.Service, part: "port", defaultPart: "443", effect: "the API would be unavailable",
	},
	{
		of: "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io", at: "spec policyName",
		to: kind("ValidatingAdmissionPolicy.admissionregistration.k8s.io"), effect: "nothing would be enforced",
	},
	{
		of: "MutatingAdmissionPolicyBinding.admissionregistration.k8s.io", at: "spec policyName",
		to: kind("MutatingAdmissionPolicy.admissionregistration.k8s.io"), effect: "nothing would be mutated",
	},

	// Flux
	{of: kustomizations, at: "spec sourceRef", to: gitRepository, typed: true, need: ToSync, effect: noSync},
	{
		of: kustomizations, at: "spec postBuild substituteFrom",
		to: known.ConfigMap, typed: true, need: ToSync, effect: noSync,
	},
	{
		of: kustomizations, at: "spec healthChecks", to: deployment, typed: true, namespace: noDefault,
		need: ToSync, effect: "this Kustomization would never become ready", unless: ignoresHealthChecks,
	},
	{of: helmReleases, at: "spec chartRef", to: gitRepository, typed: true, need: ToSync, effect: noRelease},
	{
		of: helmReleases, at: "spec chart spec sourceRef",
		to: gitRepository, typed: true, need: ToSync, effect: noRelease,
	},
	{
		of: helmReleases, at: "spec valuesFrom", to: known.ConfigMap, typed: true,
		part: "valuesKey", defaultPart: "values.yaml", need: ToSync, effect: noRelease,
	},
	{of: helmReleases, at: "spec targetNamespace", to: known.Namespace, effect: noRelease, unless: isForOtherCluster},
	{
		of: "HelmChart.source.toolkit.fluxcd.io ImageUpdateAutomation.image.toolkit.fluxcd.io", at: "spec sourceRef",
		to: gitRepository, typed: true, need: ToSync, effect: "Flux would not reconcile it",
	},
	{
		of: "ImagePolicy.image.toolkit.fluxcd.io", at: "spec imageRepositoryRef",
		to: kind("ImageRepository.image.toolkit.fluxcd.io"), need: ToSync, effect: "Flux would select no image",
	},
	{
		of: "Alert.notification.toolkit.fluxcd.io", at: "spec providerRef",
		to: kind("Provider.notification.toolkit.fluxcd.io"), need: ToSync, effect: "Flux would send no alert",
	},

	// Argo CD
	{of: applications, at: "spec project", to: known.AppProject, namespace: provider.Wildcard, effect: noApp},
	{
		of: "ApplicationSet.argoproj.io", at: "spec template spec project",
		to: known.AppProject, namespace: provider.Wildcard, effect: "Argo CD would generate no Application",
	},
	{of: applications, at: "spec destination name", to: provider.Destination, effect: noApp},
	{of: applications, at: "spec destination server", to: provider.Destination, effect: noApp},

	// Gateways and routes
	{
		of: routes, at: "spec parentRefs", to: known.Gateway, typed: true,
		part: "sectionName", effect: noTraffic,
	},
	{of: routes, at: "spec rules backendRefs", to: known.Service, typed: true, part: "port", effect: noBackend},
	{
		of: "Gateway.gateway.networking.k8s.io", at: "spec listeners tls certificateRefs",
		to: known.Secret, typed: true, effect: noTLS,
	},
	{
		of: "Gateway.gateway.networking.k8s.io", at: "spec gatewayClassName",
		to: kind("GatewayClass.gateway.networking.k8s.io"), effect: "no controller would serve it",
	},
	{of: traefikRoutes, at: "spec routes services", to: known.Service, part: "port", effect: noBackend},
	{
		of: "IngressRoute.traefik.io", at: "spec routes middlewares",
		to: kind("Middleware.traefik.io"), effect: "Traefik would drop the route",
	},
	{of: "Route.route.openshift.io", at: "spec to", to: known.Service, effect: noBackend},

	// Operators
	{of: certified, at: "metadata annotations cert-manager.io/issuer", to: issuer, effect: noCert},
	{of: certified, at: "metadata annotations cert-manager.io/cluster-issuer", to: clusterIssuer, effect: noCert},
	{
		of: "PushSecret.external-secrets.io", at: "spec secretStoreRefs",
		to: secretStore, typed: true, effect: "the Secret would not be pushed",
	},
	{
		of: "ScaledObject.keda.sh ScaledJob.keda.sh", at: "spec triggers authenticationRef",
		to: kind("TriggerAuthentication.keda.sh"), typed: true, effect: noScaling,
	},
	{
		of: "ScheduledBackup.postgresql.cnpg.io Pooler.postgresql.cnpg.io Database.postgresql.cnpg.io",
		at: "spec cluster", to: kind("Cluster.postgresql.cnpg.io"), effect: doesNotWork,
	},
	{
		of: "ReplicationSource.volsync.backube", at: "spec sourcePVC",
		to: known.Claim, effect: "nothing would be backed up",
	},
	{
		of: "ReplicationSource.volsync.backube ReplicationDestination.volsync.backube", at: "spec restic repository",
		to: known.Secret, effect: doesNotWork,
	},
	{
		of: "L2Advertisement.metallb.io BGPAdvertisement.metallb.io", at: "spec ipAddressPools",
		to: kind("IPAddressPool.metallb.io"), effect: "its addresses would not be announced",
	},

	// OpenShift, which reads Secrets from namespaces of its own
	{of: bindings, at: "subjects", to: kind("Group.user.openshift.io"), effect: "its users would get no rights"},
	{
		of: "IngressController.operator.openshift.io", at: "spec defaultCertificate",
		to: known.Secret, namespace: "openshift-ingress", effect: noTLS,
	},
	{
		of: "APIServer.config.openshift.io", at: "spec servingCerts namedCertificates servingCertificate",
		to: known.Secret, namespace: "openshift-config", effect: noTLS,
	},
	{
		of: "Ingress.config.openshift.io", at: "spec componentRoutes servingCertKeyPairSecret",
		to: known.Secret, namespace: "openshift-config", effect: noTLS,
	},
	{
		of: "OAuth.config.openshift.io", at: "spec identityProviders openID clientSecret",
		to: known.Secret, namespace: "openshift-config", defaultPart: "clientSecret", effect: doesNotWork,
	},
	{
		of: "OAuth.config.openshift.io", at: "spec identityProviders github clientSecret",
		to: known.Secret, namespace: "openshift-config", defaultPart: "clientSecret", effect: doesNotWork,
	},
}

// podRows are the references of a Pod's spec, by the last key on the way to each.
var podRows = map[string]row{
	"serviceAccountName":    {to: known.ServiceAccount, need: ToAdmit, effect: noPod},
	"priorityClassName":     {to: known.PriorityClass, need: ToAdmit, effect: noPod},
	"runtimeClassName":      {to: known.RuntimeClass, need: ToAdmit, effect: noPod},
	"secretKeyRef":          {to: known.Secret, part: "key", need: ToStart, effect: noStart},
	"configMapKeyRef":       {to: known.ConfigMap, part: "key", need: ToStart, effect: noStart},
	"secretRef":             {to: known.Secret, need: ToStart, effect: noStart},
	"configMapRef":          {to: known.ConfigMap, need: ToStart, effect: noStart},
	"secret":                {to: known.Secret, part: "items key", need: ToStart, effect: noStart},
	"configMap":             {to: known.ConfigMap, part: "items key", need: ToStart, effect: noStart},
	"nodePublishSecretRef":  {to: known.Secret, need: ToStart, effect: noStart},
	"persistentVolumeClaim": {to: known.Claim, need: ToStart, effect: noStart},
	"imagePullSecrets":      {to: known.Secret, effect: noPull},
}

func podRow(field, holder *tree.Node) (row, bool) {
	key := field.Key
	if key == "serviceAccount" && holder.Get("serviceAccountName").Str() == "" {
		key = "serviceAccountName"
	}
	r, found := podRows[key]
	// A label of a selector may have any of these names.
	return r, found && holder.Key != "matchLabels" && holder.Key != "nodeSelector" && holder.Key != "volumeAttributes"
}

var rowsByKind = sync.OnceValue(func() map[schema.GroupKind][]row {
	byKind := map[schema.GroupKind][]row{}
	for _, r := range rows {
		for name := range strings.FieldsSeq(r.of) {
			byKind[kind(name)] = append(byKind[kind(name)], r)
		}
	}
	return byKind
})

// siblings are the groups of kinds that people take for each other.
var siblings = [][]schema.GroupKind{
	{known.Secret, known.ConfigMap},
	{known.Role, known.ClusterRole},
	{issuer, clusterIssuer},
	{secretStore, clusterSecretStore},
	{deployment, kind("StatefulSet.apps"), kind("DaemonSet.apps"), kind("Rollout.argoproj.io")},
	{gitRepository, kind("OCIRepository." + known.FluxSourceGroup), kind("HelmRepository." + known.FluxSourceGroup)},
	{kind("TriggerAuthentication.keda.sh"), kind("ClusterTriggerAuthentication.keda.sh")},
}

// namespacedGroups have no cluster-scoped kind, which is known without their CRDs.
var namespacedGroups = []string{
	known.FluxKustomizeGroup, known.FluxSourceGroup, known.HelmRelease.Group, "ceph.rook.io", "monitoring.coreos.com",
}

func isForOtherCluster(spec *tree.Node) bool { return spec.Get("kubeConfig").IsSet() }

func ignoresHealthChecks(spec *tree.Node) bool {
	return isForOtherCluster(spec) || spec.Get("wait").Bool()
}

// hasActionBackends reports whether an Ingress of AWS's controller has backends that stand for annotations.
func hasActionBackends(spec *tree.Node) bool {
	for _, port := range fieldsAt(rootOf(spec), "rules http paths backend service port name") {
		if port.Str() == "use-annotation" {
			return true
		}
	}
	return false
}
