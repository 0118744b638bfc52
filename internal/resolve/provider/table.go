package provider

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var (
	kind = schema.ParseGroupKind
	// anyCustomKind is the from of a rule for a field that many operators share.
	anyCustomKind = schema.GroupKind{}
	ownName       = []string{"metadata.name"}
)

func at(paths ...string) []string { return paths }

// rules is the table of what provides what. A new kind is a new row.
var rules = []rule{
	// Kubernetes and OpenShift
	{from: kind("StatefulSet.apps"), makes: known.Claim, products: claimsOfStatefulSet},
	{from: known.Service, makes: known.Secret, when: hasServingCertificate, products: servingCertificate},
	{from: kind("Project.project.openshift.io"), makes: known.Namespace, name: ownName},
	{from: kind("ProjectRequest.project.openshift.io"), makes: known.Namespace, name: ownName},
	{from: kind("SubnamespaceAnchor.hnc.x-k8s.io"), makes: known.Namespace, name: ownName},

	// Copies in other namespaces
	{from: known.Secret, makes: known.Secret, when: isCopied, name: ownName, namespace: Wildcard},
	{from: known.ConfigMap, makes: known.ConfigMap, when: isCopied, name: ownName, namespace: Wildcard},
	{from: kind("ClusterSecret.clustersecret.io"), makes: known.Secret, name: ownName, namespace: Wildcard},

	// Secret managers
	{from: kind("ExternalSecret.external-secrets.io"), makes: known.Secret, products: targetOfExternalSecret},
	{
		from: kind("ClusterExternalSecret.external-secrets.io"), makes: known.Secret, namespace: Wildcard,
		name: at("spec.externalSecretSpec.target.name", "spec.externalSecretName", "metadata.name"),
	},
	{
		from: kind("SealedSecret.bitnami.com"), makes: known.Secret, name: ownName,
		keys: keysOfSealedSecret, annotations: "spec.template.metadata.annotations",
	},
	{from: kind("SopsSecret.isindir.github.com"), makes: known.Secret, name: at("spec.secretTemplates.name")},
	{from: kind("OnePasswordItem.onepassword.com"), makes: known.Secret, name: ownName},
	{from: kind("VaultStaticSecret.secrets.hashicorp.com"), makes: known.Secret, name: at("spec.destination.name")},
	{from: kind("VaultDynamicSecret.secrets.hashicorp.com"), makes: known.Secret, name: at("spec.destination.name")},
	{from: kind("VaultPKISecret.secrets.hashicorp.com"), makes: known.Secret, name: at("spec.destination.name")},
	{from: kind("VaultSecret.ricoberger.de"), makes: known.Secret, name: ownName},
	{from: kind("AzureKeyVaultSecret.spv.no"), makes: known.Secret, name: at("spec.output.secret.name")},
	{from: kind("BitwardenSecret.k8s.bitwarden.com"), makes: known.Secret, name: at("spec.secretName")},
	{
		from: kind("DopplerSecret.secrets.doppler.com"), makes: known.Secret,
		name: at("spec.managedSecret.name"), namespace: "spec.managedSecret.namespace",
	},
	{
		from: kind("InfisicalSecret.secrets.infisical.com"), makes: known.Secret, namespace: Wildcard,
		name: at("spec.managedKubeSecretReferences.secretName", "spec.managedSecretReference.secretName"),
	},
	{
		from: kind("SecretProviderClass.secrets-store.csi.x-k8s.io"), makes: known.Secret,
		name: at("spec.secretObjects.secretName"),
	},

	// cert-manager
	{
		from: kind("Certificate.cert-manager.io"), makes: known.Secret, name: at("spec.secretName"),
		keys: keysOfCertificate, annotations: "spec.secretTemplate.annotations",
	},
	{from: known.Ingress, makes: known.Secret, when: asksForCertificate, name: at("spec.tls.secretName")},
	{
		from: known.Gateway, makes: known.Secret, when: asksForCertificate,
		name: at("spec.listeners.tls.certificateRefs.name"),
	},
	{from: kind("Bundle.trust.cert-manager.io"), makes: known.ConfigMap, name: ownName, namespace: Wildcard},
	{from: kind("Bundle.trust.cert-manager.io"), makes: known.Secret, name: ownName, namespace: Wildcard},

	// Policies that generate objects
	{from: kind("ClusterPolicy.kyverno.io"), products: generatedByKyverno},
	{from: kind("Policy.kyverno.io"), products: generatedByKyverno},
	{from: kind("GeneratingPolicy.policies.kyverno.io"), products: namedInExpressions},
	{from: kind("NamespacedGeneratingPolicy.policies.kyverno.io"), products: namedInExpressions},

	// Flux
	{from: kind("FluxInstance.fluxcd.controlplane.io"), products: syncOfFluxInstance},
	{from: kind("ResourceSet.fluxcd.controlplane.io"), products: resourcesOfSet},
	{
		from:  kind("ArtifactGenerator.source.extensions.fluxcd.io"),
		makes: kind("ExternalArtifact.source.toolkit.fluxcd.io"), name: at("spec.artifacts.name"),
	},
	{from: known.HelmRelease, makes: known.Namespace, when: createsNamespace, name: at("spec.targetNamespace")},

	// Argo CD
	{from: known.Secret, makes: Destination, when: isClusterSecret, products: destinationsOf},

	// Operators
	{
		from: kind("Cluster.postgresql.cnpg.io"), makes: known.Secret, name: ownName,
		suffixes:    []string{"-app", "-superuser", "-ca", "-server", "-replication"},
		annotations: "spec.inheritedMetadata.annotations",
	},
	{
		from: kind("Cluster.postgresql.cnpg.io"), makes: known.Service, name: ownName,
		suffixes: []string{"-rw", "-ro", "-r"},
	},
	{from: kind("KafkaUser.kafka.strimzi.io"), makes: known.Secret, name: ownName},
	{from: kind("ObjectBucketClaim.objectbucket.io"), makes: known.Secret, name: ownName},
	{from: kind("ObjectBucketClaim.objectbucket.io"), makes: known.ConfigMap, name: ownName},
	{from: kind("ServiceAccount.talos.dev"), makes: known.Secret, name: ownName},
	{from: kind("Service.serving.knative.dev"), makes: known.Service, name: ownName},
	{
		from: anyCustomKind, makes: known.Secret,
		name: at("spec.writeConnectionSecretToRef.name"), namespace: "spec.writeConnectionSecretToRef.namespace",
	},
	{from: anyCustomKind, makes: known.Secret, name: at("spec.writeOutputsToSecret.name")},
}

