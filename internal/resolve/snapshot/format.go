package snapshot

import (
	"bytes"
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/kube/known"
)

// FormatVersion is the newest format that knvet reads. It goes up when an older knvet
// would draw a wrong conclusion from a newer file. Format 1 has no Withheld, and is written where it will do.
const FormatVersion = 2

const apiVersion = "fn.kpt.dev/v1alpha1"

// Header is what a ClusterSnapshot says beside its objects. Users store it: never change a field.
type Header struct {
	FormatVersion int    `json:"formatVersion"`
	ServerVersion string `json:"serverVersion,omitempty"`
	// Searched is where an object that the snapshot lacks did not exist, and Unread where it could not look.
	Searched []Area `json:"searched,omitempty"`
	Unread   []Area `json:"unread,omitempty"`
	// Unserved lists the package's custom kinds that the cluster does not have, as KIND.GROUP. The first release did not write it.
	Unserved []string `json:"unserved"`
}

// Area is a part of a cluster: the objects of a kind, narrowed by each field that is set.
type Area struct {
	Group     string   `json:"group,omitempty"`
	Kind      string   `json:"kind"`
	Namespace string   `json:"namespace,omitempty"`
	Names     []string `json:"names,omitempty"`
	Only      Filter   `json:"only,omitempty"`
	// Reason says why an area is unread.
	Reason string `json:"reason,omitempty"`
}

// Filter narrows an area by its objects' content.
type Filter string

const (
	// ReconcilerBindings are those with a subject that may be one of Config Sync's reconcilers.
	ReconcilerBindings Filter = "reconciler-bindings"
	// AggregatedRoles are the ClusterRoles with an aggregationRule.
	AggregatedRoles Filter = "aggregated-roles"
)

// GroupKind is the kind of the area's objects.
func (a Area) GroupKind() schema.GroupKind { return schema.GroupKind{Group: a.Group, Kind: a.Kind} }

// Marshal returns a ClusterSnapshot as YAML. The order of areas, names and objects does not affect it.
func Marshal(header Header, objects []*unstructured.Unstructured) ([]byte, error) {
	objects = slices.SortedFunc(slices.Values(objects), func(a, b *unstructured.Unstructured) int {
		return cmp.Or(
			cmp.Compare(a.GroupVersionKind().Group, b.GroupVersionKind().Group), cmp.Compare(a.GetKind(), b.GetKind()),
			cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	body, err := yaml.Marshal(map[string][]*unstructured.Unstructured{"objects": append([]*unstructured.Unstructured{}, objects...)})
	if err != nil {
		return nil, err
	}
	header.FormatVersion, header.Searched, header.Unread = 1, joined(header.Searched), joined(header.Unread)
	header.Unserved = append([]string{}, slices.Compact(slices.Sorted(slices.Values(header.Unserved)))...)
	if bytes.Contains(body, []byte(Withheld)) {
		header.FormatVersion = FormatVersion
	}
	text := []byte("apiVersion: " + apiVersion + "\nkind: " + known.ClusterSnapshot.Kind +
		"\nmetadata:\n  name: cluster\n  annotations:\n    " + known.LocalConfig + ": \"true\"\n")
	head, err := yaml.Marshal(header)
	return slices.Concat(text, head, body), err
}

// joined sorts areas, and makes one of those that differ only in their names.
func joined(areas []Area) (result []Area) {
	order := func(a, b Area) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Only, b.Only), cmp.Compare(a.Reason, b.Reason), cmp.Compare(min(len(a.Names), 1), min(len(b.Names), 1)))
	}
	for _, area := range slices.SortedFunc(slices.Values(areas), order) {
		if last := len(result) - 1; last >= 0 && order(result[last], area) == 0 {
			result[last].Names = append(result[last].Names, area.Names...)
		} else {
			area.Names = slices.Clone(area.Names)
			result = append(result, area)
		}
	}
	for i := range result {
		slices.Sort(result[i].Names)
		result[i].Names = slices.Compact(result[i].Names)
	}
	return result
}
