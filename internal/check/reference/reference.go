// Package reference finds the objects that an object refers to, and the evidence that one of them will not exist.
//
// table.go says what refers to what, and package provider what provides what. Operators and people also create
// objects, so an absence alone is no finding: missing.go lists what counts as evidence.
package reference

import (
	"slices"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/provider"
)

// Reference is a field that names another object.
type Reference struct {
	known.ID
	// Path leads to the name.
	Path diag.Path
	Need Need

	// anyNamespace is set if the object's namespace is not known. That of the ID is then empty.
	anyNamespace bool
	// lacksNamespace is set if the field gives none, and its reader has no default.
	lacksNamespace bool
	// parts are the keys, ports or listeners that the object must have.
	parts []part
	// effect says what follows if the object or a part is missing.
	effect   string
	optional bool
	// kindIsGuessed is set if the field may name something else, so that only its parts are checked.
	kindIsGuessed bool
	// inValues is set if the field is among a chart's values.
	inValues bool
}

// part is a key of a Secret or ConfigMap, a port of a Service or a listener of a Gateway.
type part struct {
	name string
	path diag.Path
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
	// ToSync is an object without which an applier cannot go on.
	ToSync
	// toBeBound is the subject of a binding. That something else uses it does not show that it is bound.
	toBeBound
)

// OfPod returns what a Pod in a namespace requires, less what every cluster has.
func OfPod(pod workload.Pod, namespace string) []Reference {
	return slices.DeleteFunc(ofPod(pod, namespace), func(r Reference) bool {
		return r.optional || provider.IsBuiltin(r.ID)
	})
}

// ToAdmitPod returns the objects without which the API server refuses a Pod, as far as their namespace is known.
func ToAdmitPod(pod workload.Pod, namespace string) []Reference {
	return slices.DeleteFunc(OfPod(pod, namespace), func(r Reference) bool {
		return r.Need != ToAdmit || r.anyNamespace
	})
}

func ofPod(pod workload.Pod, namespace string) []Reference {
	spec := pod.Child("spec")
	w := &walker{namespace: namespace, path: slices.Clone(spec.Path), rowFor: podRow}
	w.visitChildren(spec.Node)
	mounts := mountsOf(pod)
	for i := range w.found {
		r := &w.found[i]
		inSpec := r.Path[len(spec.Path):]
		if inSpec[0].Key != "volumes" || r.GroupKind == known.Claim {
			continue
		}
		volume := spec.At(inSpec[:2])
		subPaths, isMounted := mounts[volume.Get("name").Str()]
		isWholeVolume := inSpec[2].Key == "secret" || inSpec[2].Key == "configMap"
		switch {
		case !isMounted:
			// The scheduler wants every claim, and the kubelet only the volumes that are mounted.
			r.Need, r.effect = ToWork, "the Pod would not start once a container mounts the volume"
		case isWholeVolume && len(r.parts) == 0 && len(subPaths) > 0:
			r.parts = subPaths
		}
	}
	return w.found
}

// mountsOf returns the subPaths by which each volume is mounted. A volume that is mounted whole has an empty entry.
func mountsOf(pod workload.Pod) map[string][]part {
	mounts := map[string][]part{}
	for _, container := range pod.Containers() {
		for mount := range container.Each("volumeMounts") {
			volume := mount.Get("name").Str()
			mounts[volume] = append(mounts[volume], partsAt(mount, "subPath")...)
		}
	}
	return mounts
}
