package apiserver

import (
	"errors"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/builtin"
	"github.com/knvet/knvet/internal/check/apiserver/merge"
	"github.com/knvet/knvet/internal/check/apiserver/outcome"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Update returns what the server says when the object is applied over a live one.
// What would be refused in a new object stands only if the update is refused for it too.
func Update(request Request, live Live) Verdict {
	created := Create(request)
	if created.Unchecked != "" || api.HasReason(created.Faults, Internal) || !live.Applied && isStub(live.Object, request.Object) {
		return created
	}
	verdict := notCompared(created, unfitLiveObject)
	// A snapshot may hold what no server would, and a panic over that is no fault of the manifest.
	withKind(request, func(k api.Kind) Verdict {
		verdict = update(k, request, live, created)
		return Verdict{}
	})
	return verdict
}

const unfitLiveObject = "the live object does not fit the kind's schema"

// notCompared is the verdict on an update that cannot be worked out. A manifest that is refused by itself needs no more.
func notCompared(created Verdict, why string) Verdict {
	if !api.HasReason(created.Faults, UnknownField, WrongType, RepeatedEntry, Invalid) {
		created.Unchecked = why + ", so the update is not checked"
	}
	return created
}

// isStub recognises a live object that was written only for its metadata.
func isStub(live, manifest *tree.Node) bool {
	hasContent := func(object *tree.Node) bool {
		return slices.ContainsFunc(object.Fields(), func(field tree.Node) bool {
			return !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, field.Key)
		})
	}
	return !hasContent(live) && hasContent(manifest)
}

func update(k api.Kind, request Request, live Live, created Verdict) (verdict Verdict) {
	request.Namespace = live.Object.Get("metadata", "namespace").Str()
	stored := k.Stored(request, live)
	if stored == nil {
		return notCompared(created, unfitLiveObject)
	}
	manifest, undecoded := decodable(request.Object, created.Faults)
	old := api.MustTree(stored)
	merged, err := merge.Apply(k.MergeRules(), request, live, stored, manifest)
	if refusal, is := errors.AsType[*merge.PatchError](err); is && !api.HasReason(created.Faults, UnknownField, WrongType, Invalid) {
		return Verdict{Faults: append(created.Faults, outcome.PatchFault(refusal, live))}
	}
	if err != nil {
		return notCompared(created, "the manifest cannot be merged into the live object as the snapshot has it")
	}
	c := &comparison{Request: request, kind: k, live: live, old: old, merged: merged, undecoded: undecoded}
	c.after = k.ValidateUpdate(request, merged.Object, old)

	refused := refusedFields(c.after.Faults)
	verdict.Faults = slices.DeleteFunc(slices.Clone(created.Faults), func(f Fault) bool {
		return f.Reason == Invalid && len(undecoded) == 0 && !refused[withoutIndexes(f.Path)] && !f.Path.HasPrefix(diag.At("metadata", "managedFields"))
	})
	verdict.Faults = append(verdict.Faults, c.refusedChanges(refusedFields(created.Faults))...)
	if api.IsSecret(request) && !live.Applied && api.LacksValues(live.Object) && live.Object.Get("immutable").Bool() {
		verdict.Unchecked = "it is immutable, and the snapshot holds no values to compare it with"
	}
	accepted := !api.HasReason(slices.Concat(verdict.Faults, c.after.Faults), UnknownField, WrongType, Invalid, Immutable)
	// Without the last manifest, a client-side merge is only a guess.
	if b, is := k.(*builtin.Kind); is && accepted && len(undecoded) == 0 && !request.Replace && (merged.Exact || request.ServerSide) {
		verdict.Faults = append(verdict.Faults, ineffectiveChanges(b, request, live, c.after.Content, created)...)
	}
	return verdict
}

// ineffectiveChanges leaves out the fields that have a fault already, such as one that the server drops.
func ineffectiveChanges(k *builtin.Kind, request Request, live Live, stored map[string]any, created Verdict) []Fault {
	fresh := k.Fresh(request)
	if fresh == nil {
		return nil
	}
	faults := outcome.Faults(outcome.Update{Request: request, Live: live, Rules: k.MergeRules(), Stored: stored, Fresh: fresh})
	return slices.DeleteFunc(faults, func(f Fault) bool {
		return slices.ContainsFunc(created.Faults, func(other Fault) bool { return other.Reason == Dropped && f.Path.HasPrefix(other.Path) })
	})
}

// decodable returns the manifest without the fields that did not decode, and those fields.
func decodable(object *tree.Node, faults []Fault) (content map[string]any, undecoded []diag.Path) {
	content = object.Object()
	for _, fault := range faults {
		if fault.Undecodable() && len(fault.Path) > 0 {
			setAt(content, fault.Path, nil)
			undecoded = append(undecoded, fault.Path)
		}
	}
	setAt(content, diag.At("metadata", "managedFields"), nil)
	return content, undecoded
}

// refusedFields returns where the faults that refuse a value are, whichever entry of a list has them.
func refusedFields(faults []Fault) map[string]bool {
	fields := map[string]bool{}
	for _, fault := range faults {
		if fault.Reason == Invalid || fault.Reason == TooLarge || fault.Reason == RepeatedEntry {
			fields[withoutIndexes(fault.Path)] = true
		}
	}
	return fields
}

// withoutIndexes leaves out the indexes, which a merge may shift.
func withoutIndexes(path diag.Path) string {
	var keys []string
	for _, step := range path {
		if !step.InList {
			keys = append(keys, step.Key)
		}
	}
	return strings.Join(keys, "\x00")
}

// setAt replaces what is at a path with a node, or deletes it for nil. It does nothing if the parent is missing.
func setAt(content any, path diag.Path, node *tree.Node) {
	step := path[0]
	switch parent := content.(type) {
	case map[string]any:
		switch {
		case len(path) > 1:
			setAt(parent[step.Key], path[1:], node)
		case node == nil:
			delete(parent, step.Key)
		default:
			parent[step.Key] = node.Plain()
		}
	case []any:
		if !step.InList || step.Index >= len(parent) {
			return
		}
		if len(path) > 1 {
			setAt(parent[step.Index], path[1:], node)
		} else {
			parent[step.Index] = node.Plain()
		}
	}
}
