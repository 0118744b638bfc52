package order

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/reference"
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
	// needCRD is what makes the cluster serve a kind. The zero value stands for any other object.
	needCRD needed = iota + 1
	// needConsumer is a Pod that mounts a claim.
	needConsumer
)

func definitionOf(kind schema.GroupKind) need {
	return need{of: needCRD, id: known.ID{GroupKind: kind}, path: diag.AtKind}
}

func (n need) String() string {
	switch n.of {
	case needCRD:
		return "the kind " + n.id.Kind
	case needConsumer:
		return "a Pod that mounts the " + n.id.String()
	default:
		return "the " + n.id.String()
	}
}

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
	for _, pod := range workload.Pods(c.GroupKind(), root) {
		for _, r := range reference.OfPod(pod, c.Namespace) {
			// Admission looks objects up for a Pod, and not for its template.
			toRun := r.Need == reference.ToStart || !c.Is(known.Pod)
			if r.Need != reference.ToWork && (waited || !toRun) {
				needs = append(needs, need{id: r.ID, path: r.Path, toRun: toRun})
			}
		}
	}
	if waited {
		needs = append(needs, needsOfClaims(t, c, root)...)
	}
	return needs
}

// needsOfClaims lists what it takes to bind the claims that an object is or makes.
func needsOfClaims(t *target.Sync, c target.PlacedObject, root *tree.Node) (needs []need) {
	for _, volume := range workload.Claims(c.GroupKind(), root) {
		class := volume.Child("spec", "storageClassName")
		if class.Str() == "" || volume.Get("spec", "volumeName").Str() != "" {
			continue
		}
		id := known.ID{GroupKind: known.StorageClass, Name: class.Str()}
		needs = append(needs, need{id: id, path: class.Path, toRun: true})
		if c.Is(known.Claim) && waitsForConsumer(t, id) {
			needs = append(needs, need{of: needConsumer, id: c.ID(), path: class.Path, toRun: true})
		}
	}
	return needs
}

// waitsForConsumer reports whether a StorageClass is known to leave a claim pending until a Pod mounts it.
func waitsForConsumer(t *target.Sync, id known.ID) bool {
	class := t.Live.Get(id)
	for _, applied := range t.Cluster.Find(id) {
		class = applied.Object.Object
	}
	return class != nil && class.Tree().Get("volumeBindingMode").Str() == "WaitForFirstConsumer"
}
