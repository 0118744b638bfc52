package admission

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	"k8s.io/kubernetes/pkg/apis/admissionregistration/validation"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
)

// validateLocal checks a local-config policy or binding as the newest server would, whatever the cluster's release.
func (s *sources) validateLocal(local source) error {
	object, err := legacyscheme.Scheme.New(local.GroupKind().WithVersion("v1"))
	must(err)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(local.Tree().Object(), object, true); err != nil {
		return err
	}
	legacyscheme.Scheme.Default(object)
	object, err = legacyscheme.Scheme.ConvertToVersion(object, runtime.InternalGroupVersioner)
	must(err)
	apiserver.Emulate(s.Features, func() {
		switch internal := object.(type) {
		case *admissionregistration.ValidatingAdmissionPolicyBinding:
			internal.Namespace = ""
			err = validation.ValidateValidatingAdmissionPolicyBinding(internal).ToAggregate()
		case *admissionregistration.ValidatingAdmissionPolicy:
			// Expressions that are already stored may use every CEL library. One more
			// condition in the stored policy keeps the others from going unchecked.
			internal.Namespace = ""
			stored := internal.DeepCopy()
			stored.Spec.MatchConditions = append(stored.Spec.MatchConditions, admissionregistration.MatchCondition{})
			err = validation.ValidateValidatingAdmissionPolicyUpdate(internal, stored).ToAggregate()
		}
	})
	return err
}

// unusableLocals finds local-config policies and bindings that cannot work, since no other rule looks at those.
func (s *sources) unusableLocals() []Objection {
	var objections []Objection
	for _, source := range slices.Concat(s.ofKind(policyKind), s.ofKind(bindingKind)) {
		if !source.isLocal() {
			continue
		}
		if err := s.validateLocal(source); err != nil {
			objections = append(objections, source.unusable(diag.At("spec"), "is not valid: "+oneLine(err.Error()), "mend it as you would for a server"))
		}
	}
	return append(objections, s.unpairedLocals()...)
}

// unpairedLocals finds local-config policies without a binding, and bindings without a policy.
func (s *sources) unpairedLocals() []Objection {
	var objections []Objection
	bound := map[string]bool{}
	for _, b := range s.ofKind(bindingKind) {
		name := b.Tree().Get("spec", "policyName").Str()
		bound[name] = true
		if b.isLocal() && name != "" && !slices.ContainsFunc(s.ofKind(policyKind), func(p source) bool { return p.Name == name }) {
			objections = append(objections, b.unusable(diag.At("spec", "policyName"),
				"names the policy "+name+", which is not at hand", "add that policy to the package, or correct the name"))
		}
	}
	for _, p := range s.ofKind(policyKind) {
		if p.isLocal() && !bound[p.Name] {
			objections = append(objections, p.unusable(diag.At("metadata", "name"),
				"has no binding, so it checks nothing", "add a local-config ValidatingAdmissionPolicyBinding with policyName: "+p.Name))
		}
	}
	return objections
}

func (s source) unusable(path diag.Path, cause, cure string) Objection {
	return Objection{
		Plugin: ValidatingPolicy, Outcome: Unusable, Object: s.declared, On: s.on,
		Path: path, Message: "local-config " + s.String() + " " + cause, Help: cure,
	}
}
