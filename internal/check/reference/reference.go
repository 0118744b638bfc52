// Package reference finds the objects that an object refers to, and the evidence that one of them does not exist.
package reference

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/provider"
)

// Reference is a field that names another object.
type Reference struct {
	known.ID
	// Path leads to the name.
	Path diag.Path
	Need Need
}

// Need says what cannot happen without the object.
type Need uint8

const (
	// ToWork is an object without which the referring one is applied, and does not do its job.
	ToWork Need = iota
	// ToAdmit is an object without which the API server refuses a Pod.
	ToAdmit
	// ToStart is an object without which a Pod's containers do not start.
	ToStart
)

// podRows are the references of a Pod's spec. Each is found wherever a path ends in its keys.
var podRows = []row{
	{at: "serviceAccountName", to: known.ServiceAccount, need: ToAdmit},
	{at: "priorityClassName", to: known.PriorityClass, need: ToAdmit},
	{at: "runtimeClassName", to: known.RuntimeClass, need: ToAdmit},
	{at: "secretKeyRef", to: known.Secret, need: ToStart},
	{at: "configMapKeyRef", to: known.ConfigMap, need: ToStart},
	{at: "secretRef", to: known.Secret, need: ToStart},
	{at: "configMapRef", to: known.ConfigMap, need: ToStart},
	{at: "configMap", to: known.ConfigMap, need: ToStart},
	{at: "secret", to: known.Secret, need: ToStart},
	{at: "persistentVolumeClaim", to: known.Claim, need: ToStart},
}

type row struct {
	at   string
	to   schema.GroupKind
	need Need
}

// OfPod returns what a Pod in a namespace requires, less what every cluster has.
func OfPod(pod workload.Pod, namespace string) (references []Reference) {
	var walk func(part manifest.Field)
	walk = func(part manifest.Field) {
		if i := slices.IndexFunc(podRows, func(r row) bool { return r.at == part.Key }); i >= 0 {
			references = append(references, podRows[i].read(part, namespace)...)
		}
		for item := range part.Each() {
			walk(item)
		}
		for _, field := range part.Fields() {
			walk(part.Child(field.Key))
		}
	}
	spec := pod.Child("spec")
	walk(spec)
	if spec.Get("serviceAccountName").Str() == "" {
		references = append(references, podRows[0].read(spec.Child("serviceAccount"), namespace)...)
	}
	mounted := map[string]bool{}
	for _, container := range pod.Containers() {
		for mount := range container.Each("volumeMounts") {
			mounted[mount.Get("name").Str()] = true
		}
	}
	for i, r := range references {
		// The scheduler wants every claim, and the kubelet only the volumes that are mounted.
		inSpec := r.Path[len(spec.Path):]
		if inSpec[0].Key == "volumes" && r.GroupKind != known.Claim && !mounted[spec.At(inSpec[:2]).Get("name").Str()] {
			references[i].Need = ToWork
		}
	}
	return references
}

// ToAdmitPod returns the objects without which the API server refuses a Pod, as far as their namespace is known.
func ToAdmitPod(pod workload.Pod, namespace string) []Reference {
	return slices.DeleteFunc(OfPod(pod, namespace), func(r Reference) bool {
		return r.Need != ToAdmit || r.GroupKind == known.ServiceAccount && namespace == ""
	})
}

func (r row) read(field manifest.Field, namespace string) []Reference {
	name := field
	if field.Kind() == tree.Map {
		for _, key := range []string{"name", "secretName", "claimName"} {
			if field.Get(key) != nil {
				name = field.Child(key)
			}
		}
	}
	id := known.ID{GroupKind: r.to, Namespace: namespace, Name: name.Str()}
	if strings.HasSuffix(r.to.Kind, "Class") {
		id.Namespace = ""
	}
	if id.Name == "" || field.Get("optional").Bool() || provider.IsBuiltin(id) {
		return nil
	}
	return []Reference{{ID: id, Path: name.Path, Need: r.need}}
}
