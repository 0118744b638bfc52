package admission

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// request is one object on its way through admission. It is parsed when a plugin first needs it.
type request struct {
	target.Copy
	cluster *cluster
	// live is nil if the object is taken to be new.
	live *manifest.Object
	root func() *tree.Node
	// pod gives the Pod that the object is or makes, after defaulting, or nil.
	pod func() (workload.Pod, *corev1.Pod)
}

func (c *cluster) newRequest(sent target.Copy) *request {
	r := &request{Copy: sent, cluster: c, live: c.LiveOf(sent), root: sync.OnceValue(sent.Tree)}
	r.pod = sync.OnceValues(r.makePod)
	return r
}

func (r *request) makePod() (workload.Pod, *corev1.Pod) {
	templates := workload.Pods(r.GroupKind(), r.root())
	if len(templates) == 0 {
		return workload.Pod{}, nil
	}
	defaulted, _ := apiserver.Defaulted(apiserver.Request{
		Features: r.cluster.Features, GVK: podKind.WithVersion("v1"), Object: templates[0].Node, Namespace: r.Namespace,
	})
	pod, _ := defaulted.(*corev1.Pod)
	return templates[0], pod
}

func (r *request) ranges() []*corev1.LimitRange {
	return slices.Concat(r.cluster.ranges[r.Namespace], r.cluster.localRanges)
}

// refusal grades a fault that gets a Pod or claim refused, and words it up to the verb.
func (r *request) refusal(violates string) (Outcome, string) {
	if r.Is(podKind) || r.Is(claimKind) {
		return Refused, r.String() + " " + violates
	}
	return Stalled, r.String() + " would get no Pod, since its template " + violates
}
