package analysis

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
)

// restsOnUnknown reports whether a finding judges a value that only the cluster knows.
func (p *Pass) restsOnUnknown(r *Report) bool {
	if r.Object == nil || !r.Object.Unknown.Covers(r.Path) || p.rule.OnKey {
		return false
	}
	// The server's verdict has been cleared of such faults, once the kind is known.
	return !p.rule.Yields || slices.Equal(r.Path, diag.AtKind) || slices.Equal(r.Path, diag.AtAPIVersion)
}

// DocumentFaults is the check of a rule whose faults show as an object is rendered.
func DocumentFaults(p *Pass) {
	for _, object := range p.Declared {
		for _, fault := range object.Doc.Faults {
			if fault.Rule == p.rule.ID {
				p.Report(object, fault)
			}
		}
	}
}
