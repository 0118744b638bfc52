package record

import (
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/resolve/target"
)

// wantCloudTargets asks for the objects that Config Connector's objects refer to, whose absence is a finding.
func (n *needs) wantCloudTargets(t *target.Sync) {
	kinds := configconnector.Kinds{}
	for _, c := range t.Placed {
		for _, reference := range kinds.References(c) {
			for _, id := range reference.Targets {
				if _, served := n.kinds[id.GroupKind]; served && t.Actuates(c) {
					// Only that it exists matters, as for an object that may be pruned.
					n.want(query{ID: id, use: forPruning})
				}
			}
		}
	}
}
