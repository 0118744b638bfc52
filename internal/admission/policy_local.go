package admission

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/knvet/knvet/internal/finding"
)

// unusable says why a local-config policy or binding would be refused by a server.
func unusable(s source, blank runtime.Object, validate func() error) []Objection {
	if !s.isLocal() {
		return nil
	}
	err := cmp.Or(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(s.Tree().Object(), blank, true), validate())
	if err == nil {
		return nil
	}
	return []Objection{s.unusable(finding.At("spec"), "is not valid: "+oneLine(err.Error()), "mend it as you would for a server")}
}

// unpaired finds local-config policies without a binding, and bindings without a policy.
func unpaired(s *sources) []Objection {
	var objections []Objection
	bound := map[string]bool{}
	for _, b := range s.ofKind(bindingKind) {
		name := b.Tree().Get("spec", "policyName").Str()
		bound[name] = true
		if b.isLocal() && name != "" && !slices.ContainsFunc(s.ofKind(policyKind), func(p source) bool { return p.Name == name }) {
			objections = append(objections, b.unusable(finding.At("spec", "policyName"),
				"names the policy "+name+", which is not at hand", "add that policy to the package, or correct the name"))
		}
	}
	for _, p := range s.ofKind(policyKind) {
		if p.isLocal() && !bound[p.Name] {
			objections = append(objections, p.unusable(finding.At("metadata", "name"),
				"has no binding, so it checks nothing", "add a local-config ValidatingAdmissionPolicyBinding with policyName: "+p.Name))
		}
	}
	return objections
}

func (s source) unusable(path finding.Path, cause, cure string) Objection {
	return Objection{
		Plugin: ValidatingPolicy, Outcome: Unusable, Object: s.declared, On: s.on,
		Path: path, Message: "local-config " + s.String() + " " + cause, Help: cure,
	}
}
