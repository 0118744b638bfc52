package expression

import (
	"context"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/apiserver"
)

// MutationCount is the number of mutations, which Mutate runs one at a time.
func (p *Program) MutationCount() int { return len(p.mutations) }

// Mutate changes a request by one of a policy's mutations. It reports whether it could.
func (p *Program) Mutate(r *plugin.Request, policy string, i int, in Input) (Failure, bool) {
	version := (&unstructured.Unstructured{Object: in.Object}).GroupVersionKind()
	before := r.Content(version)
	after, f := p.patch(r, before, i, in)
	if after == nil {
		return f, false
	}
	if equality.Semantic.DeepEqual(before, after) || r.Replace(policy, inManifestVersion(r, version, after)) {
		return Failure{}, true
	}
	message := "its patch sets a field that a " + r.GVK.Kind + " lacks, or a value of the wrong type"
	return Failure{Expression: "patch", Errored: true, Unapplied: true, Message: message}, false
}

// inManifestVersion undoes the conversion to the policy's version.
func inManifestVersion(r *plugin.Request, version schema.GroupVersionKind, content plugin.Content) plugin.Content {
	converter := runtime.DefaultUnstructuredConverter
	object, err := legacyscheme.Scheme.New(version)
	if version != r.GVK && err == nil && converter.FromUnstructured(content, object) == nil {
		content, _ = converter.ToUnstructured(plugin.Convert(object, r.GVK))
	}
	content["apiVersion"] = r.GVK.GroupVersion().String()
	return content
}

// patch returns the content after one mutation, which the server's own code applies. Without it, there is a failure.
func (p *Program) patch(r *plugin.Request, content plugin.Content, i int, in Input) (plugin.Content, Failure) {
	compiled, e := p.mutations[i], p.start(in, celconfig.RuntimeCELCostBudget)
	if f := e.failure(compiled, e.eval(compiled)); f.Errored || f.Unknown != "" {
		return nil, f
	}
	// The patch depends on nothing unknown, but may copy a map that holds something unknown.
	e = p.start(in, celconfig.RuntimeCELCostBudget)
	e.variables[plugincel.ObjectVarName] = content
	value := evaluated{e.eval(compiled)}

	before := &unstructured.Unstructured{Object: content}
	request := patch.Request{
		VersionedAttributes: &admission.VersionedAttributes{
			Attributes: r.Attributes(), VersionedKind: before.GroupVersionKind(),
		},
		ObjectInterfaces: &admission.RuntimeObjectInterfaces{
			ObjectCreater: unstructuredscheme.NewUnstructuredCreator(), ObjectTyper: unstructuredscheme.NewUnstructuredObjectTyper(),
		},
	}
	request.VersionedAttributes.UpdateObject(before)
	patcher := patch.NewJSONPatcher(value)
	if _, isJSON := compiled.ExpressionAccessor.(*patch.JSONPatchCondition); !isJSON {
		patcher = patch.NewApplyConfigurationPatcher(value)
		sent := r.ServerRequest()
		sent.GVK = before.GroupVersionKind()
		request.TypeConverter = apiserver.TypeConverter(sent)
	}
	after, err := patcher.Patch(context.Background(), request, celconfig.RuntimeCELCostBudget)
	if err != nil {
		f := e.failure(compiled, types.WrapErr(err))
		f.Unapplied = true
		return nil, f
	}
	return after.(*unstructured.Unstructured).Object, Failure{}
}

// evaluated hands the server's patchers the value of an expression that has already run.
type evaluated struct{ value ref.Val }

func (evaluated) CompilationErrors() []error { return nil }

func (e evaluated) ForInput(
	_ context.Context, _ *admission.VersionedAttributes, _ *admissionv1.AdmissionRequest, _ plugincel.OptionalVariableBindings, _ *corev1.Namespace, budget int64,
) (plugincel.EvaluationResult, int64, error) {
	return plugincel.EvaluationResult{EvalResult: e.value}, budget, nil
}
