// Package diff finds the fields in which two versions of an object differ.
package diff

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Value is an object, or a part of one. Actual is compared, and Shown is reported. Shown has the same shape,
// and something else in place of each Secret's value. Both are nil for an absent value.
type Value struct{ Actual, Shown *tree.Node }

func (v Value) child(i int) Value { return Value{&v.Actual.Children[i], &v.Shown.Children[i]} }

// Fields returns the changed fields, in the order of the new object. What has only moved is left out.
func Fields(before, after Value) []diag.FieldChange {
	d := differ{changes: []diag.FieldChange{}}
	d.compare(nil, before, after)
	return d.changes
}

// ignored are the fields that identify an object, and those that no applier writes.
var ignored = []diag.Path{diag.AtName, diag.AtNamespace, diag.At("status"), diag.At("sops")}

// keyedMaps are shown key by key, even where the whole map comes or goes.
var keyedMaps = []string{"metadata", "labels", "annotations", "data", "stringData", "binaryData"}

type differ struct{ changes []diag.FieldChange }

func (d *differ) add(path diag.Path, before, after Value) {
	d.changes = append(d.changes, diag.FieldChange{Path: path, Old: before.Shown.Plain(), New: after.Shown.Plain()})
}

func (d *differ) compare(path diag.Path, before, after Value) {
	was, is := before.Actual, after.Actual
	switch {
	case !was.IsSet() && !is.IsSet():
	case slices.ContainsFunc(ignored, path.HasPrefix):
	case areMaps(path, was, is):
		d.compareMaps(path, before, after)
	case was.Kind() == tree.List && is.Kind() == tree.List:
		d.compareLists(path, before, after)
	case scalarOf(was) != scalarOf(is):
		d.add(path, before, after)
	}
}

func areMaps(path diag.Path, was, is *tree.Node) bool {
	if was.IsSet() && is.IsSet() {
		return was.Kind() == tree.Map && is.Kind() == tree.Map
	}
	return max(was.Kind(), is.Kind()) == tree.Map && slices.Contains(keyedMaps, lastKey(path))
}

func lastKey(path diag.Path) string {
	if len(path) == 0 {
		return ""
	}
	return path[len(path)-1].Key
}

func (d *differ) compareMaps(path diag.Path, before, after Value) {
	left := make(map[string]Value, len(before.Actual.Fields()))
	for i, field := range before.Actual.Fields() {
		left[field.Key] = before.child(i)
	}
	for i, field := range after.Actual.Fields() {
		is := after.child(i)
		d.compare(path.Key(is.Shown.Key), left[field.Key], is)
		delete(left, field.Key)
	}
	for _, field := range before.Actual.Fields() {
		if was, isGone := left[field.Key]; isGone {
			d.compare(path.Key(was.Shown.Key), was, Value{})
		}
	}
}
