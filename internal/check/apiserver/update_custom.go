package apiserver

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/features"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/knvet/knvet/internal/read/tree"
)

type customUpdate struct {
	request Request
	kind    *customKind
}

// customTypes maps a *customKind to its managedfields.TypeConverter.
var customTypes sync.Map

func (u customUpdate) mergeRules() mergeRules { return mergeRules{gvk: u.request.GVK, types: u.types} }

func (u customUpdate) types() managedfields.TypeConverter {
	if cached, found := customTypes.Load(u.kind); found {
		return cached.(managedfields.TypeConverter)
	}
	gvk, schema := u.request.GVK, u.kind.structure.ToKubeOpenAPI()
	// Left without a schema, metadata is merged key by key.
	delete(schema.Properties, "metadata")
	schema.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}})
	types, err := managedfields.NewTypeConverter(map[string]*spec.Schema{gvk.Kind: schema}, true)
	utilruntime.Must(err)
	customTypes.Store(u.kind, types)
	return types
}

// read decodes an object as the server does after a merge, when a null is no longer a fault.
func (u customUpdate) read(object *tree.Node) *customObject {
	request := u.request
	request.Object, request.ServerSide = object, false
	return readCustom(request)
}

// stored takes another version's content as it is, as a CRD without a conversion webhook does.
func (u customUpdate) stored(live Live) map[string]any { return u.read(live.Object).content.Object }

func (u customUpdate) validateUpdate(object, old *tree.Node) assessment {
	after, before := u.read(object), u.read(old)
	keepSystemFields(&after.content, &before.content, after.strategy.NamespaceScoped())
	ctx := context.Background()
	after.strategy.PrepareForUpdate(ctx, &after.content, &before.content)
	errs := after.strategy.ValidateUpdate(ctx, &after.content, &before.content)
	var options []cel.Option
	if feature.DefaultFeatureGate.Enabled(features.CRDValidationRatcheting) {
		options = append(options, cel.WithRatcheting(
			common.NewCorrelatedObject(after.content.Object, before.content.Object, &model.Structural{Structural: u.kind.structure})))
	}
	broken, _ := u.kind.rules.Validate(ctx, nil, nil, after.content.Object, before.content.Object, celconfig.RuntimeCELCostBudget, options...)

	a := assessment{details: map[string]string{}, content: after.content.Object}
	for _, err := range broken {
		a.details[after.locate(err.Field).path.String()] = err.Detail
	}
	after.explain(errs, nil)
	after.explainRules(broken)
	a.faults = after.verdict().Faults
	return a
}
