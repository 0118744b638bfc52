package analysis

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// ReportDeclaration records a fault of the object that declares the sync.
func (p *Pass) ReportDeclaration(f diag.Finding) {
	p.Report(&target.Object{Object: p.Declaration.Object, PlacementUnknown: true}, f)
}

// DeclarationFaults is the check of a rule whose faults show as a sync is followed.
func DeclarationFaults(p *Pass) {
	for _, fault := range p.Declaration.Faults {
		if fault.Rule == p.rule.ID {
			p.ReportDeclaration(fault)
		}
	}
}
