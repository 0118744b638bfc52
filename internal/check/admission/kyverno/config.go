package kyverno

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
)

// StockConfig is where Kyverno's chart puts its settings.
var StockConfig = known.ID{GroupKind: configMapKind, Namespace: "kyverno", Name: "kyverno"}

var configMapKind = schema.GroupKind{Kind: "ConfigMap"}

// stockFilters are the resource filters of Kyverno's chart that bear on what people apply.
const stockFilters = "[*/*,kyverno,*][*/*,kube-system,*][*/*,kube-public,*][*/*,kube-node-lease,*]" +
	"[Event,*,*][Node,*,*][APIService,*,*][Binding,*,*][ReplicaSet,*,*]"

// config is Kyverno's ConfigMap, or the stock one if the cluster's is not available.
type config struct {
	filters []resourceFilter
	// webhook holds only selectors.
	webhook admissionv1.MatchResources
	// exemptsCallers is set if some user, group or role that may be the applier's is left out.
	exemptsCallers  bool
	defaultRegistry string
}

// resourceFilter is an entry such as [Pod,kube-system,*], which no policy sees.
type resourceFilter struct {
	kind            kindPattern
	namespace, name string
}

// isConfig reports whether a ConfigMap holds Kyverno's settings.
func isConfig(s plugin.Source) bool {
	return strings.Contains(s.Name, "kyverno") && s.Tree().Get("data", "resourceFilters").IsSet()
}

func loadConfig(c *plugin.Cluster) *config {
	sources := c.OfKind(configMapKind)
	i := slices.IndexFunc(sources, isConfig)
	if i < 0 {
		return &config{filters: parseFilters(stockFilters), defaultRegistry: variable.DefaultRegistry}
	}
	data := sources[i].Tree().Get("data")
	loaded := &config{
		filters:         parseFilters(data.Get("resourceFilters").Str()),
		defaultRegistry: cmp.Or(data.Get("defaultRegistry").Str(), variable.DefaultRegistry),
	}
	// Until 1.13 this was a list of one. Kyverno goes on without what it cannot read.
	webhook := strings.Trim(strings.TrimSpace(data.Get("webhooks").Str()), "[]")
	_ = json.Unmarshal([]byte(webhook), &loaded.webhook)
	for _, key := range []string{"excludeUsernames", "excludeGroups", "excludeRoles", "excludeClusterRoles"} {
		callers := strings.Split(data.Get(key).Str(), ",")
		loaded.exemptsCallers = loaded.exemptsCallers || slices.ContainsFunc(callers, mayBeApplier)
	}
	return loaded
}

func mayBeApplier(caller string) bool {
	caller = strings.TrimSpace(caller)
	controlPlane := []string{"", "!*", "system:nodes", "system:kube-*", "system:serviceaccounts:kube-system"}
	return !pattern.AnyWildcard(controlPlane, caller)
}

func parseFilters(text string) (filters []resourceFilter) {
	for _, entry := range strings.Split(text, "[")[1:] {
		entry, _, _ = strings.Cut(entry, "]")
		parts := append(strings.Split(entry, ","), "", "")
		filters = append(filters, resourceFilter{parseKind(parts[0]), parts[1], parts[2]})
	}
	return filters
}

// sends says whether a request reaches any policy. An object whose namespace is unknown is taken not to be filtered.
func (c *config) sends(r *plugin.Request) answer {
	for _, f := range c.filters {
		if f.kind.matches(r.GVK) && pattern.Wildcard(f.namespace, namespaceOf(r)) && pattern.Wildcard(f.name, r.Name) {
			return certainly(false)
		}
	}
	sent := certainly(match.Labels(r, c.webhook.ObjectSelector))
	selected, unknown := match.Namespace(r, c.webhook.NamespaceSelector)
	if r.Namespace == "" {
		unknown = ""
	}
	sent = sent.and(qualified(selected, unknown))
	if c.exemptsCallers {
		sent = sent.and(unless(plugin.UnknownCaller))
	}
	return sent
}
