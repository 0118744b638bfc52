package admission

import (
	"cmp"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	serveradmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// attributes describes the request to the server's matcher, which needs no more of an object than its labels.
func (r *request) attributes() serveradmission.Attributes {
	resource := r.GVK.GroupVersion().WithResource(r.Resource)
	if resource.Resource == "" {
		resource, _ = meta.UnsafeGuessKindToResource(r.GVK)
	}
	labelled := func(set map[string]string) runtime.Object {
		return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Labels: set}}
	}
	operation, old := serveradmission.Create, runtime.Object(nil)
	if r.live != nil {
		operation, old = serveradmission.Update, labelled(r.live.Labels())
	}
	return serveradmission.NewAttributesRecord(labelled(r.labels()), old, r.GVK, r.requestNamespace(), r.Name, resource, "", operation, nil, false, nil)
}

// requestNamespace is, for a Namespace, its own name.
func (r *request) requestNamespace() string {
	if r.Is(known.Namespace) {
		return r.Name
	}
	if r.Namespace == "" && r.Scope == catalog.Namespaced {
		return metav1.NamespaceDefault // The matcher tells a rule's scope by this.
	}
	return r.Namespace
}

// labels are those that the server sees.
func (r *request) labels() labels.Set {
	set := labels.Merge(r.Labels(), r.cluster.Applier.Labels)
	if r.Is(known.Namespace) {
		set[corev1.LabelMetadataName] = r.Name
	}
	return set
}

// equivalents tells the matcher in which other versions the object is served.
func (r *request) equivalents(resource schema.GroupResource) serveradmission.ObjectInterfaces {
	registry := runtime.NewEquivalentResourceRegistry()
	var versions []string
	if r.CRD != nil {
		versions = r.CRD.Served
	}
	for _, version := range legacyscheme.Scheme.PrioritizedVersionsForGroup(r.GVK.Group) {
		if _, served := r.cluster.Version.Minor.Serves(version.WithKind(r.Kind), r.cluster.Settings.APIs); served {
			versions = append(versions, version.Version)
		}
	}
	for _, version := range versions {
		registry.RegisterKindFor(resource.WithVersion(version), "", r.GroupKind().WithVersion(version))
	}
	return &serveradmission.RuntimeObjectInterfaces{EquivalentResourceMapper: registry}
}

// match is how an object falls under a policy or binding.
type match struct {
	// kind is the version in which the policy sees the object.
	kind schema.GroupVersionKind
	// doubt names what knvet lacks to be sure of the match.
	doubt string
}

func (r *request) matches(attributes serveradmission.Attributes, versions serveradmission.ObjectInterfaces, wanted *admissionv1.MatchResources) (match, bool) {
	if wanted == nil {
		return match{kind: r.GVK}, true
	}
	matches, _, kind, err := matching.NewMatcher(nil, nil).Matches(attributes, versions, criteria{wanted})
	if !matches || err != nil {
		return match{}, false
	}
	selector, err := metav1.LabelSelectorAsSelector(wanted.NamespaceSelector)
	if err != nil {
		return match{}, false
	}
	selected, doubt := r.inSelectedNamespace(selector)
	return match{kind, doubt}, selected
}

// inSelectedNamespace decides what it can by the name alone if the Namespace is not at hand.
func (r *request) inSelectedNamespace(selector labels.Selector) (selected bool, doubt string) {
	switch namespace := r.cluster.namespaces[r.Namespace]; {
	case r.Is(known.Namespace):
		return selector.Matches(r.labels()), ""
	case r.Scope == catalog.ClusterScoped:
		return true, ""
	case namespace != nil:
		return selector.Matches(labels.Set(namespace.Labels)), ""
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if requirement.Key() != corev1.LabelMetadataName || r.Namespace == "" {
			doubt = cmp.Or(doubt, unknownNamespace)
		} else if !requirement.Matches(labels.Set{corev1.LabelMetadataName: r.Namespace}) {
			return false, ""
		}
	}
	return true, doubt
}

// criteria keeps the namespace selector from the matcher, which would fetch the Namespace.
type criteria struct{ *admissionv1.MatchResources }

func (criteria) GetParsedNamespaceSelector() (labels.Selector, error) {
	return labels.Everything(), nil
}

func (c criteria) GetParsedObjectSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(c.ObjectSelector)
}

func (c criteria) GetMatchResources() admissionv1.MatchResources { return *c.MatchResources }
