package snapshot

import (
	"bytes"
	"encoding/json"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/quantity"
	"github.com/knvet/knvet/internal/read/managed"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Claim is a field of a manifest that another manager set on the live object.
type Claim struct {
	Manager string
	Path    diag.Path
}

// Claims reads a live object's managedFields. It leaves out a field that the applier
// shares, and one that has the declared value in an object that it has yet to apply.
func Claims(live *manifest.Object, declared *tree.Node, applier string) (claims []Claim) {
	entries := live.Metadata.Get("managedFields").Items()
	own := map[string]bool{}
	for _, entry := range entries {
		if entry.Get("manager").Str() == applier {
			for path := range fieldsOf(&entry).All() {
				for end := range path {
					own[path[:end+1].String()] = true
				}
			}
		}
	}
	for _, entry := range entries {
		if entry.Get("subresource").Str() == "status" {
			continue
		}
		for path := range fieldsOf(&entry).Leaves().All() {
			at, wanted := managed.Find(declared, path)
			// Two managers can only agree on an entry of a set.
			if own[path.String()] || path[len(path)-1].Value != nil || !wanted.IsSet() || wanted.Kind() == tree.Map || at[0].Key == "status" {
				continue
			}
			// A snapshot has no Secret's values to compare.
			_, held := managed.Find(live.Tree(), path)
			if len(own) > 0 || !holds(held, wanted) && (!live.Is(known.Secret) || held.Str() != "") {
				claims = append(claims, Claim{entry.Get("manager").Str(), at})
			}
		}
	}
	return claims
}

// fieldsOf takes an entry that does not parse for an empty one.
func fieldsOf(entry *tree.Node) *fieldpath.Set {
	fields := &fieldpath.Set{}
	if text, err := json.Marshal(entry.Get("fieldsV1").Object()); err != nil || fields.FromJSON(bytes.NewReader(text)) != nil {
		return &fieldpath.Set{}
	}
	return fields
}

// holds reports whether a live value is the declared one, but for defaults and the spelling of quantities.
func holds(live, declared *tree.Node) bool {
	switch declared.Kind() {
	case tree.Map:
		return !slices.ContainsFunc(declared.Children, func(field tree.Node) bool { return field.IsSet() && !holds(live.Get(field.Key), &field) })
	case tree.List:
		return slices.EqualFunc(live.Items(), declared.Children, func(a, b tree.Node) bool { return holds(&a, &b) })
	}
	if !live.IsSet() {
		return declared.Text == "" || declared.Text == "0" || declared.Kind() == tree.Bool && !declared.Bool()
	}
	a, notA := quantity.Parse(live.Text)
	b, notB := quantity.Parse(declared.Text)
	return live.Kind() == declared.Kind() && live.Plain() == declared.Plain() || notA == nil && notB == nil && a.Equal(b)
}
