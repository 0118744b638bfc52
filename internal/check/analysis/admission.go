package analysis

import (
	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// Denials returns the check that reports what one admission plugin denies or warns of.
func Denials(name plugin.Name) func(*Pass) {
	return func(p *Pass) {
		for _, f := range p.Admission {
			if f.Plugin == name && (f.Outcome == plugin.Denied || f.Outcome == plugin.Warned) {
				p.ReportAdmission(f)
			}
		}
	}
}

// ReportAdmission records a plugin's finding. It is an error only if the object itself is refused.
func (p *Pass) ReportAdmission(f admission.Finding) {
	d := f.Finding.Finding
	d.Accepted = f.Outcome == plugin.Warned || f.Outcome == plugin.Ineffective || f.OfTemplate
	if f.Local {
		d.Blocks = diag.BlocksNothing
	}
	if f.Outcome == plugin.Unchecked {
		d.Group, d.Doubts = f.Message, d.Doubts.With(diag.Undecided, "")
		d.Unchecked = f.Reason
		p.MarkUnchecked(f.Object, f.Reason)
	}
	p.Report(f.Object, d)
}
