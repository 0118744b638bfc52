package analysis

import "github.com/knvet/knvet/internal/diag"

// RenderFailure is the check of a rule that reports a render that fails.
func RenderFailure(p *Pass) {
	if failure := p.Package.RenderFailure; failure != nil && failure.Rule == p.rule.ID {
		p.ReportDocument(failure.Doc, diag.Diagnostic{At: failure.At, Message: failure.Problem, Help: failure.Help})
	}
}

// RenderWarnings is the check of a rule whose faults show in a render that succeeds.
func RenderWarnings(p *Pass) {
	p.EachRenderWarning(func(f diag.Diagnostic) diag.Diagnostic { return f })
}

// EachRenderWarning is RenderWarnings for a rule that has more to say of each.
func (p *Pass) EachRenderWarning(complete func(diag.Diagnostic) diag.Diagnostic) {
	for _, warning := range p.Package.RenderWarnings {
		if warning.Rule == p.rule.ID {
			p.ReportDocument(warning.Doc, complete(diag.Diagnostic{At: warning.At, Message: warning.Problem, Help: warning.Help, Blocks: warning.Blocks}))
		}
	}
}
