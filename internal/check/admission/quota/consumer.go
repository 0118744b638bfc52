package quota

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	quotav1 "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/dynamic-resource-allocation/deviceclass/extendedresourcecache"
	klog "k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

var resourceClaim = schema.GroupKind{Group: resourcev1.GroupName, Kind: "ResourceClaim"}

// consumer is an object that uses quota, or the objects that a controller makes from one template.
type consumer struct {
	*plugin.Request
	evaluator quotav1.Evaluator
	// counted is set if the evaluator only counts objects, so that none need be decoded.
	counted bool
	count   int64
}

func newConsumer(r *plugin.Request) *consumer {
	c := &consumer{Request: r, count: 1}
	if r.Parent != nil {
		c.count = replicas(r.Parent)
	}
	switch r.GVK.GroupKind() {
	case plugin.Pod:
		c.evaluator = core.NewPodEvaluator(nil, clock.RealClock{})
	case plugin.Claim:
		c.evaluator = core.NewPersistentVolumeClaimEvaluator(nil)
	case known.Service:
		c.evaluator = core.NewServiceEvaluator(nil)
	case resourceClaim:
		c.evaluator = core.NewResourceClaimEvaluator(nil, extendedresourcecache.NewExtendedResourceCache(klog.Background()), nil, nil)
	default:
		resource := r.GroupVersionResource().GroupResource()
		c.evaluator, c.counted = countEvaluator(resource), true
		if r.GVK.Kind == "Event" && (resource.Group == "" || resource.Group == "events.k8s.io") {
			c.count = 0 // The server exempts them.
		}
	}
	return c
}

// countEvaluator counts under count/RESOURCE, and four kinds under their plain names too.
func countEvaluator(resource schema.GroupResource) quotav1.Evaluator {
	alias := corev1.ResourceName(resource.String())
	if !slices.Contains([]corev1.ResourceName{corev1.ResourceConfigMaps, corev1.ResourceSecrets, corev1.ResourceQuotas, corev1.ResourceReplicationControllers}, alias) {
		alias = ""
	}
	return generic.NewObjectCountEvaluator(resource, nil, alias)
}

// replicas returns how many Pods a workload runs at once. A DaemonSet is taken to run one, since the nodes are not known.
func replicas(workload *plugin.Request) int64 {
	spec := workload.Tree().Get("spec")
	orOne := func(number *tree.Node) int64 {
		if number.Kind() != tree.Int {
			return 1
		}
		return max(number.Int(), 0)
	}
	switch {
	case workload.GVK.Kind == "PodTemplate" || spec.Get("suspend").Bool():
		return 0
	case !runsToCompletion(workload):
		return orOne(spec.Get("replicas"))
	case workload.GVK.Kind == "CronJob":
		spec = spec.Get("jobTemplate", "spec")
	}
	if spec.Get("completions").IsSet() {
		return min(orOne(spec.Get("parallelism")), orOne(spec.Get("completions")))
	}
	return orOne(spec.Get("parallelism"))
}

func runsToCompletion(workload *plugin.Request) bool { return workload.GVK.Group == "batch" }

// isTransient reports whether the consumer gives its quota back: the Pod of a Job does, and a hook may be deleted once it has run.
func (c *consumer) isTransient() bool {
	return c.Parent != nil && runsToCompletion(c.Parent) || c.Source.Sync.Applier.Recreates.Of(c.Source.Object.Object)
}

// object is what the evaluator reads. It is nil for one that only counts.
func (c *consumer) object() runtime.Object {
	if c.counted || c.Object() == nil {
		return nil
	}
	return plugin.Convert(c.Object(), c.GVK.GroupKind().WithVersion("v1"))
}

// each returns what one of the consumer's objects uses of a quota. It is empty if the quota does not match.
func (c *consumer) each(a *account) (usage corev1.ResourceList) {
	names := c.evaluator.MatchingResources(a.names)
	if c.count == 0 || len(names) == 0 {
		return nil
	}
	object := c.object()
	if object == nil && !c.counted {
		return nil
	}
	c.Source.Emulate(func() {
		if matches, err := c.evaluator.Matches(&a.quota, object); matches && err == nil {
			usage, _ = c.evaluator.Usage(object)
			usage = quotav1.Mask(usage, names)
		}
	})
	return usage
}

// usage is each, for all of the consumer's objects. A nil consumer has none.
func (c *consumer) usage(a *account) corev1.ResourceList {
	if c == nil {
		return nil
	}
	return times(c.each(a), c.count)
}

// unknown names what keeps knvet from telling the consumer's usage.
func (c *consumer) unknown() string {
	bearsOnUsage := func(step diag.Step) bool {
		return slices.Contains([]string{"resources", "replicas", "parallelism", "completions", "suspend", "priorityClassName", "storageClassName"}, step.Key)
	}
	for _, path := range c.Source.Unknown {
		if !c.counted && (slices.ContainsFunc(path, bearsOnUsage) || slices.Equal(path, diag.At("spec", "type"))) {
			return plugin.UnknownVariable
		}
	}
	if c.counted {
		return ""
	}
	return c.Uncertain
}
