package api

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

const (
	// storedLimit is etcd's default limit on a request, and bodyLimit the API server's.
	storedLimit = 1536 << 10
	bodyLimit   = 3 << 20
	// worstEscape is the most bytes that JSON makes of one.
	worstEscape = len(`\u0000`)
)

// SizeFaults applies the limits on a whole object. One that is stored as protobuf comes with its Go value.
func SizeFaults(request Request, external runtime.Object) []Fault {
	if weight(request.Object)*worstEscape < validation.TotalAnnotationSizeLimitB {
		return nil
	}
	// A tree always encodes.
	body, _ := json.Marshal(request.Object.Plain())
	stored := len(body)
	if message, is := external.(interface{ Size() int }); is && request.GVK.Kind != "CustomResourceDefinition" {
		stored = message.Size()
	}
	tooLarge := Fault{Reason: TooLarge, Finding: diag.Finding{
		Help: "split it into several objects, or keep the bulk outside the cluster",
	}}
	own, lastApplied := annotationSizes(request.Object, len(body))
	switch {
	case own > validation.TotalAnnotationSizeLimitB, holdsTooMuchData(external):
		// Validation says so.
		return nil
	case stored > storedLimit:
		tooLarge.Message = fmt.Sprintf("the object takes %d KiB, and the server stores at most %d KiB", stored>>10, storedLimit>>10)
	case len(body) > bodyLimit:
		tooLarge.Message = fmt.Sprintf("the object takes %d KiB as JSON, and the server reads at most %d KiB", len(body)>>10, bodyLimit>>10)
	case !request.ServerSide && !request.NoLastApplied && own+lastApplied > validation.TotalAnnotationSizeLimitB:
		tooLarge.Path = diag.At("metadata", "annotations")
		tooLarge.Message = fmt.Sprintf("client-side apply copies the object into an annotation, which makes %d KiB of annotations; the limit is %d KiB",
			(own+lastApplied+1023)>>10, validation.TotalAnnotationSizeLimitB>>10)
		tooLarge.Help = "use server-side apply (--server-side), and tell knvet with the server-side setting"
	default:
		return nil
	}
	return []Fault{tooLarge}
}

// weight is a cheap bound on a tree's size as JSON, before escapes.
func weight(n *tree.Node) int {
	if n == nil {
		return 0
	}
	total := len(n.Key) + len(n.Text) + 2
	for i := range n.Children {
		total += weight(&n.Children[i])
	}
	return total
}

// annotationSizes measures the manifest's own annotations, and the one in which client-side apply replaces an earlier copy.
func annotationSizes(object *tree.Node, body int) (own, lastApplied int) {
	lastApplied = len(corev1.LastAppliedConfigAnnotation) + body
	for _, annotation := range object.Get("metadata", "annotations").Fields() {
		size := len(annotation.Key) + len(annotation.Text)
		if own += size; annotation.Key == corev1.LastAppliedConfigAnnotation {
			encoded, _ := json.Marshal(annotation.Text)
			lastApplied -= size + len(annotation.Key) + len(encoded)
		}
	}
	return own, lastApplied
}

func holdsTooMuchData(external runtime.Object) bool {
	switch object := external.(type) {
	case *corev1.ConfigMap:
		return dataSize(object.Data)+dataSize(object.BinaryData) > corev1.MaxSecretSize
	case *corev1.Secret:
		return dataSize(object.Data)+dataSize(object.StringData) > corev1.MaxSecretSize
	}
	return false
}

func dataSize[V string | []byte](data map[string]V) (total int) {
	for _, value := range data {
		total += len(value)
	}
	return total
}
