package plugin

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// The kinds that controllers make from a workload's templates.
var (
	Pod   = schema.GroupKind{Kind: "Pod"}
	Claim = schema.GroupKind{Kind: "PersistentVolumeClaim"}
)

// Request is one object on its way through admission: one that an applier sends, or that a controller
// makes from its template. It is decoded when a plugin first needs it, and belongs to one goroutine.
type Request struct {
	Cluster *Cluster
	// Source is the manifest, which for an object made from a template is the workload.
	Source Source
	// Parent is the workload's request, for an object made from a template.
	Parent *Request

	GVK schema.GroupVersionKind
	catalog.Type
	// Namespace is empty if the object has none, or that is unknown.
	Namespace, Name string
	// Old is the object that the request updates, or nil.
	Old *manifest.Object

	// MutatedBy names the policies that have changed the object.
	MutatedBy []string
	// Uncertain names the unknown thing on which a mutation depends, and with it every denial.
	Uncertain string

	// sent gives the manifest as the applier sends it, and template is the part of it that a controller uses.
	sent     func() apiserver.Request
	template manifest.Field
	opaque   []func() []OpaqueMutator
	// load gives the content before defaults, and tree holds it.
	load     func() *tree.Node
	tree     *tree.Node
	defaults []func(runtime.Object)
	object   runtime.Object
	decoded  bool
	reviews  map[schema.GroupVersionKind]*Review
}

// NewRequest returns the request that applies a source. For one that no sync applies it only gives the content.
func (c *Cluster) NewRequest(s Source) *Request {
	r := &Request{Cluster: c, Source: s, GVK: s.GVK, Type: s.Type, Namespace: s.Namespace, Name: s.Name}
	r.sent = sync.OnceValue(func() apiserver.Request { return c.server.Request(s.Sync, s.Object) })
	if s.Applied() {
		r.Old = s.Sync.LiveOf(s.PlacedObject)
	}
	r.load = func() *tree.Node {
		if r.Old != nil {
			if merged := c.server.Merged(s.Sync, s.Object, r.Old); merged != nil {
				return merged
			}
		}
		return r.Manifest().Node
	}
	return r
}

// Previous returns a request that holds the object as it was before the update, or nil.
func (r *Request) Previous() *Request {
	if r.Old == nil {
		return nil
	}
	return r.Cluster.NewRequest(LiveSource(r.Source.Sync, r.Old))
}

// Is reports whether the object is of the kind.
func (r *Request) Is(kind schema.GroupKind) bool { return r.GVK.GroupKind() == kind }

// Operation is CREATE or UPDATE.
func (r *Request) Operation() admission.Operation {
	if r.Old != nil {
		return admission.Update
	}
	return admission.Create
}

// GroupVersionResource guesses the resource of a kind that has no CRD.
func (r *Request) GroupVersionResource() schema.GroupVersionResource {
	if r.Resource == "" {
		guessed, _ := meta.UnsafeGuessKindToResource(r.GVK)
		return guessed
	}
	return r.GVK.GroupVersion().WithResource(r.Resource)
}

// Attributes describes the request to the server's own code, without its object.
func (r *Request) Attributes() admission.Attributes {
	namespace := r.Namespace
	switch {
	case r.Is(known.Namespace):
		namespace = r.Name
	case namespace == "" && r.Scope == catalog.Namespaced:
		namespace = metav1.NamespaceDefault // The server's matcher tells a rule's scope by this.
	}
	return admission.NewAttributesRecord(nil, nil, r.GVK, namespace, r.Name, r.GroupVersionResource(), "", r.Operation(), nil, false, nil)
}

// Manifest returns what is written of the object: the whole manifest, or a template in it.
func (r *Request) Manifest() manifest.Field {
	if r.Parent != nil {
		return r.template
	}
	return manifest.Field{Node: r.sent().Object}
}

// Lacks reports whether the manifest leaves out a field of the object. The path starts at the top of the manifest.
func (r *Request) Lacks(path diag.Path) bool {
	return !r.Manifest().At(path[len(r.Manifest().Path):]).IsSet()
}

// UnknownValues returns the paths within the object of the values that only the cluster knows.
func (r *Request) UnknownValues() (paths manifest.Unknown) {
	for _, path := range r.Source.Unknown {
		if template := r.Manifest().Path; path.HasPrefix(template) {
			paths = append(paths, path[len(template):])
		}
		if r.Is(known.Secret) && len(path) == 2 && path[0].Key == "stringData" {
			paths = append(paths, diag.At("data", path[1].Key))
		}
	}
	return paths
}

// Tree returns the object without defaults: merged into the one that it updates, and as policies have changed it.
func (r *Request) Tree() *tree.Node {
	if r.tree == nil {
		r.tree = r.load()
	}
	return r.tree
}

// Labels returns those that the server sees.
func (r *Request) Labels() labels.Set {
	set := labels.Set{}
	for _, label := range r.Tree().Get("metadata", "labels").Fields() {
		set[label.Key] = label.Text
	}
	if r.isSent() {
		set = labels.Merge(set, r.Source.Sync.Applier.Labels)
	}
	if r.Is(known.Namespace) {
		set[corev1.LabelMetadataName] = r.Name
	}
	return set
}

// isSent reports whether an applier sends the object, and not a controller.
func (r *Request) isSent() bool { return r.Parent == nil && r.Source.Applied() }

// Object returns the object as the mutators have left it so far, in the version of its manifest. That of
// a custom kind is unstructured. It is nil if the object does not decode, which is a fault of its own.
func (r *Request) Object() runtime.Object {
	if !r.decoded {
		r.decoded, r.object = true, r.Decode()
		for _, setDefaults := range r.defaults {
			if r.object != nil {
				setDefaults(r.object)
			}
		}
	}
	return r.object
}

// Decode returns a new Object, with the kind's own defaults and none of the plugins'.
func (r *Request) Decode() runtime.Object {
	var object runtime.Object
	switch request := r.ServerRequest(); {
	case r.Availability != catalog.Served:
		object = &unstructured.Unstructured{Object: request.Object.Object()}
	case request.Definition != nil:
		if content, decoded := apiserver.DefaultedCustom(request); decoded {
			object = &unstructured.Unstructured{Object: content}
		}
	default:
		object, _ = apiserver.Defaulted(request)
	}
	if object == nil {
		return nil
	}
	object.GetObjectKind().SetGroupVersionKind(r.GVK)
	if metadata := object.(metav1.Object); r.Namespace != "" {
		metadata.SetNamespace(r.Namespace)
	}
	if r.isSent() {
		r.addApplierMetadata(object.(metav1.Object))
	}
	return object
}

// addApplierMetadata gives the applier's annotations no value, since knvet does not know it.
func (r *Request) addApplierMetadata(object metav1.Object) {
	if added := r.Source.Sync.Applier.Labels; len(added) > 0 {
		object.SetLabels(labels.Merge(object.GetLabels(), added))
	}
	for _, key := range r.applierAnnotations() {
		object.SetAnnotations(labels.Merge(labels.Set{key: ""}, object.GetAnnotations()))
	}
}

// ServerRequest returns Tree as a request to the emulated server.
func (r *Request) ServerRequest() apiserver.Request {
	request := r.sent()
	request.GVK, request.Object, request.Namespace = r.GVK, r.Tree(), r.Namespace
	return request
}
