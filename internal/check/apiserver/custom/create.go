// Package custom runs the server's own code on custom resources, against their definitions.
package custom

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/registry"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// object is a custom resource on its way through the server.
type object struct {
	api.Request
	kind     *Kind
	strategy registry.Strategy
	// content is what the server validates: decoded and defaulted.
	content unstructured.Unstructured
	faults  []api.Fault
	masked  decode.Mask
	// faultyPaths are the fields that a CEL rule would not find as the schema promises.
	faultyPaths []diag.Path
	// metadata holds the decoder of the object's own metadata and of each embedded resource's, by path.
	metadata map[string]*decode.Decoder
	embedded []diag.Path
	// path leads to the node that is being read.
	path  diag.Path
	index tree.Index
	// unchecked says why a rule could not be run.
	unchecked string
}

// Create returns what the server says when the object does not exist yet.
func (k *Kind) Create(request api.Request) api.Verdict {
	o := k.read(request)
	ctx := context.Background()
	errs := o.discardedRepeats()
	o.strategy.PrepareForCreate(ctx, &o.content)
	o.explainSchema(append(errs, o.strategy.Validate(ctx, &o.content)...), o.strategy.WarningsOnCreate(ctx, &o.content))
	o.explainRules(o.runRules(nil))
	o.faults = append(o.faults, api.ServerWrittenFaults(request)...)
	return o.verdict()
}

// Defaulted returns the object as admission would see it, or false if it does not decode.
func (k *Kind) Defaulted(request api.Request) (map[string]any, bool) {
	o := k.read(request)
	if o.explainSchema(nil, nil); slices.ContainsFunc(o.faults, api.Fault.Undecodable) {
		return nil, false
	}
	o.strategy.PrepareForCreate(context.Background(), &o.content)
	return o.content.Object, true
}

// read decodes and defaults the request's object.
func (k *Kind) read(request api.Request) *object {
	o := &object{Request: request, kind: k, metadata: map[string]*decode.Decoder{}}
	o.content.Object = o.readMap(request.Object, k.structure, inherited{})
	o.content.SetGroupVersionKind(request.GVK)
	o.address()
	defaulting.Default(o.content.Object, k.structure)
	return o
}

// address gives the object the name and namespace that it would have in the cluster.
func (o *object) address() {
	if o.content.GetName() == "" {
		prefix := o.content.GetGenerateName()
		o.content.SetName(api.GeneratedName(prefix))
		o.faultyPaths = append(o.faultyPaths, diag.At("metadata", "name"))
		if prefix == "" {
			o.metadata[""].Masked.Add(diag.At("metadata", "name"), decode.Subtree)
		}
	}
	namespace := cmp.Or(o.Namespace, o.content.GetNamespace())
	if o.kind.scope == apiextensions.ClusterScoped {
		o.strategy = o.kind.clusterScoped
		o.content.SetNamespace("")
	} else {
		o.strategy = o.kind.namespaced
		o.content.SetNamespace(cmp.Or(namespace, metav1.NamespaceDefault))
	}
	o.content.SetManagedFields(nil)
}

// discardedRepeats finds the repeated entries of a status, which server-side apply refuses before the server discards it.
func (o *object) discardedRepeats() field.ErrorList {
	status, present := o.content.Object["status"]
	if !present || !o.ServerSide || o.kind.status == nil {
		return nil
	}
	return listtype.ValidateListSetsAndMaps(nil, o.kind.structure, map[string]any{"status": status})
}

func (o *object) verdict() api.Verdict {
	if slices.ContainsFunc(o.faults, isOfSchema) && o.kind.refused() {
		return api.Verdict{Unchecked: o.kind.invalidSchema()}
	}
	if o.kind.deprecation != nil {
		o.faults = append(o.faults, *o.kind.deprecation)
	}
	// The server's code walks maps.
	slices.SortStableFunc(o.faults, func(a, b api.Fault) int {
		return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Message, b.Message))
	})
	return api.Verdict{Faults: o.faults, Unchecked: o.unchecked}
}

// isOfSchema reports whether a fault could be the schema's doing.
func isOfSchema(fault api.Fault) bool { return !fault.Path.HasPrefix(diag.At("metadata")) }
