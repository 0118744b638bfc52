package kustomizer

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// change is what became of a field between two versions of an object.
type change uint8

const (
	// kept is a field that is the same in both, or missing from both.
	kept change = iota
	// added is also a missing field whose parent was added.
	added
	removed
	altered
	// changedInside is a map or list that is in both.
	changedInside
)

// follow returns the path that a field had in an earlier version, where lists may have had another order.
func (o *origin) follow(before, after *tree.Node, path diag.Path) (diag.Path, change) {
	earlier := slices.Clone(path)
	for i, step := range path {
		child := o.lookup.Child(after, step)
		if step.InList && child != nil {
			earlier[i].Index = counterpart(before, after, step.Index)
		}
		switch before, after = o.lookup.Child(before, earlier[i]), child; {
		case before == nil && after == nil:
			return earlier, kept
		case before == nil:
			return earlier, added
		case after == nil:
			return earlier, removed
		}
	}
	switch {
	case equal(before, after):
		return earlier, kept
	case before.Kind() == after.Kind() && after.Kind() >= tree.List:
		return earlier, changedInside
	default:
		return earlier, altered
	}
}

// mergeKeys are the fields by which Kubernetes' lists are merged, the most telling first.
var mergeKeys = []string{"mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey", "type"}

// counterpart returns the position in another list of the i'th item of a list, or -1.
func counterpart(other, list *tree.Node, i int) int {
	items, others := list.Items(), other.Items()
	if len(items) == len(others) && equal(&items[i], &others[i]) {
		return i
	}
	// Of several that are alike, the n'th stands for the n'th.
	nth := func(alike func(*tree.Node) bool) int {
		rank := 0
		for j := range items[:i] {
			rank += points(alike(&items[j]), 1)
		}
		for j := range others {
			if alike(&others[j]) {
				if rank--; rank < 0 {
					return j
				}
			}
		}
		return -1
	}
	if j := nth(func(item *tree.Node) bool { return equal(item, &items[i]) }); j >= 0 {
		return j
	}
	for _, key := range mergeKeys {
		if value := items[i].Get(key); value != nil {
			if j := nth(func(item *tree.Node) bool { return equal(item.Get(key), value) }); j >= 0 {
				return j
			}
		}
	}
	if len(items) == len(others) {
		return i
	}
	return -1
}

// equal ignores the order of keys, and the type of a scalar, which kustomize changes in labels and annotations.
func equal(a, b *tree.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind() < tree.List && b.Kind() < tree.List:
		return a.Text == b.Text || a.Kind() == b.Kind() && a.Plain() == b.Plain()
	case a.Kind() != b.Kind() || len(a.Children) != len(b.Children):
		return false
	}
	var index tree.Index
	for i := range a.Children {
		if !equal(&a.Children[i], index.Child(b, a.StepTo(i))) {
			return false
		}
	}
	return true
}
