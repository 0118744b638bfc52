package rules

import (
	"bytes"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "undecodable-document", Code: "KNV1006", Aliases: diag.Codes("KNV2001"), MoreAliases: diag.Codes("KNV2010"), Severity: diag.Error,
	Requires: analysis.SourceRules, Blocks: diag.BlocksSync,
	Doc: `A file holds something that kubectl takes and Config Sync cannot decode.

That is a document of just null, a List whose items are null, or a second object
in a JSON file. Tools such as yq and jq write these. Delete what is empty, and
give each JSON object a file of its own.`,
	Example: example.Example{Diff: example.ConfigMap + `
----
-null`},
	Check: checkUndecodableDocument,
})

func checkUndecodableDocument(p *analysis.Pass) {
	for _, document := range p.Documents {
		switch {
		case document.File.Absolute == "" || document.Rendered || len(document.Defects) > 0:
		case document.File.IsJSON() && document.Index == 1:
			p.ReportDocument(document, diag.Diagnostic{
				At: firstValue(document).Position(), Message: "this is a second object, and Config Sync reads one from a JSON file",
				Help: "give each a file of its own, or put them in a List",
			})
		case len(document.Objects) > 0:
		case document.IsList:
			if items := firstValue(document).Get("items"); items.Kind() == tree.Null {
				p.ReportDocument(document, diag.Diagnostic{
					At: items.Start, Aliases: diag.Codes("KNV2010"), Message: "items is null, so Config Sync takes this List for an object", Help: "write items: [], or delete the List",
				})
			}
		case hasContent(document.Data):
			if value := firstValue(document); !value.IsSet() {
				p.ReportDocument(document, diag.Diagnostic{At: value.Position(), Message: "this is null, where a Kubernetes object belongs", Help: "delete it"})
			}
		}
	}
}

func firstValue(document *manifest.Document) *tree.Node {
	root, _, _ := tree.Parse(document.Data, tree.YAML11)
	return root
}

// hasContent reports whether a document is more than its markers, blanks and comments.
func hasContent(data []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("---"))) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' && string(line) != "..." {
			return true
		}
	}
	return false
}
