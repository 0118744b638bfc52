package reference

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/provider"
)

// valuesAt says where the kinds that install charts hold their values.
var valuesAt = map[schema.GroupKind][]string{
	known.HelmRelease: {"spec values"},
	known.Application: {"spec source helm valuesObject", "spec sources helm valuesObject"},
}

// mayRefer reports whether objects of the kind are worth reading.
func mayRefer(kind schema.GroupKind) bool {
	return len(rowsByKind()[kind]) > 0 || workload.IsBuiltin(kind) || !release.IsBuiltinGroup(kind.Group)
}

// of returns the references of an object. The namespace is empty if the object has none, or that is not known.
func of(kind schema.GroupKind, object *tree.Node, namespace string) (references []Reference) {
	root := rootOf(object)
	for _, r := range rowsByKind()[kind] {
		if r.unless == nil || !r.unless(object.Get("spec")) {
			references = append(references, r.readAll(root, namespace)...)
		}
	}
	var done []diag.Path
	for _, pod := range workload.Pods(kind, object) {
		references = append(references, ofPod(pod, namespace)...)
		done = append(done, pod.Path)
	}
	for _, at := range valuesAt[kind] {
		for _, values := range fieldsAt(root, at) {
			references = append(references, ofValues(values, releaseNamespace(object.Get("spec"), namespace))...)
			done = append(done, values.Path)
		}
	}
	if release.IsBuiltinGroup(kind.Group) || !hasShapes(kind) {
		return references
	}
	isRead := map[string]bool{}
	for _, r := range references {
		isRead[r.Path.String()] = true
	}
	w := &walker{namespace: namespace, path: diag.At("spec"), rowFor: shapeRow, guesses: true, skipped: done}
	w.visitChildren(object.Get("spec"))
	return append(references, slices.DeleteFunc(w.found, func(r Reference) bool { return isRead[r.Path.String()] })...)
}

func releaseNamespace(spec *tree.Node, own string) string {
	if destination := spec.Get("destination"); destination.IsSet() {
		return destination.Get("namespace").Str()
	}
	return cmp.Or(spec.Get("targetNamespace").Str(), own)
}

func ofValues(values manifest.Field, namespace string) []Reference {
	w := &walker{namespace: namespace, path: slices.Clone(values.Path), rowFor: shapeRow, guesses: true}
	w.visitChildren(values.Node)
	for i := range w.found {
		w.found[i].inValues = true
	}
	return w.found
}

// walker finds references at any depth.
type walker struct {
	namespace string
	// rowFor returns the row that describes a field of a map.
	rowFor func(field, holder *tree.Node) (row, bool)
	// guesses is set if no schema says that a field which looks like a reference is one.
	guesses bool
	skipped []diag.Path

	path  diag.Path
	found []Reference
}

func (w *walker) visitChildren(holder *tree.Node) {
	if holder == nil || w.guesses && w.skips(holder) {
		return
	}
	for i := range holder.Children {
		child := &holder.Children[i]
		step := diag.Step{Key: child.Key}
		if holder.Kind() == tree.List {
			step = diag.Step{Index: i, InList: true}
		}
		w.path = append(w.path, step)
		if !w.read(child, holder) {
			w.visitChildren(child)
		}
		w.path = w.path[:len(w.path)-1]
	}
}

// skips also passes over a whole object inside another, which goes to a namespace of its own.
func (w *walker) skips(node *tree.Node) bool {
	isObject := node.Get("apiVersion").IsSet() && node.Get("metadata").IsSet()
	isHere := func(path diag.Path) bool { return slices.Equal(path, w.path) }
	return isObject || isSwitchedOff(node) || slices.ContainsFunc(w.skipped, isHere)
}

// read reports whether the field holds references.
func (w *walker) read(field, holder *tree.Node) bool {
	r, isRow := w.rowFor(field, holder)
	mayBeGuessed := w.guesses && field.Get("name") != nil
	if !isRow && !mayBeGuessed || w.guesses && isSwitchedOff(field) {
		return false
	}
	here := manifest.Field{Node: field, Path: slices.Clone(w.path)}
	var found []Reference
	if isRow {
		found = r.read(here, manifest.Field{Node: holder, Path: here.Path[:len(here.Path)-1]}, w.namespace)
	} else {
		found = guess(here, w.namespace)
	}
	if w.guesses {
		isNoName := func(r Reference) bool { return len(validation.IsDNS1123Subdomain(r.Name)) > 0 }
		found = slices.DeleteFunc(found, isNoName)
	}
	w.found = append(w.found, found...)
	return len(found) > 0
}

// guess reads a map with a name by what else it holds.
func guess(field manifest.Field, namespace string) (references []Reference) {
	if to, isVolume := mountedKinds[field.Get("type").Str()]; isVolume {
		references = row{to: to, part: "items key", need: ToStart, effect: noStart}.read(field, field, namespace)
		if len(references) > 0 && len(references[0].parts) == 0 {
			references[0].parts = subPathsIn(field)
		}
		return references
	}
	if !isKeySelector(field.Node) {
		return nil
	}
	for _, to := range []schema.GroupKind{known.Secret, known.ConfigMap} {
		for _, r := range (row{to: to, part: "key"}).read(field, field, namespace) {
			r.kindIsGuessed = true
			references = append(references, r)
		}
	}
	return references
}

