package manifest

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/store"
)

// Object is the header of a Kubernetes object: all that most rules need.
type Object struct {
	Doc *Document
	// These are as written. A value that is not a string counts as absent.
	APIVersion, Kind, Namespace, Name string
	GVK                               schema.GroupVersionKind
	Metadata                          *tree.Node
	// Annotations is that part of Metadata, which many rules read of every object.
	Annotations *tree.Node
	// HasStatus is set if status is anything but null or an empty map.
	HasStatus bool
	// Ambiguities have paths from the top of the object.
	Ambiguities []tree.YAMLAmbiguity

	packed tree.Packed
	// digest is that of packed, or zero if the object did not pass through a store.
	digest store.Digest
	line   int32
}

// identify fills in the header, or says why the node is no object.
func (o *Object) identify(node *tree.Node) Defect {
	defect := Defect{Doc: o.Doc, At: node.ValueStart, Found: node.Kind()}
	groupVersion, err := schema.ParseGroupVersion(o.APIVersion)
	switch {
	case node.Kind() != tree.Map:
		defect.Cause = NotAMap
	case o.Kind == "":
		defect.Cause = NoKind
	case o.APIVersion == "":
		defect.Cause = NoAPIVersion
	case err != nil:
		defect.Cause, defect.At = BadAPIVersion, node.Get("apiVersion").Start
	}
	o.GVK, o.line = groupVersion.WithKind(o.Kind), node.ValueStart.Line
	if metadata := node.Get("metadata"); metadata != nil {
		// A copy, so that the header does not hold on to the rest of the tree.
		o.setMetadata(new(*metadata))
	}
	status := node.Get("status")
	o.HasStatus = status.IsSet() && (status.Kind() != tree.Map || len(status.Children) > 0)
	return defect
}

func (o *Object) setMetadata(metadata *tree.Node) {
	o.Metadata, o.Annotations = metadata, metadata.Get("annotations")
	o.Name, o.Namespace = metadata.Get("name").Str(), metadata.Get("namespace").Str()
}

// Tree returns the whole object, unpacked anew for each call.
func (o *Object) Tree() *tree.Node { return o.packed.Unpack() }

// Get unpacks only the field that the keys lead to.
func (o *Object) Get(keys ...string) *tree.Node { return o.packed.Get(keys...).Unpack() }

// At unpacks only the field at a path.
func (o *Object) At(path diag.Path) *tree.Node { return o.packed.At(path).Unpack() }

// Content is equal for objects that are written alike.
func (o *Object) Content() tree.Packed { return o.packed }

// Digest is that of Content.
func (o *Object) Digest() store.Digest {
	if o.digest != (store.Digest{}) {
		return o.digest
	}
	return store.Sum([]byte(o.packed))
}

// GroupKind is the object's kind, whatever its version.
func (o *Object) GroupKind() schema.GroupKind { return o.GVK.GroupKind() }

// Is reports whether the object is of the kind.
func (o *Object) Is(kind schema.GroupKind) bool {
	return o.Kind == kind.Kind && o.GVK.Group == kind.Group
}

// Annotation returns an annotation's value as written, and whether it is there.
func (o *Object) Annotation(key string) (string, bool) {
	return scalarText(o.Annotations.Get(key))
}

// HasAnnotation reports whether the annotation is there, whatever its value.
func (o *Object) HasAnnotation(key string) bool { return o.Annotations.Get(key) != nil }

// Label returns a label's value as written, and whether it is there.
func (o *Object) Label(key string) (string, bool) { return scalarText(o.Metadata.Get("labels", key)) }

// Labels returns all the labels, with their values as written.
func (o *Object) Labels() map[string]string {
	labels := map[string]string{}
	for _, label := range o.Metadata.Get("labels").Fields() {
		labels[label.Key], _ = scalarText(&label)
	}
	return labels
}

func scalarText(node *tree.Node) (string, bool) {
	if !node.IsSet() {
		return "", node != nil
	}
	return node.Text, true
}

// Ref names the object for a finding.
func (o *Object) Ref() *diag.Resource {
	return &diag.Resource{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// Where names the object's place for a message: its file, and its line if that is known.
func (o *Object) Where() string {
	if written := o.Doc.Written(); written != nil {
		return written.Where()
	}
	if o.Doc.Line == 0 {
		return o.Doc.Where()
	}
	return fmt.Sprintf("%s:%d", o.Doc.File.Path, o.Doc.Line+max(int(o.line), 1)-1)
}

// String names the object for a message: "Deployment web".
func (o *Object) String() string {
	if o.Name == "" {
		return o.Kind
	}
	return o.Kind + " " + o.Name
}

// Embedded returns the object that a node of o's tree holds, if it holds one.
func (o *Object) Embedded(node *tree.Node) (*Object, bool) {
	inner := &Object{Doc: o.Doc, APIVersion: node.Get("apiVersion").Str(), Kind: node.Get("kind").Str(), packed: node.Pack()}
	return inner, inner.identify(node).Cause == 0
}

// Related gives the place that Where names, for a finding on another object.
func (o *Object) Related(message string) []diag.Related {
	written := cmp.Or(o.Doc.Written(), o)
	related := diag.Related{Message: message, Location: diag.Location{File: written.Doc.File.Path}}
	if written.Doc.Line > 0 {
		related.Line, related.Column = written.Doc.Line+max(int(written.line), 1)-1, 1
	}
	return []diag.Related{related}
}
