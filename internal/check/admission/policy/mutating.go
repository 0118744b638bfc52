package policy

import (
	"cmp"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/apiserver"
)

type mutating struct{ bindings }

// NewMutating returns the plugin MutatingAdmissionPolicy, or nil if the cluster binds none.
func NewMutating(c *plugin.Cluster, programs *Programs) plugin.Mutator {
	if loaded := load(c, MutatingKind, programs); len(loaded.all) > 0 {
		return mutating{loaded}
	}
	return nil
}

// Mutate runs each policy that matches, and then once more those that ask for it if the object has changed.
func (p mutating) Mutate(r *plugin.Request) (findings []plugin.Finding) {
	invoked := map[*binding]bool{}
	for b, m := range p.matching(r) {
		ran, failed := p.invoke(r, b, m)
		invoked[b], findings = ran, append(findings, failed...)
	}
	if len(r.MutatedBy) == 0 || len(findings) > 0 {
		return findings
	}
	for b, m := range p.matching(r) {
		if invoked[b] && b.policy.Spec.ReinvocationPolicy == admissionv1.IfNeededReinvocationPolicy {
			_, failed := p.invoke(r, b, m)
			findings = append(findings, failed...)
		}
	}
	return findings
}

// invoke runs a binding's policy with each of its params, and reports whether the match conditions held for any.
func (p mutating) invoke(r *plugin.Request, b *binding, m match.Match) (ran bool, findings []plugin.Finding) {
	fail := func(f expression.Failure) {
		switch unknown := cmp.Or(f.Unknown, m.Unknown, r.Review(m.Version).Uncertain); {
		case unknown != "":
			r.Uncertain = cmp.Or(r.Uncertain, "what "+b.policy.title+" changes, and so on "+unknown)
		case f.Errored && b.policy.Spec.FailsClosed():
			finding := b.finding(r, plugin.Denied, f)
			// Webhooks and validation come later.
			finding.Missing, finding.Errored = false, false
			findings = append(findings, finding)
		}
	}
	values, unknown, err := p.params.of(r, b)
	switch {
	case unknown != "":
		fail(expression.Failure{Unknown: unknown})
	case err != nil:
		fail(b.misconfigured(err))
	}
	program := b.policy.program()
	for _, value := range values {
		matches, condition := program.Matches(b.input(r, m, value))
		if !matches {
			continue
		}
		if condition.Errored || cmp.Or(condition.Unknown, m.Unknown, r.Review(m.Version).Uncertain) != "" {
			fail(condition)
			continue
		}
		ran = true
		for i := range program.MutationCount() {
			if f, done := mutateOnce(r, b, m, i, value); !done {
				fail(f)
			}
		}
	}
	return ran, findings
}

func mutateOnce(r *plugin.Request, b *binding, m match.Match, i int, params any) (f expression.Failure, done bool) {
	before := r.Content(m.Version)
	after, f := b.policy.program().Mutate(i, b.input(r, m, params), expression.Patchable{
		Content: before, Attributes: r.Attributes(),
		Types: func() managedfields.TypeConverter {
			request := r.ServerRequest()
			request.GVK = m.Version
			return apiserver.TypeConverter(request)
		},
	})
	if after == nil {
		return f, false
	}
	if !equality.Semantic.DeepEqual(before, after) && !r.Replace(b.policy.title, inManifestVersion(r, m, after)) {
		return expression.Failure{Expression: "patch", Errored: true, Message: "its patch sets a field that a " + r.GVK.Kind + " lacks, or a value of the wrong type"}, false
	}
	return f, true
}

// inManifestVersion undoes the conversion to the policy's version.
func inManifestVersion(r *plugin.Request, m match.Match, content plugin.Content) plugin.Content {
	if object, err := legacyscheme.Scheme.New(m.Version); m.Version != r.GVK && err == nil &&
		runtime.DefaultUnstructuredConverter.FromUnstructured(content, object) == nil {
		content, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(plugin.Convert(object, r.GVK))
	}
	content["apiVersion"] = r.GVK.GroupVersion().String()
	return content
}
