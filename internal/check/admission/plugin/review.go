package plugin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// Review is what the server shows a policy. Any value in it may be Unknown. Policies share it: never change one.
type Review struct {
	// Request is the AdmissionRequest without its objects.
	Request Content
	// OldObject is nil for a new object, and Namespace for a cluster-scoped one.
	Object, OldObject, Namespace Content
	// Uncertain names what may make the server's object differ from this one.
	Uncertain string
}

// Review returns the request for a policy that sees it in a version of its kind, or nil if the object does not decode.
func (r *Request) Review(version schema.GroupVersionKind) *Review {
	review, made := r.reviews[version]
	if !made {
		if review = r.newReview(version); r.reviews == nil {
			r.reviews = map[schema.GroupVersionKind]*Review{}
		}
		r.reviews[version] = review
	}
	return review
}

func (r *Request) newReview(version schema.GroupVersionKind) *Review {
	review := &Review{Object: r.Content(version), Namespace: r.namespaceContent()}
	if review.Object == nil {
		return nil
	}
	if r.Old != nil {
		review.OldObject = r.Cluster.Stored(LiveSource(r.Source.Sync, r.Old), version)
		markWithheld(review.Object)
	}
	r.fillIn(review.Object, review.OldObject)
	markUnknown(review.Object, r.UnknownValues())

	resource := r.GroupVersionResource().GroupResource().WithVersion(version.Version)
	review.Request = toContent(plugincel.CreateAdmissionRequest(r.Attributes(), metav1.GroupVersionResource(resource), metav1.GroupVersionKind(version)))
	review.Request["userInfo"], review.Request["options"] = Unknown(UnknownCaller), Unknown(unknownOptions)
	if r.Namespace == "" && r.Scope != catalog.ClusterScoped {
		review.Request["namespace"] = Unknown(UnknownNamespace)
		child(review.Object, "metadata")["namespace"] = Unknown(UnknownNamespace)
	}
	switch {
	case r.Availability != catalog.Served:
		review.Uncertain = unknownDefaults
	case version != r.GVK && r.CRD != nil && r.CRD.MayNeedWebhook():
		review.Uncertain = unknownConversion
	}
	return review
}

func (r *Request) applierAnnotations() []string {
	keys := r.Source.Sync.Applier.Annotations
	if r.Source.Sync.ApplyOf(r.Source.Object).Method == applier.ClientSideApply {
		keys = append(slices.Clip(keys), corev1.LastAppliedConfigAnnotation)
	}
	return keys
}

// filledIn lists the fields that the applier or the server sets if a manifest does not.
func (r *Request) filledIn() [][]string {
	fields := [][]string{{"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "managedFields"}}
	if r.Old != nil {
		fields = append(fields, []string{"metadata", "generation"}, []string{"metadata", "resourceVersion"}, []string{"status"})
	}
	if r.isSent() {
		fields = append(fields, []string{"metadata", "name"})
		for _, key := range r.applierAnnotations() {
			fields = append(fields, []string{"metadata", "annotations", key})
		}
	}
	switch r.GVK.GroupKind() {
	case known.Service:
		fields = append(fields, []string{"spec", "clusterIP"}, []string{"spec", "clusterIPs"}, []string{"spec", "ipFamilies"}, []string{"spec", "ipFamilyPolicy"})
	case schema.GroupKind{Group: "batch", Kind: "Job"}:
		fields = append(fields, []string{"spec", "selector"})
	case Pod:
		fields = append(fields, []string{"spec", "priority"}, []string{"spec", "preemptionPolicy"})
	}
	return fields
}

// fillIn gives those fields their live values, or else leaves them unknown.
func (r *Request) fillIn(object, old Content) {
	for _, keys := range r.filledIn() {
		if r.Manifest().Get(keys...).IsSet() {
			continue
		}
		parent, last := object, len(keys)-1
		for _, key := range keys[:last] {
			parent = child(parent, key)
		}
		if parent[keys[last]], _, _ = unstructured.NestedFieldNoCopy(old, keys...); parent[keys[last]] == nil {
			parent[keys[last]] = Unknown(unknownValue)
		}
	}
	if values, _ := object["data"].(Content); r.Is(known.Secret) && r.Old != nil {
		for key := range values {
			if !r.Manifest().Get("data", key).IsSet() && !r.Manifest().Get("stringData", key).IsSet() {
				values[key] = Unknown(unknownSecret)
			}
		}
	}
}

func (r *Request) namespaceContent() Content {
	if r.Scope == catalog.ClusterScoped {
		return nil
	}
	if namespace := r.Cluster.Namespace(r.Namespace); namespace != nil {
		return toContent(plugincel.CreateNamespaceObject(namespace))
	}
	missing, metadata := Unknown(UnknownNamespace), Content{}
	for key := range plugincel.BuildNamespaceType().Fields["metadata"].Type.Fields {
		metadata[key] = missing
	}
	if r.Namespace != "" {
		metadata["name"] = r.Namespace
	}
	return Content{"metadata": metadata, "spec": missing, "status": missing}
}
