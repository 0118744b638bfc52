package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Live is the object that a request would update.
type Live struct {
	GVK    schema.GroupVersionKind
	Object *tree.Node
	// Managers are the names under which the applier may have applied it server-side.
	Managers []string
	// Applied is set if Object is the manifest that the applier sent last, not the server's record of it.
	Applied bool
}

// updatable is a kind as far as updating goes. Content is in the version of the request.
type updatable interface {
	// stored returns a live object as the server holds it, with its defaults, or nil if that cannot be told.
	stored(live Live) map[string]any
	// mergeRules tells how the kind's lists and maps are merged.
	mergeRules() mergeRules
	validateUpdate(object, old *tree.Node) assessment
}

// assessment is what the server makes of replacing one object with another.
type assessment struct {
	faults []Fault
	// details holds the server's own words, by the path of their field.
	details map[string]string
	// content is the new object as validation saw it.
	content map[string]any
}

// Update tells what the server says when the object is applied over a live one.
// What would be refused in a new object stands only if the update is refused for it too.
func Update(request Request, live Live) Verdict {
	created := Create(request)
	if created.Unchecked || hasReason(created.Faults, Internal) || !live.Applied && isStub(live.Object, request.Object) {
		return created
	}
	var verdict Verdict
	compared := false
	// A snapshot may hold what no server would, and a panic over that is no fault of the manifest.
	guarded(request, func() Verdict {
		verdict, compared = update(request, live, created)
		return Verdict{}
	})
	if !compared {
		return Verdict{Faults: created.Faults, Unchecked: !hasReason(created.Faults, UnknownField, WrongType, RepeatedEntry, Invalid)}
	}
	return verdict
}

func hasReason(faults []Fault, reasons ...Reason) bool {
	return slices.ContainsFunc(faults, func(f Fault) bool { return slices.Contains(reasons, f.Reason) })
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

func update(request Request, live Live, created Verdict) (verdict Verdict, compared bool) {
	request.Namespace = live.Object.Get("metadata", "namespace").Str()
	kind := updatableOf(request)
	if kind == nil {
		return verdict, false
	}
	stored := kind.stored(live)
	if stored == nil {
		return verdict, false
	}
	manifest, undecoded := decodable(request.Object, created.Faults)
	old := mustTree(stored)
	merged, err := kind.mergeRules().apply(request, live, stored, manifest)
	if err != nil {
		return verdict, false
	}
	c := &comparison{Request: request, kind: kind, live: live, old: old, merged: merged, undecoded: undecoded}
	c.after = kind.validateUpdate(merged.object, old)

	refused := shapesOf(c.after.faults)
	verdict.Faults = slices.DeleteFunc(slices.Clone(created.Faults), func(f Fault) bool {
		return f.Reason == Invalid && len(undecoded) == 0 && !refused[pathShape(f.Path)] && !f.Path.HasPrefix(diag.At("metadata", "managedFields"))
	})
	verdict.Faults = append(verdict.Faults, c.refusedChanges(shapesOf(created.Faults))...)
	verdict.Unchecked = isSecret(request) && !live.Applied && lacksValues(live.Object) && live.Object.Get("immutable").Bool()
	return verdict, true
}

func updatableOf(request Request) updatable {
	if request.Definition != nil {
		return customUpdate{request, request.Definition.kind(request)}
	}
	if kind, served := builtinOf(request.Release, request.GVK); served && kind.strategy != nil && kind.Appliable {
		return builtinUpdate{request, kind}
	}
	return nil
}

// decodable returns the manifest without the fields that did not decode, and those fields.
func decodable(object *tree.Node, faults []Fault) (content map[string]any, undecoded []diag.Path) {
	content = object.Object()
	for _, fault := range faults {
		if (fault.Reason == UnknownField || fault.Reason == WrongType) && len(fault.Path) > 0 {
			setAt(content, fault.Path, nil)
			undecoded = append(undecoded, fault.Path)
		}
	}
	setAt(content, diag.At("metadata", "managedFields"), nil)
	return content, undecoded
}

// shapesOf returns where the faults that refuse a value are, whichever entry of a list has them.
func shapesOf(faults []Fault) map[string]bool {
	shapes := map[string]bool{}
	for _, fault := range faults {
		if fault.Reason == Invalid || fault.Reason == TooLarge || fault.Reason == RepeatedEntry {
			shapes[pathShape(fault.Path)] = true
		}
	}
	return shapes
}

// pathShape leaves out the indexes, which a merge may shift.
func pathShape(path diag.Path) string {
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

// mustTree is for content that came from a tree or from JSON.
func mustTree(content map[string]any) *tree.Node {
	root, err := tree.From(content)
	if err != nil {
		panic(err)
	}
	return root
}
