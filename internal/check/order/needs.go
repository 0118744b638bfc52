package order

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// need is something that an object cannot do without.
type need struct {
	// of says what is needed of the object or kind that id names.
	of needed
	id known.ID
	// path is the field that asks for it.
	path diag.Path
	// toRun is set if the server stores the object without it, and only its pods or its volume wait.
	toRun bool
}

type needed uint8

const (
	needObject needed = iota
	// needCRD is what makes the cluster serve a kind.
	needCRD
	// aConsumer is a Pod that mounts a claim.
	aConsumer
)

func definitionOf(kind schema.GroupKind) need {
	return need{of: needCRD, id: known.ID{GroupKind: kind}, path: diag.AtKind}
}

func (n need) String() string {
	switch n.of {
	case needCRD:
		return "the kind " + n.id.Kind
	case aConsumer:
		return "a Pod that mounts the " + n.id.String()
	default:
		return "the " + n.id.String()
	}
}

var (
	claim        = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	storageClass = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	runtimeClass = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
)

// needsOf lists what the server asks of a new copy and, if the applier waits for it, what it takes to become ready.
func needsOf(t *target.Sync, c target.PlacedObject, waited bool) []need {
	needs := []need{definitionOf(c.GroupKind())}
	if c.Namespace != "" {
		needs = append(needs, need{id: target.NamespaceID(c.Namespace), path: diag.AtNamespace})
	}
	if !waited && !c.Is(known.Pod) {
		return needs
	}
	root := c.Tree()
	if replicas := root.Get("spec", "replicas"); replicas.Kind() == tree.Int && replicas.Int() == 0 || root.Get("spec", "suspend").Bool() {
		return needs
	}
	add := func(kind schema.GroupKind, namespace string, name workload.Part, toRun bool) {
		if name.Str() != "" && (waited || !toRun) {
			needs = append(needs, need{id: known.ID{GroupKind: kind, Namespace: namespace, Name: name.Str()}, path: name.Path, toRun: toRun})
		}
	}
	for _, pod := range workload.Pods(c.GroupKind(), root) {
		// Admission looks these up for a Pod, and not for its template.
		isTemplate := !c.Is(known.Pod)
		add(known.ServiceAccount, c.Namespace, pod.OwnAccount(), isTemplate)
		add(known.PriorityClass, "", pod.Field("spec", "priorityClassName"), isTemplate)
		add(runtimeClass, "", pod.Field("spec", "runtimeClassName"), isTemplate)
		eachMount(pod, func(kind schema.GroupKind, name workload.Part) { add(kind, c.Namespace, name, true) })
	}
	for _, volume := range workload.Claims(c.GroupKind(), root) {
		if volume.Get("spec", "volumeName").Str() != "" {
			continue
		}
		class := volume.Field("spec", "storageClassName")
		if add(storageClass, "", class, true); c.Is(claim) && waitsForConsumer(t, class.Str()) {
			needs = append(needs, need{of: aConsumer, id: c.ID(), path: class.Path, toRun: true})
		}
	}
	return needs
}

// waitsForConsumer reports whether a StorageClass is known to leave a claim pending until a Pod mounts it.
func waitsForConsumer(t *target.Sync, name string) bool {
	id := known.ID{GroupKind: storageClass, Name: name}
	class := t.Live.Get(id)
	for _, applied := range t.Cluster.Find(id) {
		class = applied.Object.Object
	}
	return class != nil && class.Tree().Get("volumeBindingMode").Str() == "WaitForFirstConsumer"
}

// eachMount visits the names of the ConfigMaps, Secrets and claims without which a pod's containers do not start.
func eachMount(pod workload.Pod, visit func(kind schema.GroupKind, name workload.Part)) {
	required := func(kind schema.GroupKind, reference workload.Part, key string) {
		if !reference.Get("optional").Bool() {
			visit(kind, reference.Field(key))
		}
	}
	mounted := map[string]bool{}
	for _, container := range pod.Containers() {
		for variable := range container.Each("env") {
			required(known.ConfigMap, variable.Field("valueFrom", "configMapKeyRef"), "name")
			required(known.Secret, variable.Field("valueFrom", "secretKeyRef"), "name")
		}
		for source := range container.Each("envFrom") {
			required(known.ConfigMap, source.Field("configMapRef"), "name")
			required(known.Secret, source.Field("secretRef"), "name")
		}
		for mount := range container.Each("volumeMounts") {
			mounted[mount.Get("name").Str()] = true
		}
	}
	for volume := range pod.Each("spec", "volumes") {
		// The scheduler wants every claim, and the kubelet only the volumes that are mounted.
		required(claim, volume.Field("persistentVolumeClaim"), "claimName")
		if !mounted[volume.Get("name").Str()] {
			continue
		}
		required(known.ConfigMap, volume.Field("configMap"), "name")
		required(known.Secret, volume.Field("secret"), "secretName")
		for source := range volume.Each("projected", "sources") {
			required(known.ConfigMap, source.Field("configMap"), "name")
			required(known.Secret, source.Field("secret"), "name")
		}
	}
}
