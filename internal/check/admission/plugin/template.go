package plugin

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// generated stands for the hashes and random suffixes in what a controller makes.
const generated = "xxxxx"

// Children returns a request for one of the Pods and claims that controllers make from each of the object's templates.
func (r *Request) Children() []*Request {
	kind := r.GVK.GroupKind()
	if !workload.IsBuiltin(kind) || r.Is(Pod) && r.Old != nil {
		return nil
	}
	var children []*Request
	if !r.Is(Pod) {
		for _, template := range workload.Pods(kind, r.Tree()) {
			children = append(children, r.child(Pod, template.Field, r.podName(), r.completePod))
		}
	}
	for _, template := range workload.Claims(kind, r.Tree()) {
		name := cmp.Or(template.Get("metadata", "name").Str(), "volume") + "-" + r.podName()
		children = append(children, r.child(Claim, template, name, func(Content) {}))
	}
	return children
}

func (r *Request) child(kind schema.GroupKind, template manifest.Field, name string, complete func(Content)) *Request {
	gvk := kind.WithVersion("v1")
	return &Request{
		Cluster: r.Cluster, Source: r.Source, Parent: r, Uncertain: r.Uncertain,
		GVK: gvk, Type: r.Source.Sync.Catalog.Lookup(gvk), Namespace: r.Namespace, Name: name,
		sent: r.sent, template: manifest.Field{Node: r.Manifest().At(template.Path), Path: template.Path},
		load: func() *tree.Node {
			metadata := template.Get("metadata").Filter(func(field *tree.Node) bool {
				return slices.Contains([]string{"labels", "annotations", "finalizers"}, field.Key)
			}).Object()
			metadata["name"] = name
			content := Content{"apiVersion": gvk.Version, "kind": gvk.Kind, "metadata": metadata, "spec": template.Get("spec").Plain()}
			complete(content)
			// Only a number that JSON lacks fails here, and the workload is refused for that.
			root, _ := tree.From(content)
			return root
		},
	}
}

// controller returns the object that makes the Pods, which for two kinds is one that the workload makes first.
func (r *Request) controller() (kind, name string) {
	name = cmp.Or(r.Name, generated)
	switch r.GVK.Kind {
	case "Deployment":
		return "ReplicaSet", name + "-" + generated
	case "CronJob":
		return "Job", name + "-" + generated
	}
	return r.GVK.Kind, name
}

func (r *Request) podName() string {
	switch kind, name := r.controller(); kind {
	case Pod.Kind:
		return name
	case "StatefulSet":
		return name + "-0"
	default:
		return name + "-" + generated
	}
}

// completePod adds what the controller does to its template.
func (r *Request) completePod(pod Content) {
	kind, name := r.controller()
	metadata := child(pod, "metadata")
	metadata["generateName"] = name + "-"
	metadata["ownerReferences"] = []any{Content{
		"apiVersion": r.GVK.GroupVersion().String(), "kind": kind, "name": name, "uid": generated, "controller": true, "blockOwnerDeletion": true,
	}}
	var added Content
	switch r.GVK.Kind {
	case "Deployment":
		added = Content{appsv1.DefaultDeploymentUniqueLabelKey: generated}
	case "DaemonSet":
		added = Content{appsv1.ControllerRevisionHashLabelKey: generated, "pod-template-generation": "1"}
	case "StatefulSet":
		added = Content{appsv1.ControllerRevisionHashLabelKey: name + "-" + generated, appsv1.StatefulSetPodNameLabel: r.podName(), appsv1.PodIndexLabel: "0"}
		r.addClaimVolumes(child(pod, "spec"))
	case "Job", "CronJob":
		added = Content{batchv1.JobNameLabel: name, "job-name": name, batchv1.ControllerUidLabel: generated, "controller-uid": generated}
	default:
		return
	}
	maps.Copy(child(metadata, "labels"), added)
}

func (r *Request) addClaimVolumes(spec Content) {
	for _, template := range r.Tree().Get("spec", "volumeClaimTemplates").Items() {
		name := template.Get("metadata", "name").Str()
		volumes, _ := spec["volumes"].([]any)
		spec["volumes"] = append(volumes, Content{"name": name, "persistentVolumeClaim": Content{"claimName": name + "-" + r.podName()}})
	}
}
