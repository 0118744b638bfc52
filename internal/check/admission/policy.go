package admission

import (
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	admissiondefaults "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/read/manifest"
)

// policy is a ValidatingAdmissionPolicy, compiled when an object first matches it.
type policy struct {
	*admissionv1.ValidatingAdmissionPolicy
	// program gives nil for a policy that a server would not store.
	program func() *program
}

type binding struct {
	*admissionv1.ValidatingAdmissionPolicyBinding
	policy *policy
	local  bool
}

// policySet holds the policies and bindings of all clusters.
type policySet struct {
	policies   map[*manifest.Object]*policy
	bindings   map[*manifest.Object]*admissionv1.ValidatingAdmissionPolicyBinding
	paramKinds []schema.GroupVersionKind
}

func loadPolicies(s *sources) *policySet {
	set := &policySet{
		policies: map[*manifest.Object]*policy{},
		bindings: map[*manifest.Object]*admissionv1.ValidatingAdmissionPolicyBinding{},
	}
	for _, source := range s.ofKind(policyKind) {
		p := &policy{ValidatingAdmissionPolicy: &admissionv1.ValidatingAdmissionPolicy{}}
		if source.Tree().Decode(p.ValidatingAdmissionPolicy) != nil || p.Spec.MatchConstraints == nil {
			continue
		}
		admissiondefaults.SetObjectDefaults_ValidatingAdmissionPolicy(p.ValidatingAdmissionPolicy)
		p.program = sync.OnceValue(func() *program {
			if !s.takesEffect(source) {
				return nil
			}
			return compile(&p.Spec)
		})
		set.policies[source.Object] = p
		if kind := p.paramKind(); !kind.Empty() && !slices.Contains(set.paramKinds, kind) {
			set.paramKinds = append(set.paramKinds, kind)
		}
	}
	for _, source := range s.ofKind(bindingKind) {
		if b := new(admissionv1.ValidatingAdmissionPolicyBinding); source.Tree().Decode(b) == nil && s.takesEffect(source) {
			admissiondefaults.SetObjectDefaults_ValidatingAdmissionPolicyBinding(b)
			set.bindings[source.Object] = b
		}
	}
	return set
}

// takesEffect reports whether a policy or binding is one that a server would store.
func (s *sources) takesEffect(source source) bool {
	if source.isLocal() {
		return s.validateLocal(source) == nil
	}
	return !s.isRefused(source)
}

// bound returns the bindings that the clusters get together with their policy.
func (set *policySet) bound(s *sources, on clusterset.Set) []binding {
	byName := map[string]*policy{}
	for _, source := range s.within(policyKind, on) {
		byName[source.Name] = set.policies[source.Object]
	}
	var bindings []binding
	for _, source := range s.within(bindingKind, on) {
		if b := set.bindings[source.Object]; b != nil && byName[b.Spec.PolicyName] != nil {
			bindings = append(bindings, binding{b, byName[b.Spec.PolicyName], source.isLocal()})
		}
	}
	return bindings
}
