package admission

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	serveradmission "k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// What knvet cannot know. Each completes "it depends on".
const (
	unknownCaller     = "who sends the request (request.userInfo)"
	unknownOptions    = "the request's options"
	unknownAuthorizer = "what the caller may do (authorizer)"
	unknownNamespace  = "a Namespace that is neither in the package nor in a snapshot"
	unknownValue      = "a value that the server or the applier fills in"
	unknownSecret     = "the values of a live Secret"
	unknownDefaults   = "the defaults of a kind whose CRD is not at hand"
	unknownConversion = "how a webhook converts the object to the policy's version"
)

// inputs returns the variables of a policy that sees the object as the given kind, less params.
// They are nil if the object does not decode, which is a fault of its own.
func (r *request) inputs(attributes serveradmission.Attributes, kind schema.GroupVersionKind) map[string]any {
	object := r.cluster.stored(r.GVK, r.root(), r.Namespace, kind, r.mutate)
	if object == nil {
		return nil
	}
	inputs := map[string]any{
		plugincel.ObjectVarName:                    object,
		plugincel.OldObjectVarName:                 nil,
		plugincel.ParamsVarName:                    nil,
		plugincel.NamespaceVarName:                 r.namespaceObject(),
		plugincel.AuthorizerVarName:                unknown(unknownAuthorizer),
		plugincel.RequestResourceAuthorizerVarName: unknown(unknownAuthorizer),
	}
	var old content
	if r.live != nil {
		old = r.cluster.recorded(r.live, kind)
		inputs[plugincel.OldObjectVarName] = old
	}
	r.fillIn(object, old)

	resource := attributes.GetResource().GroupResource().WithVersion(kind.Version)
	request := toContent(plugincel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource(resource), metav1.GroupVersionKind(kind)))
	request["userInfo"], request["options"] = unknown(unknownCaller), unknown(unknownOptions)
	if r.Namespace == "" && r.Scope != catalog.ClusterScoped {
		request["namespace"] = unknown(unknownNamespace)
		metadataOf(object)["namespace"] = unknown(unknownNamespace)
	}
	inputs[plugincel.RequestVarName] = request
	return inputs
}

// filledIn lists the fields that the applier or the server sets if a manifest does not.
func (r *request) filledIn() [][]string {
	fields := [][]string{{"metadata", "name"}, {"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "managedFields"}}
	if r.live != nil {
		fields = append(fields, []string{"metadata", "generation"}, []string{"metadata", "resourceVersion"}, []string{"status"})
	}
	for _, key := range r.cluster.Applier.Annotations {
		fields = append(fields, []string{"metadata", "annotations", key})
	}
	if !r.cluster.ServerSide {
		fields = append(fields, []string{"metadata", "annotations", corev1.LastAppliedConfigAnnotation})
	}
	switch r.GroupKind() {
	case known.Service:
		fields = append(fields, []string{"spec", "clusterIP"}, []string{"spec", "clusterIPs"}, []string{"spec", "ipFamilies"}, []string{"spec", "ipFamilyPolicy"})
	case schema.GroupKind{Group: "batch", Kind: "Job"}:
		fields = append(fields, []string{"spec", "selector"})
	}
	return fields
}

// fillIn gives those fields their live values, or else leaves them unknown.
func (r *request) fillIn(object, old content) {
	for _, keys := range r.filledIn() {
		if r.root().Get(keys...).IsSet() {
			continue
		}
		parent, last := object, len(keys)-1
		for _, key := range keys[:last] {
			parent = child(parent, key)
		}
		if parent[keys[last]], _, _ = unstructured.NestedFieldNoCopy(old, keys...); parent[keys[last]] == nil {
			parent[keys[last]] = unknown(unknownValue)
		}
	}
	for key, value := range r.cluster.Applier.Labels {
		child(metadataOf(object), "labels")[key] = value
	}
}

func (r *request) namespaceObject() any {
	if r.Scope == catalog.ClusterScoped {
		return nil
	}
	if namespace := r.cluster.namespaces[r.Namespace]; namespace != nil {
		return toContent(plugincel.CreateNamespaceObject(namespace))
	}
	missing := unknown(unknownNamespace)
	if r.Namespace == "" {
		return missing
	}
	metadata := content{"name": r.Namespace}
	for key := range plugincel.BuildNamespaceType().Fields["metadata"].Type.Fields {
		if key != "name" {
			metadata[key] = missing
		}
	}
	return content{"metadata": metadata, "spec": missing, "status": missing}
}
