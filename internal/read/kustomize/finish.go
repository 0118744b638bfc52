package kustomize

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/knvet/knvet/internal/read/tree"
)

// internalAnnotations are dropped from the output. Those that buildMetadata asks for are among them, as no check depends on them.
var internalAnnotations = slices.Concat(resource.BuildAnnotations, []string{"config.kubernetes.io/origin", "alpha.config.kubernetes.io/transformations"})

// finish does what only the top of a build does, and returns the output.
func (l *layer) finish(a *accumulator) ([]Object, error) {
	for _, stage := range []func(*accumulator) error{l.hashNames, l.b.fixReferences, l.b.resolveVars, l.dropLocalConfig, l.sort, l.labelAsManaged} {
		l.b.follow(Place{File: l.file})
		if err := stage(a); err != nil {
			return nil, err
		}
	}
	l.b.findUnhashed(a.objects)
	output := make([]Object, len(a.objects))
	for i, o := range a.objects {
		l.b.follow(o.source.Place)
		if err := dropAnnotations(o.Resource, internalAnnotations...); err != nil {
			return nil, err
		}
		if l.b.NumericKeys {
			tree.QuoteNumericKeys(o.YNode())
		}
		data, err := encode(o.Resource)
		if err != nil {
			return nil, &Failure{Cause: Unencodable, Words: err.Error()}
		}
		output[i] = Object{JSON: data, Source: o.source, Patched: o.patched, Unfinished: o.unfinished, History: o.history}
	}
	return output, nil
}

func (l *layer) hashNames(a *accumulator) error {
	plugin := &hashTransformer{}
	if err := plugin.Config(l.helpers(), nil); err != nil {
		return err
	}
	return a.change(Step{Kind: Derived}, a.objects, plugin.Transform)
}

func (l *layer) dropLocalConfig(a *accumulator) error {
	var kept []*object
	for _, o := range a.objects {
		meta, err := o.GetValidatedMetadata()
		if err != nil {
			l.b.follow(o.source.Place)
			return err
		}
		if mark, marked := meta.Annotations[konfig.IgnoredByKustomizeAnnotation]; !marked || mark == "false" {
			kept = append(kept, o)
		}
	}
	a.objects, a.identities = kept, nil
	return a.checkUnique()
}

// managedBy is what the kustomize command writes. Its library would write kustomize-(devel), which is no valid label.
const managedBy = "kustomize-v5.8.2"

func (l *layer) labelAsManaged(a *accumulator) error {
	if !l.asks(types.ManagedByLabelOption) {
		return nil
	}
	l.follow("buildMetadata")
	return l.run(a, &labelTransformer{
		Labels: map[string]string{konfig.ManagedbyLabelKey: managedBy}, FieldSpecs: ownLabels,
	})
}

// sort follows the field sortOptions. Without it, objects stay in the order of their entries.
func (l *layer) sort(a *accumulator) error {
	options := l.SortOptions
	l.follow("sortOptions")
	switch {
	case options == nil, options.Order == types.FIFOSortOrder && options.LegacySortOptions == nil:
		return nil
	case options.Order != types.LegacySortOrder:
		return errors.New("the order must be legacy, or fifo without legacySortOptions")
	}
	ids := map[*object]resid.ResId{}
	for _, o := range a.objects {
		ids[o] = o.CurId()
	}
	slices.SortFunc(a.objects, func(x, y *object) int {
		first, second := ids[x], ids[y]
		return cmp.Or(
			compareKinds(first.Gvk, second.Gvk, options.LegacySortOptions),
			strings.Compare(cmp.Or(first.Namespace, "~")+"|"+first.Name, cmp.Or(second.Namespace, "~")+"|"+second.Name),
		)
	})
	return nil
}

func compareKinds(x, y resid.Gvk, order *types.LegacySortOptions) int {
	if order == nil {
		switch {
		case x.Equals(y):
			return 0
		case x.IsLessThan(y):
			return -1
		default:
			return 1
		}
	}
	rank := func(kind resid.Gvk) int {
		if i := slices.Index(order.OrderFirst, kind.Kind); i >= 0 {
			return i - len(order.OrderFirst)
		}
		return slices.Index(order.OrderLast, kind.Kind) + 1
	}
	spelling := func(kind resid.Gvk) string { return cmp.Or(kind.Group, "~") + "_" + kind.Version + "_" + kind.Kind }
	return cmp.Or(cmp.Compare(rank(x), rank(y)), strings.Compare(spelling(x), spelling(y)))
}
