package analysis

import (
	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/diag"
)

// Objections returns the check that reports what one admission plugin has against objects.
func Objections(plugin admission.Plugin) func(*Pass) {
	return func(p *Pass) {
		for _, o := range p.Objections() {
			if o.Plugin != plugin {
				continue
			}
			switch f := FromObjection(o); o.Outcome {
			case admission.Refused:
				p.Report(o.Object, f)
			case admission.Stalled, admission.Warned:
				f.Severity = diag.Warning
				p.Report(o.Object, f)
			}
		}
	}
}

func FromObjection(o admission.Objection) diag.Diagnostic {
	f := diag.Diagnostic{Path: o.Path, Message: o.Message, Help: o.Help, On: o.On}
	if o.Local {
		f.Blocks = diag.BlocksNothing
	}
	return f
}