var rulesByKind = sync.OnceValue(func() map[schema.GroupKind][]rule {
	byKind := map[schema.GroupKind][]rule{}
	for _, r := range rules {
		byKind[r.from] = append(byKind[r.from], r)
	}
	return byKind
})

func claimsOfStatefulSet(root *tree.Node, namespace string) (claims []Product) {
	set := root.Get("metadata", "name").Str()
	for _, template := range firstSet(root, at("spec.volumeClaimTemplates.metadata.name")) {
		claims = append(claims, product(known.Claim, namespace, template+"-"+set+"-"+Wildcard))
	}
	return claims
}

func product(kind schema.GroupKind, namespace, name string) Product {
	return Product{ID: known.ID{GroupKind: kind, Namespace: Pattern(namespace), Name: Pattern(name)}}
}

var servingCertificateKeys = []string{
	"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name",
}

func hasServingCertificate(o *manifest.Object) bool {
	return slices.ContainsFunc(servingCertificateKeys, o.HasAnnotation)
}

func servingCertificate(root *tree.Node, namespace string) (secrets []Product) {
	for _, key := range servingCertificateKeys {
		if name := root.Get("metadata", "annotations", key).Str(); name != "" {
			secrets = append(secrets, product(known.Secret, namespace, name))
		}
	}
	return secrets
}

func asksForCertificate(o *manifest.Object) bool {
	keys := []string{"cert-manager.io/cluster-issuer", "cert-manager.io/issuer", "kubernetes.io/tls-acme"}
	return slices.ContainsFunc(keys, o.HasAnnotation)
}

func isCopied(o *manifest.Object) bool { return asksForCopies(o.Annotations) }

// asksForCopies knows the annotations of Reflector, kubernetes-replicator and Config Syncer.
func asksForCopies(annotations *tree.Node) bool {
	return slices.ContainsFunc([]string{
		"reflector.v1.k8s.emberstack.com/reflection-auto-enabled",
		"replicator.v1.mittwald.de/replicate-to",
		"replicator.v1.mittwald.de/replicate-to-matching",
		"kubed.appscode.com/sync",
	}, func(key string) bool { return annotations.Get(key) != nil })
}

