package admission

import (
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	admissionv1conversion "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"
	"k8s.io/kubernetes/pkg/apis/admissionregistration/validation"

	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/target"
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

// loadPolicies also objects to local-config ones that cannot work, since no other rule looks at those.
func loadPolicies(s *sources) (*policySet, []Objection) {
	set := &policySet{
		policies: map[*manifest.Object]*policy{},
		bindings: map[*manifest.Object]*admissionv1.ValidatingAdmissionPolicyBinding{},
	}
	var objections []Objection
	for _, source := range s.ofKind(policyKind) {
		decoded := new(admissionv1.ValidatingAdmissionPolicy)
		if err := source.Tree().Decode(decoded); err == nil {
			admissionv1conversion.SetObjectDefaults_ValidatingAdmissionPolicy(decoded)
			set.add(source, decoded)
		}
		objections = append(objections, unusable(source, new(admissionv1.ValidatingAdmissionPolicy), func() error { return validatePolicy(decoded) })...)
	}
	for _, source := range s.ofKind(bindingKind) {
		decoded := new(admissionv1.ValidatingAdmissionPolicyBinding)
		if err := source.Tree().Decode(decoded); err == nil {
			admissionv1conversion.SetObjectDefaults_ValidatingAdmissionPolicyBinding(decoded)
			if validateBinding(decoded) == nil {
				set.bindings[source.Object] = decoded
			}
		}
		objections = append(objections, unusable(source, new(admissionv1.ValidatingAdmissionPolicyBinding), func() error { return validateBinding(decoded) })...)
	}
	return set, append(objections, unpaired(s)...)
}

func (set *policySet) add(source source, decoded *admissionv1.ValidatingAdmissionPolicy) {
	if decoded.Spec.MatchConstraints == nil {
		return
	}
	p := &policy{decoded, sync.OnceValue(func() *program {
		if source.declared != nil && validatePolicy(decoded) != nil {
			return nil
		}
		return compile(&decoded.Spec)
	})}
	set.policies[source.Object] = p
	if kind := p.paramKind(); !kind.Empty() && !slices.Contains(set.paramKinds, kind) {
		set.paramKinds = append(set.paramKinds, kind)
	}
}

func validatePolicy(p *admissionv1.ValidatingAdmissionPolicy) error {
	var internal admissionregistration.ValidatingAdmissionPolicy
	must(admissionv1conversion.Convert_v1_ValidatingAdmissionPolicy_To_admissionregistration_ValidatingAdmissionPolicy(p, &internal, nil))
	internal.Namespace = ""
	return validation.ValidateValidatingAdmissionPolicy(&internal).ToAggregate()
}

func validateBinding(b *admissionv1.ValidatingAdmissionPolicyBinding) error {
	var internal admissionregistration.ValidatingAdmissionPolicyBinding
	must(admissionv1conversion.Convert_v1_ValidatingAdmissionPolicyBinding_To_admissionregistration_ValidatingAdmissionPolicyBinding(b, &internal, nil))
	internal.Namespace = ""
	return validation.ValidateValidatingAdmissionPolicyBinding(&internal).ToAggregate()
}

// bound returns the bindings that the clusters get together with their policy.
func (set *policySet) bound(s *sources, on target.ClusterSet) []binding {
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
