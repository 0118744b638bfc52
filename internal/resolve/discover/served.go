package discover

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// A chart can ask which custom kinds its cluster serves. Another chart or a pulled repository may bring
// their CRDs, which shows only once that has been read. The chart is then rendered again.

// appliedCRD is one that a sync applies. It is summarised only if a chart asks for its group.
type appliedCRD struct {
	syncName string
	summary  func() *catalog.CRD
}

// noteCRDs keeps them even if the sync is discarded later, so that answers only grow and the retries end.
func (c *cluster) noteCRDs(n *node) {
	for _, object := range n.objects() {
		if !object.Is(known.CRD) {
			continue
		}
		if c.crds == nil {
			c.crds = map[string][]appliedCRD{}
		}
		_, group, _ := strings.Cut(object.Name, ".")
		summary := sync.OnceValue(func() *catalog.CRD { return catalog.NewCRD(object) })
		c.crds[group] = append(c.crds[group], appliedCRD{n.key.name, summary})
	}
}

// servedByOthers returns the kinds of a group that the cluster's other syncs define, of those read so far.
func (n *node) servedByOthers(group string) []schema.GroupVersionKind {
	var crds []*catalog.CRD
	for _, applied := range n.cluster.crds[group] {
		if applied.syncName != n.key.name {
			crds = append(crds, applied.summary())
		}
	}
	return servedKinds(crds, group)
}

// answerChart completes what the repository's files say of a group, and remembers the answer.
func (n *node) answerChart(group string, written []schema.GroupVersionKind) []schema.GroupVersionKind {
	if n.told == nil {
		n.told = map[string][]schema.GroupVersionKind{}
	}
	n.told[group] = slices.Concat(written, n.servedByOthers(group))
	return n.told[group]
}

// wasToldTooLittle reports whether a chart of the sync would now learn of more kinds.
func (n *node) wasToldTooLittle() bool {
	for group, told := range n.told {
		isNew := func(kind schema.GroupVersionKind) bool { return !slices.Contains(told, kind) }
		if slices.ContainsFunc(n.servedByOthers(group), isNew) {
			return true
		}
	}
	return false
}
