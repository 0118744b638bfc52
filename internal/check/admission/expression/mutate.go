package expression

import (
	"context"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// Patchable is an object as a mutation changes it.
type Patchable struct {
	// Content has no Unknown value.
	Content    plugin.Content
	Attributes admission.Attributes
	// Types is asked for only if the mutation is an apply configuration.
	Types func() managedfields.TypeConverter
}

// MutationCount is the number of mutations, which Mutate runs one at a time.
func (p *Program) MutationCount() int { return len(p.mutations) }

// Mutate returns the object after one mutation, which the server's own code applies. Without it, there is a failure.
func (p *Program) Mutate(i int, in Input, object Patchable) (plugin.Content, Failure) {
	compiled, e := p.mutations[i], p.start(in, celconfig.RuntimeCELCostBudget)
	if f := e.failure(compiled, e.eval(compiled)); f.Errored || f.Unknown != "" {
		return nil, f
	}
	// The patch depends on nothing unknown, but may copy a map that holds something unknown.
	e = p.start(in, celconfig.RuntimeCELCostBudget)
	e.variables[plugincel.ObjectVarName] = object.Content
	value := evaluated{e.eval(compiled)}

	before := &unstructured.Unstructured{Object: object.Content}
	request := patch.Request{
		VersionedAttributes: &admission.VersionedAttributes{Attributes: object.Attributes, VersionedKind: before.GroupVersionKind()},
		ObjectInterfaces: &admission.RuntimeObjectInterfaces{
			ObjectCreater: unstructuredscheme.NewUnstructuredCreator(), ObjectTyper: unstructuredscheme.NewUnstructuredObjectTyper(),
		},
	}
	request.VersionedAttributes.UpdateObject(before)
	patcher := patch.NewJSONPatcher(value)
	if _, isJSON := compiled.ExpressionAccessor.(*patch.JSONPatchCondition); !isJSON {
		patcher, request.TypeConverter = patch.NewApplyConfigurationPatcher(value), object.Types()
	}
	after, err := patcher.Patch(context.Background(), request, celconfig.RuntimeCELCostBudget)
	if err != nil {
		return nil, e.failure(compiled, types.WrapErr(err))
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
