package admission

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/defaults"
	"github.com/knvet/knvet/internal/check/admission/limitrange"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// inputs tells the objects that a plugin may read while it reviews another.
type inputs struct {
	kinds map[schema.GroupKind]bool
}

func inputsOf(cluster *target.Cluster) inputs {
	in := inputs{kinds: map[schema.GroupKind]bool{
		known.Namespace: true, limitrange.Kind: true, defaults.PriorityClass: true, defaults.StorageClass: true, defaults.IngressClass: true,
	}}
	var snapshots []*snapshot.Snapshot
	for _, t := range cluster.Syncs {
		for _, o := range t.All {
			in.addReferences(o.Object)
		}
		if !slices.Contains(snapshots, t.Live) {
			snapshots = append(snapshots, t.Live)
			for _, live := range t.Live.All() {
				in.addReferences(live)
			}
		}
	}
	return in
}

func (in inputs) addReferences(o *manifest.Object) {
	if o.GVK.Group == admissionv1.GroupName {
		params := o.Tree().Get("spec", "paramKind")
		in.kinds[o.GroupKind()] = true
		in.kinds[schema.FromAPIVersionAndKind(params.Get("apiVersion").Str(), params.Get("kind").Str()).GroupKind()] = true
	}
}

func (in inputs) has(c target.Copy) bool { return in.kinds[c.GroupKind()] }
