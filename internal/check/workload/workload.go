// Package workload finds the Pods that an object runs, whatever its kind.
package workload

import (
	"iter"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Part is a piece of an object, with the path that leads to it.
type Part struct {
	*tree.Node
	Path diag.Path
}

// Field follows keys through maps.
func (p Part) Field(keys ...string) Part { return Part{p.Get(keys...), p.Path.Key(keys...)} }

// Each yields the items of the list that the keys lead to.
func (p Part) Each(keys ...string) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		items := p.Get(keys...).Items()
		for i := range items {
			if !yield(Part{&items[i], p.Path.Key(keys...).Index(i)}) {
				return
			}
		}
	}
}

// Pod is a Pod or the template of one: both have metadata and a spec.
type Pod struct{ Part }

// Containers returns the Pod's containers, then its init containers.
func (p Pod) Containers() []Part {
	return slices.AppendSeq(slices.Collect(p.Each("spec", "containers")), p.Each("spec", "initContainers"))
}

// Container returns the container of a name. For one that is not written it returns only the path of the list.
func (p Pod) Container(name string) Part {
	for _, container := range p.Containers() {
		if container.Get("name").Str() == name {
			return container
		}
	}
	return Part{Path: p.Path.Key("spec", "containers")}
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
	root := Part{Node: object}
	if keys, found := templateKeys(kind); found {
		if template := root.Field(keys...); template.Get("spec").IsSet() {
			return []Pod{{template}}
		}
	} else if Possible(kind) {
		return search(root.Field("spec"))
	}
	return nil
}

func search(part Part) []Pod {
	if part.Get("spec", "containers").Kind() == tree.List && strings.HasSuffix(strings.ToLower(part.Key), "template") {
		return []Pod{{part}}
	}
	var pods []Pod
	for item := range part.Each() {
		pods = append(pods, search(item)...)
	}
	for i, field := range part.Fields() {
		if len(field.Children) > 0 {
			pods = append(pods, search(Part{&part.Children[i], part.Path.Key(field.Key)})...)
		}
	}
	return pods
}

// Claims returns the PersistentVolumeClaim that an object is, or the templates
// from which claims are made for its Pods. Each has a spec.
func Claims(kind schema.GroupKind, object *tree.Node) []Part {
	root := Part{Node: object}
	var claims []Part
	switch kind {
	case schema.GroupKind{Kind: "PersistentVolumeClaim"}:
		return []Part{root}
	case schema.GroupKind{Group: "apps", Kind: "StatefulSet"}:
		claims = slices.Collect(root.Each("spec", "volumeClaimTemplates"))
	}
	for _, pod := range Pods(kind, object) {
		for volume := range pod.Each("spec", "volumes") {
			if template := volume.Field("ephemeral", "volumeClaimTemplate"); template.IsSet() {
				claims = append(claims, template)
			}
		}
	}
	return claims
}
