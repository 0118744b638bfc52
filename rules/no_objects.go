package rules

import "github.com/knvet/knvet/internal/settings"

var _ = register(Rule{
	ID: "no-objects", Severity: Warning,
	Doc: `The package holds no object to apply.

A pass would then say nothing. Usually the path is wrong, the files have an
ending that the applier does not read, or a command before the pipe failed.`,
	Example: Example{Diff: moved("app.yaml.txt", "app.yaml", exampleConfigMap)},
	Check: func(p *Pass) {
		if len(p.Declared) == 0 && !p.MayHaveMissed() && p.Format != settings.Hierarchy {
			p.ReportPackage(Finding{
				Message: "no object to apply was found, so nothing was checked",
				Help:    "check the path, the files' endings, exclude and local-config annotations",
			})
		}
	},
})
