package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "byte-order-mark", Code: "KNV1006", Aliases: diag.Codes("KNV2001", "KNV2010"), Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A file, or a document in it, starts with a UTF-8 byte-order mark.

Some Windows editors write one. kubectl, kpt and kustomize pass over it, but
Config Sync takes it for a part of the first key, or for a broken document. Save
the file as UTF-8 without it. It does no harm in a file that a kustomization renders.`,
	Example: example.Example{Diff: example.Moved("app.yaml (UTF-8 with BOM)", "app.yaml", example.ConfigMap)},
	Check: func(p *analysis.Pass) {
		for _, document := range p.Documents {
			at, marked := document.ByteOrderMark()
			if !marked || !isReadAsSaved(document) {
				continue
			}
			f := diag.Finding{
				At: at, Message: "the file starts with a byte-order mark, which Config Sync cannot decode",
				Help: "save it as UTF-8 without one; in PowerShell, use -Encoding utf8NoBOM",
			}
			if at.Line > 0 {
				f.Message = "this document starts with a byte-order mark, which Config Sync cannot decode"
				f.Help = "delete that invisible character; joining files that were saved with one leaves it"
			}
			p.ReportDocument(document, f)
		}
	},
})
