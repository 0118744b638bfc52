package custom

import (
	"context"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/features"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// MergeRules says how the kind's lists and maps are merged.
func (k *Kind) MergeRules() api.MergeRules { return api.MergeRules{GVK: k.gvk, Types: k.types} }

func typeConverter(gvk schema.GroupVersionKind, structure *structural.Structural) managedfields.TypeConverter {
	openAPI := structure.ToKubeOpenAPI()
	// Left without a schema, metadata is merged key by key.
	delete(openAPI.Properties, "metadata")
	openAPI.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}})
	types, err := managedfields.NewTypeConverter(map[string]*spec.Schema{gvk.Kind: openAPI}, true)
	utilruntime.Must(err)
	return types
}

// readMerged decodes an object as the server does after a merge, when a null is no longer a fault.
func (k *Kind) readMerged(request api.Request, merged *tree.Node) *object {
	request.Object, request.ServerSide = merged, false
	return k.read(request)
}

// Stored takes another version's content as it is, as a CRD without a conversion webhook does.
func (k *Kind) Stored(request api.Request, live api.Live) map[string]any {
	return k.readMerged(request, live.Object).content.Object
}

// WhereWritten returns the path: the server fills no field of a custom resource from another.
func (*Kind) WhereWritten(_ api.Request, path diag.Path) diag.Path { return path }

// ValidateUpdate returns what the server says when one object replaces another.
func (k *Kind) ValidateUpdate(request api.Request, updated, old *tree.Node) api.Assessment {
	after, before := k.readMerged(request, updated), k.readMerged(request, old)
	api.KeepSystemFields(&after.content, &before.content, after.strategy.NamespaceScoped())
	ctx := context.Background()
	after.strategy.PrepareForUpdate(ctx, &after.content, &before.content)
	errs := after.strategy.ValidateUpdate(ctx, &after.content, &before.content)
	var options []cel.Option
	if feature.DefaultFeatureGate.Enabled(features.CRDValidationRatcheting) {
		options = append(options, cel.WithRatcheting(
			common.NewCorrelatedObject(after.content.Object, before.content.Object, &model.Structural{Structural: k.structure})))
	}

	a, ruleErrs := api.Assessment{Errors: map[string]cause.Error{}, Content: after.content.Object}, after.runRules(before, options...)
	for _, err := range ruleErrs {
		a.Errors[after.locate(err.Field).Path.String()] = err
	}
	after.explainSchema(errs, nil)
	after.explainRules(ruleErrs)
	a.Faults = after.verdict().Faults
	return a
}
