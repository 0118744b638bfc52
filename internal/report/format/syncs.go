package format

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/diag"
)

// ClusterSyncs is a cluster with the names of its syncs.
type ClusterSyncs struct {
	Name  string   `json:"name"`
	Syncs []string `json:"syncs"`
}

// WriteSyncsJSON writes the clusters, the syncs as vet does, and the entries that would settle a guess.
func WriteSyncsJSON(w io.Writer, syncs []diag.Sync, guessed []FleetEntry) error {
	clusters := []ClusterSyncs{}
	for _, members := range byCluster(syncs) {
		cluster := ClusterSyncs{Name: members[0].Cluster}
		for _, sync := range members {
			cluster.Syncs = append(cluster.Syncs, sync.Name)
		}
		clusters = append(clusters, cluster)
	}
	return WriteJSON(w, struct {
		Clusters []ClusterSyncs `json:"clusters"`
		Syncs    []diag.Sync    `json:"syncs"`
		Guessed  []FleetEntry   `json:"guessedFleet,omitempty"`
	}{clusters, syncs, guessed})
}

// byCluster sorts the syncs into their clusters, and both by name.
func byCluster(syncs []diag.Sync) (clusters [][]*diag.Sync) {
	members := map[string][]*diag.Sync{}
	for i := range syncs {
		members[syncs[i].Cluster] = append(members[syncs[i].Cluster], &syncs[i])
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		slices.SortStableFunc(members[name], func(a, b *diag.Sync) int { return cmp.Compare(a.Name, b.Name) })
		clusters = append(clusters, members[name])
	}
	return clusters
}

// WriteSyncTree writes each cluster, and under each sync those that it declares.
func WriteSyncTree(w io.Writer, syncs []diag.Sync, options Options) error {
	t := &textWriter{colour: options.Colour}
	for _, members := range byCluster(syncs) {
		if only := members[0]; len(members) == 1 && only.Name == only.Cluster {
			t.syncLine("", only)
			continue
		}
		children := map[*diag.Sync][]*diag.Sync{}
		for _, sync := range members {
			parent := sync.Parent
			if parent != nil && parent.Cluster != sync.Cluster {
				parent = nil
			}
			children[parent] = append(children[parent], sync)
		}
		t.line(t.paint(blue, "cluster "+members[0].Cluster))
		t.branches("", children[nil], children)
	}
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *textWriter) branches(indent string, syncs []*diag.Sync, children map[*diag.Sync][]*diag.Sync) {
	for i, sync := range syncs {
		branch, trunk := "├─ ", "│  "
		if i == len(syncs)-1 {
			branch, trunk = "└─ ", "   "
		}
		t.syncLine(indent+branch, sync)
		t.branches(indent+trunk, children[sync], children)
	}
}

func (t *textWriter) syncLine(indent string, sync *diag.Sync) {
	facts := sync.Applier
	if sync.Path != "" && sync.Path != sync.Name {
		facts += ", " + sync.Path
	}
	if sync.SwitchedOffBy != "" && sync.Parent == nil {
		facts += ", switched off in " + sync.SwitchedOffBy
	}
	state := t.paint("", Count(sync.Objects, "object"))
	if sync.Unchecked != "" {
		state = t.paint(yellow, "not checked: "+sync.Unchecked)
	}
	t.line(indent, t.paint(bold, sync.Name), t.paint("", " ("+facts+"): "), state)
}