func targetOfExternalSecret(root *tree.Node, namespace string) []Product {
	target := root.Get("spec", "target")
	policy := target.Get("creationPolicy").Str()
	if policy == "None" {
		return nil
	}
	name := cmp.Or(target.Get("name").Str(), root.Get("metadata", "name").Str())
	made := product(known.Secret, namespace, name)
	if other := target.Get("manifest"); other.IsSet() {
		made.GroupKind = kindOf(other)
	} else {
		made.Keys = keysOfExternalSecret(root.Get("spec"))
	}
	made.OnlyAddsKeys = policy == "Merge"
	if asksForCopies(target.Get("template", "metadata", "annotations")) {
		return withCopies([]Product{made})
	}
	// Without a template, the Secret gets the ExternalSecret's own annotations.
	if !target.Get("template").IsSet() && asksForCopies(root.Get("metadata", "annotations")) {
		return withCopies([]Product{made})
	}
	return []Product{made}
}

func kindOf(object *tree.Node) schema.GroupKind {
	return schema.FromAPIVersionAndKind(object.Get("apiVersion").Str(), object.Get("kind").Str()).GroupKind()
}

// generatedByKyverno reads the generate rules of a policy. One that names no namespace makes a cluster-scoped object.
func generatedByKyverno(root *tree.Node, namespace string) (products []Product) {
	for _, policyRule := range root.Get("spec", "rules").Items() {
		generate := policyRule.Get("generate")
		for _, made := range append(slices.Clone(generate.Get("foreach").Items()), derefOrZero(generate)) {
			into := cmp.Or(made.Get("namespace").Str(), namespace)
			if name := made.Get("name").Str(); name != "" {
				products = append(products, product(kindOf(&made), into, name))
			}
			// An entry is as v1/Secret or apps/v1/Deployment.
			for _, cloned := range made.Get("cloneList", "kinds").Items() {
				slash := strings.LastIndex(cloned.Text, "/")
				gvk := schema.FromAPIVersionAndKind(cloned.Text[:max(slash, 0)], cloned.Text[slash+1:])
				products = append(products, product(gvk.GroupKind(), into, Wildcard))
			}
		}
	}
	return products
}

var quotedName = regexp.MustCompile(`["']([a-z0-9][a-z0-9.-]*)["']`)

// namedInExpressions is for CEL that is not evaluated. Each literal may name a Secret or ConfigMap in any namespace.
func namedInExpressions(root *tree.Node, _ string) (products []Product) {
	for _, node := range root.Get("spec").All() {
		for _, literal := range quotedName.FindAllStringSubmatch(node.Str(), -1) {
			name := literal[1]
			products = append(products, product(known.Secret, Wildcard, name), product(known.ConfigMap, Wildcard, name))
		}
	}
	return products
}

func derefOrZero(node *tree.Node) tree.Node { return *cmp.Or(node, &tree.Node{}) }

func syncOfFluxInstance(root *tree.Node, namespace string) []Product {
	declared := root.Get("spec", "sync")
	if !declared.IsSet() {
		return nil
	}
	name := cmp.Or(declared.Get("name").Str(), namespace)
	source := schema.GroupKind{Group: known.FluxSourceGroup, Kind: declared.Get("kind").Str()}
	return []Product{product(source, namespace, name), product(known.FluxKustomization, namespace, name)}
}

func resourcesOfSet(root *tree.Node, _ string) (products []Product) {
	for _, resource := range root.Get("spec", "resources").Items() {
		metadata := resource.Get("metadata")
		made := product(kindOf(&resource), metadata.Get("namespace").Str(), metadata.Get("name").Str())
		products = append(products, made)
	}
	return products
}

func createsNamespace(release *manifest.Object) bool {
	spec := release.Tree().Get("spec")
	return spec.Get("install", "createNamespace").Bool() && !spec.Get("kubeConfig").IsSet()
}

// Destination stands for a cluster that Argo CD knows. Each has two names: its own, and the address of its server.
var Destination = schema.GroupKind{Group: known.Application.Group, Kind: "destination"}

func isClusterSecret(o *manifest.Object) bool {
	label, _ := o.Label("argocd.argoproj.io/secret-type")
	return label == "cluster"
}

func destinationsOf(secret *tree.Node, _ string) (destinations []Product) {
	for _, key := range []string{"name", "server"} {
		decoded, _ := base64.StdEncoding.DecodeString(secret.Get("data", key).Str())
		if name := cmp.Or(secret.Get("stringData", key).Str(), string(decoded)); name != "" {
			destinations = append(destinations, product(Destination, "", strings.TrimSuffix(name, "/")))
		}
	}
	return destinations
}
