package rules

import (
	"iter"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What several rules ask, or say, of an object.

const markLocal = known.LocalConfig + `: "true"`

func isExtensionsKind(o *target.Object) bool {
	return o.GVK.Group == "extensions" &&
		slices.Contains([]string{
			"Deployment", "DaemonSet", "ReplicaSet", "StatefulSet", "Ingress", "NetworkPolicy", "PodSecurityPolicy",
		}, o.Kind)
}

const replaceCloudResource = "for a resource that differs, declare a new object under another name, " +
	"since deleting this one deletes the cloud resource"

// unlessUnread makes a warning of an absence that a sync which could not be read may fill.
func unlessUnread(answer target.Answer, f diag.Finding) diag.Finding {
	if answer.Presence == target.Unknown {
		f.Doubts = f.Doubts.With(diag.UncheckedProvider, "")
	}
	return f
}

// newPods yields each Pod that the apply would create, and each template of a built-in workload.
func newPods(p *analysis.Pass) iter.Seq2[target.PlacedObject, workload.Pod] {
	return func(yield func(target.PlacedObject, workload.Pod) bool) {
		for _, c := range p.Placed {
			if !workload.IsBuiltin(c.GroupKind()) || c.Kind == "PodTemplate" || !p.Sends(c.Object) || c.PlacementUnknown ||
				p.NeverUpdates(c) || c.Is(known.Pod) && p.LiveOf(c) != nil {
				continue
			}
			for _, pod := range workload.Pods(c.GroupKind(), c.Tree()) {
				if !yield(c, pod) {
					return
				}
			}
		}
	}
}
