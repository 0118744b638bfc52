package apiserver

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
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// customObject is a custom resource on its way through the server.
type customObject struct {
	Request
	kind     *customKind
	strategy strategy
	// content is what the server validates: decoded and defaulted.
	content unstructured.Unstructured
	faults  []Fault
	doubts  doubts
	// upsets are the fields that a CEL rule would not find as the schema promises.
	upsets []diag.Path
	// metadata holds the decoder of the object's own metadata and of each embedded resource's, by path.
	metadata map[string]*decoder
	embedded []diag.Path
	// path leads to the node that is being read.
	path  diag.Path
	index tree.Index
	// unchecked is set if a rule could not be run.
	unchecked bool
}

func createCustom(request Request) Verdict {
	o := readCustom(request)
	if o == nil {
		return Verdict{Unchecked: true}
	}
	ctx := context.Background()
	errs := o.discardedRepeats()
	o.strategy.PrepareForCreate(ctx, &o.content)
	o.explain(append(errs, o.strategy.Validate(ctx, &o.content)...), o.strategy.WarningsOnCreate(ctx, &o.content))
	broken, _ := o.kind.rules.Validate(ctx, nil, nil, o.content.Object, nil, celconfig.RuntimeCELCostBudget)
	o.explainRules(broken)
	o.faults = append(o.faults, serverWrittenFaults(request)...)
	return o.verdict()
}

// DefaultedCustom returns a custom resource as admission would see it.
// It returns false if the object does not decode, or there is no schema for it.
func DefaultedCustom(request Request) (content map[string]any, ok bool) {
	guarded(request, func() Verdict {
		o := readCustom(request)
		if o == nil {
			return Verdict{}
		}
		o.explain(nil, nil)
		if !slices.ContainsFunc(o.faults, func(f Fault) bool { return f.Reason == UnknownField || f.Reason == WrongType }) {
			o.strategy.PrepareForCreate(context.Background(), &o.content)
			content, ok = o.content.Object, true
		}
		return Verdict{}
	})
	return content, ok
}

// readCustom decodes and defaults the request's object. It returns nil if there is no schema for it.
func readCustom(request Request) *customObject {
	if request.Definition == nil || request.Object.Kind() != tree.Map {
		return nil
	}
	kind := request.Definition.kind(request)
	if kind == nil {
		return nil
	}
	o := &customObject{Request: request, kind: kind, metadata: map[string]*decoder{}}
	o.content.Object = o.readMap(request.Object, kind.structure, reading{})
	o.content.SetGroupVersionKind(request.GVK)
	o.address()
	defaulting.Default(o.content.Object, kind.structure)
	return o
}

// address gives the object the name and namespace that it would have in the cluster.
func (o *customObject) address() {
	if o.content.GetName() == "" {
		prefix := o.content.GetGenerateName()
		o.content.SetName(cmp.Or(prefix[:min(len(prefix), names.MaxGeneratedNameLength)], "unnamed") + "xxxxx")
		o.upsets = append(o.upsets, diag.At("metadata", "name"))
		if prefix == "" {
			o.metadata[""].doubts.add(diag.At("metadata", "name"), doubtWithin)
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
func (o *customObject) discardedRepeats() field.ErrorList {
	status, present := o.content.Object["status"]
	if !present || !o.ServerSide || o.kind.status == nil {
		return nil
	}
	return listtype.ValidateListSetsAndMaps(nil, o.kind.structure, map[string]any{"status": status})
}

func (o *customObject) verdict() Verdict {
	if slices.ContainsFunc(o.faults, isOfSchema) && o.kind.unsound() {
		return Verdict{Unchecked: true}
	}
	if o.kind.deprecation != nil {
		o.faults = append(o.faults, *o.kind.deprecation)
	}
	// The server's code walks maps.
	slices.SortStableFunc(o.faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Path.String(), b.Path.String()), cmp.Compare(a.Message, b.Message))
	})
	return Verdict{Faults: o.faults, Unchecked: o.unchecked}
}

// isOfSchema reports whether a fault could be the schema's doing.
func isOfSchema(fault Fault) bool { return !fault.Path.HasPrefix(diag.At("metadata")) }
