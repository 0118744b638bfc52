package pattern

import (
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// ResolvePatch returns the strategic merge patch that a patch with anchors comes to for an object. That is nil if there
// is nothing to change. If unknown is set, it names what a condition depends on, and the patch means nothing.
func ResolvePatch(written, object map[string]any) (patch map[string]any, unknown string) {
	var r resolver
	resolved, failed := r.resolveMap(written, object)
	if failed != Plain || len(resolved) == 0 {
		return nil, r.unknown
	}
	return resolved, r.unknown
}

// resolver has methods that return a part of the patch, and the anchor whose condition failed there, or Plain.
type resolver struct{ unknown string }

// resolve also reports whether anything is left of the part.
func (r *resolver) resolve(written, current any) (resolved any, keep bool, failed Anchor) {
	switch written := written.(type) {
	case map[string]any:
		fields, failed := r.resolveMap(written, current)
		return fields, len(fields) > 0, failed
	case []any:
		items, failed := r.resolveList(written, current)
		return items, len(items) > 0 || len(written) == 0, failed
	}
	return written, true, Plain
}

func (r *resolver) resolveMap(written map[string]any, current any) (map[string]any, Anchor) {
	object, _ := current.(map[string]any)
	for _, anchor := range []Anchor{Global, Conditional} {
		if !r.conditionsHold(anchor, written, object) {
			return nil, anchor
		}
	}
	resolved := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		anchor, name := ParseKey(key)
		old, found := object[name]
		if anchor == AddIfAbsent && found || anchor.isCondition() && !addsFields(written[key]) {
			continue
		}
		if anchor.isCondition() || anchor == AddIfAbsent {
			r.noteUnknown(plugin.UnknownIn(old))
		}
		value, keep, failed := r.resolve(written[key], old)
		if failed != Plain {
			return nil, failed
		}
		if keep {
			resolved[name] = value
		}
	}
	return resolved, Plain
}

// addsFields reports whether the value of a condition is itself a patch, as in (emptyDir): {+(sizeLimit): 1Gi}.
func addsFields(written any) bool {
	fields, _ := written.(map[string]any)
	for key := range fields {
		if anchor, _ := ParseKey(key); anchor == AddIfAbsent {
			return true
		}
	}
	return false
}

func (r *resolver) conditionsHold(wanted Anchor, written, object map[string]any) bool {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		anchor, name := ParseKey(key)
		if anchor != wanted {
			continue
		}
		value, found := object[name]
		if !found {
			return false
		}
		if addsFields(written[key]) {
			continue
		}
		result := New(written[key]).Match(value)
		r.noteUnknown(result.Unknown)
		if result.Status != Pass {
			return false
		}
	}
	return true
}

func (r *resolver) noteUnknown(unknown string) {
	if r.unknown == "" {
		r.unknown = unknown
	}
}

// resolveList keeps the items without anchors. One with anchors stands for each item of the list that it matches.
func (r *resolver) resolveList(written []any, current any) ([]any, Anchor) {
	list, _ := current.([]any)
	resolved := []any{}
	for _, item := range written {
		fields, _ := item.(map[string]any)
		switch {
		case hasAnchor(fields, func(a Anchor) bool { return a == Global }):
			if !r.someItemMatches(fields, list) {
				return nil, Global
			}
		case hasAnchor(fields, func(a Anchor) bool { return a == Conditional || a == AddIfAbsent }):
			resolved = append(resolved, r.patchEachItem(fields, list)...)
		default:
			if value, keep, _ := r.resolve(item, nil); keep {
				resolved = append(resolved, value)
			}
		}
	}
	return resolved, Plain
}

func (r *resolver) someItemMatches(written map[string]any, list []any) bool {
	return slices.ContainsFunc(list, func(item any) bool {
		_, failed := r.resolveMap(written, item)
		return failed == Plain
	})
}

// patchEachItem can reach only the items that have a name, as in Kyverno.
func (r *resolver) patchEachItem(written map[string]any, list []any) (patches []any) {
	for _, item := range list {
		fields, _ := item.(map[string]any)
		patch, _ := r.resolveMap(written, item)
		if len(patch) > 0 && fields["name"] != nil {
			patch["name"] = fields["name"]
			patches = append(patches, patch)
		}
	}
	return patches
}
