// Package match tells whether a request falls under the rules and selectors of a policy or webhook.
package match

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// Match is how a request falls under a policy.
type Match struct {
	// Version is the one in which the policy sees the object.
	Version schema.GroupVersionKind
	// Unknown names what knvet lacks to be sure of the match.
	Unknown string
}

// Matcher matches one request against many policies.
type Matcher struct {
	request    *plugin.Request
	attributes admission.Attributes
	versions   admission.ObjectInterfaces
}

// For returns the matcher of a request.
func For(r *plugin.Request) Matcher { return Matcher{r, r.Attributes(), equivalents(r)} }

// equivalents tells the server's matcher in which other versions the object is served.
func equivalents(r *plugin.Request) admission.ObjectInterfaces {
	registry := runtime.NewEquivalentResourceRegistry()
	var versions []string
	if r.CRD != nil {
		versions = append(versions, r.CRD.Served...)
	}
	for _, version := range legacyscheme.Scheme.PrioritizedVersionsForGroup(r.GVK.Group) {
		if r.Source.Sync.Catalog.Lookup(version.WithKind(r.GVK.Kind)).Availability == catalog.Served {
			versions = append(versions, version.Version)
		}
	}
	for _, version := range versions {
		registry.RegisterKindFor(r.GroupVersionResource().GroupResource().WithVersion(version), "", r.GVK.GroupKind().WithVersion(version))
	}
	return &admission.RuntimeObjectInterfaces{EquivalentResourceMapper: registry}
}

// Resources matches the resources of a policy or binding. If they are nil, everything matches.
func (m Matcher) Resources(wanted *admissionv1.MatchResources) (Match, bool) {
	if wanted == nil {
		return Match{Version: m.request.GVK}, true
	}
	matches, _, version, err := matching.NewMatcher(nil, nil).Matches(m.attributes, m.versions, rulesOnly{wanted})
	if !matches || err != nil || !Labels(m.request, wanted.ObjectSelector) {
		return Match{}, false
	}
	selected, unknown := Namespace(m.request, wanted.NamespaceSelector)
	return Match{version, unknown}, selected
}

// Webhook returns a webhook's rules and selectors in a policy's terms.
func Webhook(rules []admissionv1.RuleWithOperations, policy *admissionv1.MatchPolicyType, namespaces, objects *metav1.LabelSelector) *admissionv1.MatchResources {
	resources := &admissionv1.MatchResources{MatchPolicy: policy, NamespaceSelector: namespaces, ObjectSelector: objects}
	if policy == nil {
		resources.MatchPolicy = new(admissionv1.Equivalent)
	}
	// No rule is no match for a webhook, and a match of everything for a policy.
	resources.ResourceRules = []admissionv1.NamedRuleWithOperations{{}}
	for _, rule := range rules {
		resources.ResourceRules = append(resources.ResourceRules, admissionv1.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	return resources
}

func selectsAll(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// Labels reports whether a selector, which may be nil, selects the object or the one that it updates.
func Labels(r *plugin.Request, selector *metav1.LabelSelector) bool {
	if selectsAll(selector) {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && (parsed.Matches(r.Labels()) || r.Old != nil && parsed.Matches(labels.Set(r.Old.Labels())))
}

// Namespace reports whether a selector, which may be nil, selects the object's Namespace.
// If that is not available, it decides what it can by the name alone.
func Namespace(r *plugin.Request, selector *metav1.LabelSelector) (selected bool, unknown string) {
	if selectsAll(selector) {
		return true, ""
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	switch namespace := r.Cluster.Namespace(r.Namespace); {
	case err != nil:
		return false, ""
	case r.Is(known.Namespace):
		return parsed.Matches(r.Labels()), ""
	case r.Scope == catalog.ClusterScoped:
		return true, ""
	case namespace != nil:
		return parsed.Matches(labels.Set(namespace.Labels)), ""
	}
	return NamespaceByName(parsed, r.Namespace)
}

// NamespaceByName is Namespace for one whose labels are not known. Its name may be empty.
func NamespaceByName(selector labels.Selector, name string) (selected bool, unknown string) {
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if requirement.Key() != corev1.LabelMetadataName || name == "" {
			unknown = plugin.UnknownNamespace
		} else if !requirement.Matches(labels.Set{corev1.LabelMetadataName: name}) {
			return false, ""
		}
	}
	return true, unknown
}

// rulesOnly keeps the selectors from the server's matcher, which would need the object and fetch its Namespace.
type rulesOnly struct{ *admissionv1.MatchResources }

func (rulesOnly) GetParsedNamespaceSelector() (labels.Selector, error) {
	return labels.Everything(), nil
}
func (rulesOnly) GetParsedObjectSelector() (labels.Selector, error) { return labels.Everything(), nil }
func (c rulesOnly) GetMatchResources() admissionv1.MatchResources   { return *c.MatchResources }
