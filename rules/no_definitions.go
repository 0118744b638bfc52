package rules

import (
	"path/filepath"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "no-definitions", Severity: diag.Warning,
	Doc: `A path in the crds setting holds files, and none of them defines a kind.

The objects that it was meant to cover go unchecked. knvet reads CRDs and
ConstraintTemplates from .yaml, .yml and .json files, and JSON schemas that are
laid out as GROUP/KIND_VERSION.json.`,
	Example: example.Example{Args: "--crds crds", Diff: example.ConfigMap + example.Moved("crds/widget.txt", "crds/widget.yaml", example.CRD)},
	Check: func(p *analysis.Pass) {
		for _, path := range p.Library.Useless {
			p.ReportDocument(&manifest.Document{File: &manifest.File{Path: filepath.ToSlash(path)}}, diag.Finding{
				Message: "crds names this path, and it defines no kind",
				Help:    "give it CRDs in .yaml, .yml or .json files, or JSON schemas as GROUP/KIND_VERSION.json, or take it out of crds",
			})
		}
	},
})
