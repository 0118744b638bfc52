package merge

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/knvet/knvet/internal/check/apiserver/api"
)

// Typed gives content the kind's schema, by which its fields are told apart and compared.
func Typed(rules api.MergeRules, content map[string]any) (*typed.TypedValue, error) {
	object := &unstructured.Unstructured{Object: maps.Clone(content)}
	object.SetGroupVersionKind(rules.GVK)
	return rules.Types().ObjectToTyped(object, typed.AllowDuplicates)
}

// FieldsOf returns the fields that a manifest sets.
func FieldsOf(rules api.MergeRules, manifest map[string]any) (*fieldpath.Set, error) {
	value, err := Typed(rules, manifest)
	if err != nil {
		return nil, err
	}
	return value.ToFieldSet()
}

// kubectlClientSide is the manager of whatever applies client-side with kubectl's code and no name of its own.
const kubectlClientSide = "kubectl-client-side-apply"

// Ownership returns the fields that the applier set last time, as far as that is known, and those that other managers own.
func Ownership(rules api.MergeRules, request api.Request, live api.Live) (own, others *fieldpath.Set, err error) {
	own, others = &fieldpath.Set{}, &fieldpath.Set{}
	if last := lastManifest(request, live); last != nil {
		if own, err = FieldsOf(rules, last); err != nil || live.Applied {
			return own, others, err
		}
	}
	var entries []metav1.ManagedFieldsEntry
	if err := live.Object.Get("metadata", "managedFields").Decode(&entries); err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		fields := &fieldpath.Set{}
		if entry.FieldsV1 == nil || fields.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
			continue
		}
		switch {
		case request.ServerSide && isOwnApply(entry, live):
			// Of several names that it may have, the merge takes the last.
			own, others = fields, others.Union(own)
		case request.ServerSide || entry.Manager != kubectlClientSide && !slices.Contains(live.Managers, entry.Manager):
			others = others.Union(fields)
		}
	}
	return own, others, nil
}
