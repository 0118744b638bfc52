// Package labelkey knows the keys of the labels, annotations and taints that Kubernetes and common add-ons use.
package labelkey

import (
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/support/nearest"
)

// wellKnown lists names by their prefix.
var wellKnown = map[string][]string{
	"kubernetes.io": {
		"hostname", "os", "arch", "metadata.name", "description", "change-cause", "ingress.class", "tls-acme",
		"service-name", "service-account.name", "service-account.uid", "cluster-service",
	},
	"app.kubernetes.io":      {"name", "instance", "version", "component", "part-of", "managed-by", "created-by"},
	"topology.kubernetes.io": {"zone", "region"},
	"node.kubernetes.io": {
		"instance-type", "not-ready", "unreachable", "unschedulable", "memory-pressure", "disk-pressure",
		"pid-pressure", "network-unavailable", "exclude-from-external-load-balancers",
	},
	"node-role.kubernetes.io":    {"control-plane", "controlplane", "master", "worker", "infra"},
	"pod-security.kubernetes.io": {"enforce", "audit", "warn", "enforce-version", "audit-version", "warn-version"},
	"storageclass.kubernetes.io": {"is-default-class"},
	"ingressclass.kubernetes.io": {"is-default-class"},
	"apps.kubernetes.io":         {"pod-index"},
	"statefulset.kubernetes.io":  {"pod-name"},
	"rbac.authorization.k8s.io":  {"aggregate-to-admin", "aggregate-to-edit", "aggregate-to-view"},
	"cert-manager.io":            {"issuer", "cluster-issuer", "inject-ca-from"},
	"prometheus.io":              {"scrape", "port", "path", "scheme"},
	"argocd.argoproj.io":         {"sync-wave", "sync-options", "compare-options", "secret-type"},
	"reloader.stakater.com":      {"auto", "search", "match"},

	"kustomize.toolkit.fluxcd.io":      {"prune", "reconcile", "substitute", "force"},
	"external-dns.alpha.kubernetes.io": {"hostname", "target"},
	"nginx.ingress.kubernetes.io":      nil,
	"service.beta.kubernetes.io":       nil,
	"feature.node.kubernetes.io":       nil,
}

var prefixes = slices.Sorted(maps.Keys(wellKnown))

// Meant returns the well-known key for which this one is a typo.
func Meant(key string) (string, bool) {
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix || !strings.Contains(prefix, ".") {
		return "", false
	}
	names := wellKnown[prefix]
	if slices.Contains(names, name) {
		return "", false
	}
	if i := slices.IndexFunc(names, func(known string) bool { return nearest.IsTypo(name, known) }); i >= 0 {
		return prefix + "/" + names[i], true
	}
	// Any name may follow one of Kubernetes' own prefixes, so only a typo in the domain shows there.
	misspellsDomain := !strings.HasSuffix(prefix, "kubernetes.io")
	for _, other := range prefixes {
		gap := len(other) - len(prefix)
		fits := slices.Contains(wellKnown[other], name) || misspellsDomain && strings.HasSuffix(other, "kubernetes.io")
		if max(gap, -gap) <= 2 && fits && nearest.IsTypo(prefix, other) {
			return other + "/" + name, true
		}
	}
	return "", false
}
