package rules

import (
	"bytes"
	"encoding/json"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "undecodable-document", Code: "KNV1006", Aliases: diag.Codes("KNV2001"), MoreAliases: diag.Codes("KNV2010"), Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A file holds something that kubectl takes and Config Sync cannot decode.

That is a document of just null or ..., a List whose items are null, a second
JSON object without a --- before it, or a document that starts with { and is not
strict JSON. Tools such as yq and jq write these. Delete what is empty, give each
JSON object a file of its own, and write YAML in block style.`,
	Example: example.Example{Diff: example.ConfigMap + `
----
-null`},
	Check: checkUndecodableDocument,
})

func checkUndecodableDocument(p *analysis.Pass) {
	for _, document := range p.Documents {
		switch {
		case !isReadAsSaved(document) || len(document.Defects) > 0:
		case document.Index == 1 && !bytes.HasPrefix(document.Data, separator):
			p.ReportDocument(document, diag.Finding{
				At: firstValue(document).Position(), Message: "this is a second object, and Config Sync reads JSON as one",
				Help: "give each a file of its own, or put them in a List",
			})
		case isLooseJSON(document):
			p.ReportDocument(document, diag.Finding{
				At: firstValue(document).Position(), Message: "this document starts with {, so Config Sync reads it as JSON, and it is not strict JSON",
				Help: "write it in block style, or as JSON with no comment or trailing comma; a comment on the line before the { also does",
			})
		case len(document.Objects) > 0:
		case document.IsList:
			if items := firstValue(document).Get("items"); items.Kind() == tree.Null {
				p.ReportDocument(document, diag.Finding{
					At: items.Start, Aliases: diag.Codes("KNV2010"), Message: "items is null, so Config Sync takes this List for an object", Help: "write items: [], or delete the List",
				})
			}
		case hasContent(document.Data):
			if value := firstValue(document); !value.IsSet() {
				p.ReportDocument(document, diag.Finding{
					At:      value.Position(),
					Message: "this document holds only null or ..., where a Kubernetes object belongs",
					Help:    "delete it",
				})
			}
		}
	}
}

func isLooseJSON(document *manifest.Document) bool {
	text := bytes.TrimSpace(bytes.TrimPrefix(document.Data, separator))
	return bytes.HasPrefix(text, []byte("{")) && !json.Valid(text)
}
