package admission

import (
	"cmp"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// exemptKinds are never shown to a policy, so that a bad one can be removed.
var exemptKinds = []string{"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"}

// policies checks the object by every binding that matches it.
func (r *request) policies() []Objection {
	if len(r.cluster.bindings) == 0 || r.GVK.Group == policyGroup && slices.Contains(exemptKinds, r.Kind) {
		return nil
	}
	attributes := r.attributes()
	versions := r.equivalents(attributes.GetResource().GroupResource())
	inputs := map[schema.GroupVersionKind]map[string]any{}
	var objections []Objection
	for _, b := range r.cluster.bindings {
		byPolicy, matches := r.matches(attributes, versions, b.policy.Spec.MatchConstraints)
		if !matches {
			continue
		}
		byBinding, matches := r.matches(attributes, versions, b.Spec.MatchResources)
		if !matches || b.policy.program() == nil {
			continue
		}
		if _, made := inputs[byPolicy.kind]; !made {
			inputs[byPolicy.kind] = r.inputs(attributes, byPolicy.kind)
		}
		if inputs[byPolicy.kind] == nil {
			return nil
		}
		for _, f := range r.failures(b, inputs[byPolicy.kind]) {
			f.doubt = cmp.Or(f.doubt, byPolicy.doubt, byBinding.doubt, r.schemaDoubt(byPolicy.kind))
			if objection, objects := r.objection(b, f); objects {
				objections = append(objections, objection)
			}
		}
	}
	return objections
}

func (r *request) failures(b binding, inputs map[string]any) []failure {
	params, doubt, err := r.params(b)
	switch {
	case doubt != "":
		return []failure{{doubt: doubt}}
	case err != nil && *b.policy.Spec.FailurePolicy == admissionv1.Fail:
		return []failure{{message: "the binding " + b.Name + " cannot work: " + err.Error(), broken: true, always: true}}
	}
	var failures []failure
	for _, value := range params {
		inputs[plugincel.ParamsVarName] = value
		failures = append(failures, b.policy.program().run(inputs, r.Is(known.Secret) || b.policy.paramKind().GroupKind() == known.Secret)...)
	}
	return failures
}

// schemaDoubt names what may make the server's object differ from knvet's.
func (r *request) schemaDoubt(seenAs schema.GroupVersionKind) string {
	switch {
	case r.Availability != catalog.Served:
		return unknownDefaults
	case seenAs != r.GVK && r.CRD != nil && r.CRD.Source != nil && r.CRD.Source.Tree().Get("spec", "conversion", "strategy").Str() == "Webhook":
		return unknownConversion
	}
	return ""
}

// objection grades a failure by the binding's actions. One that is only audited is none.
func (r *request) objection(b binding, f failure) (Objection, bool) {
	o := Objection{Plugin: ValidatingPolicy, Local: b.local, Path: fieldRead(f.expression, b.policy.Spec.Variables)}
	var verb string
	switch {
	case f.always || slices.Contains(b.Spec.ValidationActions, admissionv1.Deny):
		o.Outcome, verb = Refused, "denies"
	case slices.Contains(b.Spec.ValidationActions, admissionv1.Warn):
		o.Outcome, verb = Warned, "warns of"
	default:
		return o, false
	}
	o.Message = fmt.Sprintf("ValidatingAdmissionPolicy %s %s %s: %s", b.policy.Name, verb, r,
		cmp.Or(f.message, "failed expression: "+oneLine(f.expression)))
	switch {
	case f.doubt != "":
		o.Outcome, o.Path = Undecided, nil
		o.Message = fmt.Sprintf("unchecked for ValidatingAdmissionPolicy %s, whose verdict depends on %s", b.policy.Name, f.doubt)
		o.Help = "add what is missing as local config or in a snapshot, or ask the cluster with a server-side dry run"
	case f.expression == "":
		o.Help = "correct the binding's paramRef, or add the param"
	case f.broken:
		o.Help = "set what the expression reads, or guard it with has(); the policy's failurePolicy is Fail"
	case f.message == "":
		o.Help = "change the object so that the expression holds, or leave it out of the binding " + b.Name
	default:
		o.Help = fmt.Sprintf("change the object so that `%s` holds, or leave it out of the binding %s", oneLine(f.expression), b.Name)
	}
	return o, true
}
