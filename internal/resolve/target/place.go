package target

import (
	"cmp"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/knvet/knvet/internal/kube/clusterset"
)

// NamedCluster is one cluster that the package is evaluated for. The one without a
// name stands for every cluster that the source does not name.
type NamedCluster struct {
	Name   string
	Labels labels.Set
}

// ClusterNames lists a set for a finding. It is empty if no cluster has a name.
func (t *Sync) ClusterNames(set clusterset.Set) []string {
	if t.Clusters[0].Name == "" {
		return nil
	}
	var names []string
	for i := range set.Indexes() {
		names = append(names, cmp.Or(t.Clusters[i].Name, "(any other)"))
	}
	return names
}

// SetClusters gives the sync its clusters, and has each declared object go to all of them. It is for a Layout.
func (t *Sync) SetClusters(clusters []NamedCluster) {
	indexes := make([]int, len(clusters))
	for i := range indexes {
		indexes[i] = i
	}
	t.Clusters, t.Everywhere = clusters, clusterset.Of(indexes...)
	for _, object := range t.Declared {
		object.On = t.Everywhere
	}
}

// Add puts an object in the final set. It is for a Layout.
func (t *Sync) Add(placed PlacedObject) {
	t.byID[placed.ID()] = append(t.byID[placed.ID()], int32(len(t.Placed)))
	t.Placed = append(t.Placed, placed)
}
