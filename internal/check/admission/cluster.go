package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1defaults "k8s.io/kubernetes/pkg/apis/core/v1"

	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// cluster is how admission is configured on some clusters. Once made, it is only read.
type cluster struct {
	*target.Target
	server     *validate.Server
	on         clusterset.Set
	namespaces map[string]*corev1.Namespace
	// ranges is by namespace. localRanges name none, and so hold in all.
	ranges      map[string][]*corev1.LimitRange
	localRanges []*corev1.LimitRange
	bindings    []binding
	params      map[schema.GroupVersionKind][]param
}

func newCluster(s *sources, policies *policySet, on clusterset.Set) *cluster {
	c := &cluster{
		Target: s.Target, server: s.server, on: on, bindings: policies.bound(s, on),
		namespaces: map[string]*corev1.Namespace{},
		ranges:     map[string][]*corev1.LimitRange{},
		params:     map[schema.GroupVersionKind][]param{},
	}
	for _, source := range s.within(known.Namespace, on) {
		if namespace := new(corev1.Namespace); source.Name != "" && source.Tree().Decode(namespace) == nil {
			namespace.Labels = labels.Merge(c.othersLabels(source.Name), namespace.Labels)
			corev1defaults.SetObjectDefaults_Namespace(namespace)
			c.namespaces[source.Name] = namespace
		}
	}
	for _, source := range s.within(limitRangeKind, on) {
		limitRange := new(corev1.LimitRange)
		if source.Tree().Decode(limitRange) != nil || s.isRefused(source) {
			continue
		}
		corev1defaults.SetObjectDefaults_LimitRange(limitRange)
		if source.isLocal() && source.namespace == "" {
			c.localRanges = append(c.localRanges, limitRange)
		} else {
			c.ranges[source.namespace] = append(c.ranges[source.namespace], limitRange)
		}
	}
	for _, kind := range policies.paramKinds {
		for _, source := range s.within(kind.GroupKind(), on) {
			c.params[kind] = append(c.params[kind], c.newParam(source, kind))
		}
	}
	return c
}

// othersLabels returns the labels of a live Namespace that an apply is sure to leave
// alone. If the applier may have set them, dropping one from the manifest removes it.
func (c *cluster) othersLabels(namespace string) labels.Set {
	live := c.Live.Get(target.NamespaceID(namespace))
	if live == nil || c.Applier.Inventory == applier.NoInventory ||
		slices.ContainsFunc([]string{known.OwningInventory, known.Managed, corev1.LastAppliedConfigAnnotation}, live.HasAnnotation) {
		return nil
	}
	return live.Labels()
}
