package analysis

import "github.com/knvet/knvet/internal/diag"

// RenderFailure is the check of a rule that reports a render that fails.
func RenderFailure(p *Pass) {
	if failure := p.Package.RenderFailure; failure != nil && failure.Rule == p.rule.ID {
		p.ReportDocument(failure.Doc, failure.Finding)
	}
}

// RenderWarnings is the check of a rule whose faults show in a render that succeeds.
func RenderWarnings(p *Pass) {
	p.EachRenderWarning(func(f diag.Finding) diag.Finding { return f })
}

// EachRenderWarning is RenderWarnings for a rule that has more to say of each.
func (p *Pass) EachRenderWarning(complete func(diag.Finding) diag.Finding) {
	for _, warning := range p.Package.RenderWarnings {
		if warning.Rule == p.rule.ID {
			p.ReportDocument(warning.Doc, complete(warning.Finding))
		}
	}
}
