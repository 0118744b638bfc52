package cluster

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Describe lists the syncs of a run, each once. Loose files are omitted.
func Describe(targets []*target.Sync) []diag.Sync {
	// No append may move the list, since its entries point at each other.
	syncs, byDeclaration := make([]diag.Sync, 0, len(targets)), map[*follow.Declaration]*diag.Sync{}
	for _, t := range targets {
		d := t.Declaration
		if d.Loose || d.Removed || byDeclaration[d] != nil {
			continue
		}
		sync := diag.Sync{
			Name: d.Name, Applier: string(t.Applier.Name), Path: t.Package.Path(), Cluster: t.Cluster.Name,
			Objects: len(t.Declared) + t.Unrendered, Parent: byDeclaration[d.Parent], SwitchedOffBy: d.SwitchedOffBy,
		}
		if d.Object == nil {
			sync.Path = d.Name
		}
		if unchecked := t.WhyUnchecked(); unchecked != nil {
			sync.Unchecked, sync.Help = unchecked.Why, unchecked.Help
		}
		sync.Guessed = d.Searched && d.Parent == nil && d.SwitchedOffBy == "" && t.Settings.FleetCluster == nil
		syncs = append(syncs, sync)
		byDeclaration[d] = &syncs[len(syncs)-1]
	}
	return syncs
}
