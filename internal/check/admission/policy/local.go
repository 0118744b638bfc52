package policy

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	"k8s.io/kubernetes/pkg/apis/admissionregistration/validation"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// validateLocal checks a local-config policy or binding as the newest server would, whatever the cluster's release.
func validateLocal(local plugin.Source) error {
	object, err := legacyscheme.Scheme.New(local.GroupKind().WithVersion("v1"))
	utilruntime.Must(err)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(local.Tree().Object(), object, true); err != nil {
		return err
	}
	legacyscheme.Scheme.Default(object)
	object, err = legacyscheme.Scheme.ConvertToVersion(object, runtime.InternalGroupVersioner)
	utilruntime.Must(err)
	object.(metav1.Object).SetNamespace("")
	// Expressions that are already stored may use every CEL library. One more
	// condition in the stored policy keeps the others from going unchecked.
	local.Emulate(func() {
		switch internal := object.(type) {
		case *admissionregistration.ValidatingAdmissionPolicyBinding:
			err = validation.ValidateValidatingAdmissionPolicyBinding(internal).ToAggregate()
		case *admissionregistration.MutatingAdmissionPolicyBinding:
			err = validation.ValidateMutatingAdmissionPolicyBinding(internal).ToAggregate()
		case *admissionregistration.ValidatingAdmissionPolicy:
			stored := internal.DeepCopy()
			stored.Spec.MatchConditions = append(stored.Spec.MatchConditions, admissionregistration.MatchCondition{})
			err = validation.ValidateValidatingAdmissionPolicyUpdate(internal, stored).ToAggregate()
		case *admissionregistration.MutatingAdmissionPolicy:
			stored := internal.DeepCopy()
			stored.Spec.MatchConditions = append(stored.Spec.MatchConditions, admissionregistration.MatchCondition{})
			err = validation.ValidateMutatingAdmissionPolicyUpdate(internal, stored).ToAggregate()
		}
	})
	return err
}

// CheckLocal reports the local-config policies and bindings that cannot work, since no other rule looks at those.
func CheckLocal(c *plugin.Cluster, report func(plugin.Source, plugin.Finding)) {
	for _, kind := range []schema.GroupKind{ValidatingKind, MutatingKind} {
		ineffective := func(s plugin.Source, path diag.Path, cause, help string) {
			report(s, plugin.Finding{Plugin: plugin.AdmissionPolicy, Outcome: plugin.Ineffective, Finding: diag.Finding{
				Path: path, Message: "local-config " + s.String() + " " + cause, Help: help,
			}})
		}
		policies, bindings := c.OfKind(kind), c.OfKind(BindingKind(kind))
		locals := slices.DeleteFunc(slices.Concat(policies, bindings), func(s plugin.Source) bool { return !s.Local })
		if len(locals) == 0 {
			continue
		}
		bound := map[string]bool{}
		for _, b := range bindings {
			bound[policyName(b)] = true
		}
		for _, s := range locals {
			if err := validateLocal(s); err != nil {
				ineffective(s, diag.At("spec"), "is not valid: "+expression.OneLine(err.Error()),
					"fix it as you would for a server")
			}
			switch name := policyName(s); {
			case s.Is(kind) && !bound[s.Name]:
				ineffective(s, diag.AtName, "has no binding, so it checks nothing", "add a local-config "+BindingKind(kind).Kind+" with policyName: "+s.Name)
			case name != "" && !slices.ContainsFunc(policies, func(p plugin.Source) bool { return p.Name == name }):
				ineffective(s, diag.At("spec", "policyName"), "names the policy "+name+", which is not available",
					"add that policy to the package, or correct the name")
			}
		}
	}
}

func policyName(binding plugin.Source) string { return binding.Tree().Get("spec", "policyName").Str() }