func subPathsIn(field manifest.Field) []part {
	parts := partsAt(field, "subPath")
	for item := range field.Each() {
		parts = append(parts, subPathsIn(item)...)
	}
	for i, child := range field.Fields() {
		parts = append(parts, subPathsIn(manifest.Field{Node: &field.Children[i], Path: field.Path.Key(child.Key)})...)
	}
	return parts
}

func rootOf(object *tree.Node) manifest.Field { return manifest.Field{Node: object} }

// fieldsAt follows keys through maps, and through every item of a list on the way or at the end.
func fieldsAt(from manifest.Field, keys string) (fields []manifest.Field) {
	key, rest, _ := strings.Cut(keys, " ")
	switch {
	case from.Kind() == tree.List:
		for item := range from.Each() {
			fields = append(fields, fieldsAt(item, keys)...)
		}
		return fields
	case key == "":
		return []manifest.Field{from}
	case from.Get(key).IsSet():
		return fieldsAt(from.Child(key), rest)
	default:
		return nil
	}
}

// partsAt reads keys or ports. An Ingress gives a port as a map, with its name or its number.
func partsAt(holder manifest.Field, keys string) (parts []part) {
	for _, field := range fieldsAt(holder, keys) {
		if field.Kind() == tree.Map {
			parts = slices.Concat(parts, partsAt(field, "name"), partsAt(field, "number"))
		} else if field.Text != "" && !provider.IsPattern(field.Text) {
			parts = append(parts, part{field.Text, field.Path})
		}
	}
	return parts
}

// readAll returns the references at the row's path in an object.
func (r row) readAll(root manifest.Field, namespace string) (references []Reference) {
	space := strings.LastIndex(r.at, " ")
	for _, holder := range fieldsAt(root, r.at[:max(space, 0)]) {
		references = append(references, r.read(holder.Child(r.at[space+1:]), holder, namespace)...)
	}
	return references
}

// read returns the references in a field of a holder.
func (r row) read(field, holder manifest.Field, namespace string) (references []Reference) {
	switch field.Kind() {
	case tree.List:
		for item := range field.Each() {
			references = append(references, r.read(item, manifest.Field{}, namespace)...)
		}
		return references
	case tree.Map:
		to, isTarget := r.kindIn(field.Node)
		for _, key := range []string{"secretName", "claimName", "name"} {
			if isTarget && field.Get(key).Str() != "" {
				return []Reference{r.reference(to, field.Child(key), field, namespace)}
			}
		}
	case tree.String:
		if field.Text != "" {
			return []Reference{r.reference(r.to, field, holder, namespace)}
		}
	}
	return nil
}

// kindIn returns the kind that a map refers to, unless that is one which the row does not describe.
func (r row) kindIn(field *tree.Node) (schema.GroupKind, bool) {
	to := schema.GroupKind{Group: r.to.Group, Kind: cmp.Or(field.Get("kind").Str(), r.to.Kind)}
	if !r.typed {
		return r.to, to.Kind == r.to.Kind
	}
	if group := cmp.Or(field.Get("group"), field.Get("apiGroup")); group.Str() != "" || to.Kind == known.Service.Kind {
		to.Group = strings.TrimPrefix(group.Str(), "core")
	} else if version := field.Get("apiVersion").Str(); version != "" {
		to = schema.FromAPIVersionAndKind(version, to.Kind).GroupKind()
	}
	return to, true
}

// reference completes a name with what stands beside it in the holder.
func (r row) reference(to schema.GroupKind, name, holder manifest.Field, namespace string) Reference {
	ref := Reference{
		ID: known.ID{GroupKind: to, Name: name.Text}, Path: name.Path, Need: r.need,
		effect: cmp.Or(r.effect, doesNotWork), optional: holder.Get("optional").Bool(),
	}
	if r.part != "" {
		ref.parts = partsAt(holder, r.part)
	}
	if r.defaultPart != "" && !holder.Get(r.part).IsSet() {
		ref.parts = []part{{r.defaultPart, name.Path}}
	}
	if namespaced, isBuiltin := release.Scope(to); isBuiltin && !namespaced || to == provider.Destination {
		return ref
	}
	switch namespace = cmp.Or(holder.Get("namespace").Str(), r.namespace, namespace); {
	case isNamedClusterScoped(to) || namespace == "" || namespace == provider.Wildcard:
		ref.anyNamespace = true
	case namespace == noDefault:
		ref.anyNamespace, ref.lacksNamespace = true, true
	default:
		ref.Namespace = namespace
	}
	return ref
}

// isNamedClusterScoped goes by the name of a custom kind. Without its CRD, a build may have given it a namespace.
func isNamedClusterScoped(kind schema.GroupKind) bool {
	hasPrefix := strings.HasPrefix(kind.Kind, "Cluster") && kind.Kind != "Cluster"
	return hasPrefix || strings.HasSuffix(kind.Kind, "Class") ||
		kind.Kind == "Group"
}
