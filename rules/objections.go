package rules

import "github.com/knvet/knvet/internal/check/admission"

// objectionsOf returns the check that reports what one admission plugin has against objects.
func objectionsOf(plugin admission.Plugin) func(*Pass) {
	return func(p *Pass) {
		for _, o := range p.objections() {
			if o.Plugin != plugin {
				continue
			}
			switch f := fromObjection(o); o.Outcome {
			case admission.Refused:
				p.Report(o.Object, f)
			case admission.Stalled, admission.Warned:
				f.Severity = Warning
				p.Report(o.Object, f)
			}
		}
	}
}

func fromObjection(o admission.Objection) Finding {
	f := Finding{Path: o.Path, Message: o.Message, Help: o.Help, On: o.On}
	if o.Local {
		f.Stops = new(Unsaid)
	}
	return f
}
