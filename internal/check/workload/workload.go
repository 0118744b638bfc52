// Package workload finds the Pods that an object runs, whatever its kind.
package workload

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Pod is a Pod or the template of one: both have metadata and a spec.
type Pod struct{ manifest.Field }

// Containers returns the Pod's containers, then its init containers.
func (p Pod) Containers() []manifest.Field {
	return slices.AppendSeq(slices.Collect(p.Each("spec", "containers")), p.Each("spec", "initContainers"))
}

// Container returns the container of a name. For one that is not written it returns only the path of the list.
func (p Pod) Container(name string) manifest.Field {
	for _, container := range p.Containers() {
		if container.Get("name").Str() == name {
			return container
		}
	}
	return manifest.Field{Path: p.Path.Key("spec", "containers")}
}

func templateKeys(kind schema.GroupKind) (keys []string, found bool) {
	switch kind.Group + "/" + kind.Kind {
	case "/Pod":
		return nil, true
	case "/PodTemplate":
		return []string{"template"}, true
	case "/ReplicationController", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet", "apps/DaemonSet", "batch/Job":
		return []string{"spec", "template"}, true
	case "batch/CronJob":
		return []string{"spec", "jobTemplate", "spec", "template"}, true
	}
	return nil, false
}

// IsBuiltin reports whether the kind is a Pod or one of Kubernetes' own holders of a Pod template.
func IsBuiltin(kind schema.GroupKind) bool {
	_, found := templateKeys(kind)
	return found
}

// Possible reports whether an object of the kind can run Pods, so that others need not be read.
func Possible(kind schema.GroupKind) bool {
	return IsBuiltin(kind) || strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io")
}

// Pods returns the Pod that an object is, or its templates. A custom resource,
// such as a JobSet or a Rollout, has one wherever a field whose name ends in
// "template" holds spec.containers.
func Pods(kind schema.GroupKind, object *tree.Node) []Pod {
	root := manifest.Field{Node: object}
	if keys, found := templateKeys(kind); found {
		if template := root.Child(keys...); template.Get("spec").IsSet() {
			return []Pod{{template}}
		}
	} else if Possible(kind) {
		return search(root.Child("spec"))
	}
	return nil
}

func search(part manifest.Field) (pods []Pod) {
	part.Walk(func(path diag.Path, node *tree.Node) bool {
		hasContainers := node.Get("spec", "containers").Kind() == tree.List
		if !hasContainers || !strings.HasSuffix(strings.ToLower(node.Key), "template") {
			return true
		}
		pods = append(pods, Pod{manifest.Field{Node: node, Path: slices.Concat(part.Path, path)}})
		return false
	})
	return pods
}

// Claims returns the PersistentVolumeClaim that an object is, or the templates
// from which claims are made for its Pods. Each has a spec.
func Claims(kind schema.GroupKind, object *tree.Node) []manifest.Field {
	root := manifest.Field{Node: object}
	var claims []manifest.Field
	switch kind {
	case schema.GroupKind{Kind: "PersistentVolumeClaim"}:
		return []manifest.Field{root}
	case schema.GroupKind{Group: "apps", Kind: "StatefulSet"}:
		claims = slices.Collect(root.Each("spec", "volumeClaimTemplates"))
	}
	for _, pod := range Pods(kind, object) {
		for volume := range pod.Each("spec", "volumes") {
			if template := volume.Child("ephemeral", "volumeClaimTemplate"); template.IsSet() {
				claims = append(claims, template)
			}
		}
	}
	return claims
}
