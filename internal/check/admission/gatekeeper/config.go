package gatekeeper

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// The kinds that configure Gatekeeper itself.
var (
	ConfigKind  = schema.GroupKind{Group: "config.gatekeeper.sh", Kind: "Config"}
	SyncSetKind = schema.GroupKind{Group: "syncset.gatekeeper.sh", Kind: "SyncSet"}
)

// Webhook is the configuration that sends requests to Gatekeeper.
var Webhook = known.ID{
	GroupKind: schema.GroupKind{Group: admissionv1.GroupName, Kind: "ValidatingWebhookConfiguration"},
	Name:      "gatekeeper-validating-webhook-configuration",
}

const (
	stockNamespace = "gatekeeper-system"
	configName     = "config"
	ignoreLabel    = "admission.gatekeeper.sh/ignore"
)

type config struct {
	exclusions []exclusion
	// synced are the kinds of the inventory. declared is set if a Config or SyncSet is available to list them.
	synced   []schema.GroupVersionKind
	declared bool
	// webhook is nil if it is not available. The stock one is then assumed.
	webhook *admissionv1.MatchResources
	// installed is nil if Gatekeeper's Deployment is not available.
	installed *plugin.Installation
}

type exclusion struct {
	Namespaces []glob   `json:"excludedNamespaces"`
	Processes  []string `json:"processes"`
}

// SyncedKinds returns those that a Config or SyncSet puts in the inventory.
func SyncedKinds(root *tree.Node) (kinds []schema.GroupVersionKind) {
	for _, entry := range slices.Concat(root.Get("spec", "sync", "syncOnly").Items(), root.Get("spec", "gvks").Items()) {
		kinds = append(kinds, schema.GroupVersionKind{Group: entry.Get("group").Str(), Version: entry.Get("version").Str(), Kind: entry.Get("kind").Str()})
	}
	return kinds
}

func loadConfig(c *plugin.Cluster) *config {
	loaded := &config{installed: c.Installation("--operation=webhook")}
	for _, s := range slices.Concat(c.OfKind(ConfigKind), c.OfKind(SyncSetKind)) {
		if s.Is(ConfigKind) && (s.Name != configName || loaded.isElsewhere(s.Namespace)) {
			continue
		}
		var exclusions []exclusion
		if s.Tree().Get("spec", "match").Decode(&exclusions) == nil {
			loaded.exclusions = append(loaded.exclusions, exclusions...)
		}
		for _, kind := range SyncedKinds(s.Tree()) {
			if !slices.Contains(loaded.synced, kind) {
				loaded.synced = append(loaded.synced, kind)
			}
		}
		loaded.declared = true
	}
	var configuration admissionv1.ValidatingWebhookConfiguration
	if s, found := c.Get(Webhook); found && c.Decode(s, &configuration) {
		for _, w := range configuration.Webhooks {
			if w.Name == webhookPoint {
				loaded.webhook = match.Webhook(w.Rules, w.MatchPolicy, w.NamespaceSelector, w.ObjectSelector)
			}
		}
	}
	return loaded
}

// excludes reports whether the Config keeps a namespace from one of Gatekeeper's processes.
func (c *config) excludes(namespace, process string) bool {
	return slices.ContainsFunc(c.exclusions, func(e exclusion) bool {
		return (slices.Contains(e.Processes, "*") || slices.Contains(e.Processes, process)) && anyMatches(e.Namespaces, namespace)
	})
}

// exempts reports whether no constraint is asked about a request. A Namespace that is not available is taken
// not to be exempt.
func (c *config) exempts(r *plugin.Request) bool {
	if c.excludes(namespaceOf(r), "webhook") {
		return true
	}
	if c.webhook != nil {
		_, sent := match.For(r).Resources(c.webhook)
		return !sent
	}
	name := namespaceOf(r)
	isLabelled := r.Is(known.Namespace) && r.Labels().Has(ignoreLabel)
	if namespace := r.Cluster.Namespace(r.Namespace); namespace != nil {
		isLabelled = labels.Set(namespace.Labels).Has(ignoreLabel)
	}
	return name == c.ownNamespace() || isLabelled && c.mayBeIgnored(name)
}

func (c *config) ownNamespace() string {
	if c.installed == nil {
		return stockNamespace
	}
	return cmp.Or(c.installed.Namespace, stockNamespace)
}

// isElsewhere reports whether a namespace is known not to be Gatekeeper's.
func (c *config) isElsewhere(namespace string) bool {
	return c.installed != nil && c.installed.Namespace != "" && namespace != "" && namespace != c.installed.Namespace
}

// mayBeIgnored reports whether Gatekeeper lets a Namespace have the ignore label. Without its flags, any may.
func (c *config) mayBeIgnored(namespace string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(namespace, prefix) }
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(namespace, suffix) }
	return c.installed == nil || slices.Contains(c.installed.Flag("--exempt-namespace"), namespace) ||
		slices.ContainsFunc(c.installed.Flag("--exempt-namespace-prefix"), hasPrefix) ||
		slices.ContainsFunc(c.installed.Flag("--exempt-namespace-suffix"), hasSuffix)
}
