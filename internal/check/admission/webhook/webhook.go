// Package webhook is the plugin MutatingAdmissionWebhook. knvet calls no webhook: it only notes those that match.
package webhook

import (
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// Kind configures the plugin.
var Kind = schema.GroupKind{Group: admissionv1.GroupName, Kind: "MutatingWebhookConfiguration"}

// gatekeeperWebhook matches everything, and changes only what Gatekeeper's mutators name.
const gatekeeperWebhook = "mutation.gatekeeper.sh"

type webhook struct {
	name       string
	resources  *admissionv1.MatchResources
	conditions func() *expression.Program
}

type webhooks []webhook

// New returns the plugin, or nil if the cluster has no mutating webhook.
func New(c *plugin.Cluster) plugin.Mutator {
	var all webhooks
	for _, s := range c.OfKind(Kind) {
		var configuration admissionv1.MutatingWebhookConfiguration
		if !c.Decode(s, &configuration) {
			continue
		}
		for _, w := range configuration.Webhooks {
			hook := webhook{name: "the mutating webhook " + w.Name, resources: match.Webhook(w.Rules, w.MatchPolicy, w.NamespaceSelector, w.ObjectSelector)}
			if len(w.MatchConditions) > 0 {
				hook.conditions = sync.OnceValue(func() *expression.Program {
					return expression.Compile(&expression.Source{MatchConditions: w.MatchConditions})
				})
			}
			if w.Name != gatekeeperWebhook {
				all = append(all, hook)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// Mutate notes the first webhook that may match.
func (all webhooks) Mutate(r *plugin.Request) []plugin.Finding {
	if r.GVK.Group == admissionv1.GroupName {
		return nil // The server shows webhooks nothing that configures admission.
	}
	r.MayBeMutated(func() []plugin.OpaqueMutator {
		matcher := match.For(r)
		if i := slices.IndexFunc(all, func(w webhook) bool { return w.matches(r, matcher) }); i >= 0 {
			return []plugin.OpaqueMutator{{Name: all[i].name}}
		}
		return nil
	})
	return nil
}

func (w webhook) matches(r *plugin.Request, matcher match.Matcher) bool {
	m, matches := matcher.Resources(w.resources)
	if !matches || w.conditions == nil || r.Review(m.Version) == nil {
		return matches
	}
	matches, _ = w.conditions().Matches(expression.Input{Review: r.Review(m.Version)})
	return matches
}
