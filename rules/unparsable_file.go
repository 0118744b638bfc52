package rules

import (
	"bytes"
	"errors"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unparsable-file", Code: "KNV1006", Aliases: diag.Codes("KNV2001"), MoreAliases: diag.Codes("KNV2010", "KNV9999"), Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A file cannot be read, does not parse, or holds something that is no Kubernetes object.

Appliers read every YAML file of a package, and stop at one that they cannot
decode. Correct the file. If it is not a manifest, as a Helm template or a
values file is not, move it out of the package or name it in exclude.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
-  schedule: */5 * * * *
+  schedule: "*/5 * * * *"`},
	Check: checkUnparsableFile,
})

// ifNotAManifest says how to keep the applier from reading a file.
func ifNotAManifest(p *analysis.Pass) string {
	if p.Applier.Is(applier.Flux) && !p.Declaration.Loose {
		return "if this is not a manifest, name it in .sourceignore, or list the manifests in a kustomization.yaml"
	}
	return "if this is not a manifest, move it out of the package or name it in exclude"
}

func checkUnparsableFile(p *analysis.Pass) {
	notAManifest := ifNotAManifest(p)
	for _, defect := range p.Defects {
		f := diag.Finding{At: defect.At}
		syntax, isSyntax := errors.AsType[*tree.SyntaxError](defect.Err)
		switch {
		case defect.Cause == manifest.NoAPIVersion:
			continue
		case isTemplate(defect.Doc.Data):
			// The pieces of one template are one fault.
			f.Message, f.Group = "this looks like a template that has not been rendered", defect.Doc.File.Path
			f.Help = "check the rendered output, as in helm template . | knvet vet -; a value that starts with {{ needs quotes"
		case isSyntax:
			f.Message, f.Help = "the file does not parse: "+syntax.Problem, defect.Doc.SyntaxHelp(syntax)
		case defect.Err != nil:
			f.Message, f.Help = "the file cannot be read: "+defect.Err.Error(), "make it a regular, readable file, or name it in exclude"
		case defect.Cause == manifest.NotAMap:
			f.Message, f.Help = "this is "+defect.Found.String()+", where a Kubernetes object belongs", "write an object with apiVersion, kind and metadata; "+notAManifest
		case !defect.Doc.IsList && manifest.IsEncrypted(firstValue(defect.Doc)):
			f.Message = "this document is encrypted with SOPS, and shows no apiVersion and kind"
			f.Help = "encrypt only the values, with encrypted_regex: ^(data|stringData)$; " + notAManifest
		case defect.Cause == manifest.NoKind:
			f.Message, f.Help = "this document has no kind", "add apiVersion and kind; "+notAManifest
		default:
			f.Message, f.Help = "apiVersion has more than one slash", "write it as GROUP/VERSION, such as apps/v1"
		}
		// Config Sync decodes a List whole, and comes to its items later.
		if defect.Doc.IsList {
			f.Aliases = diag.Codes("KNV2010")
			if defect.Cause == manifest.NotAMap {
				f.Aliases = diag.Codes("KNV9999")
			}
		}
		p.ReportDocument(defect.Doc, f)
	}
}

// isTemplate looks for {{ where YAML would take it for a map: at the start of a line, an item or a value.
func isTemplate(data []byte) bool {
	for line := range bytes.Lines(data) {
		before, _, found := bytes.Cut(line, []byte("{{"))
		before = bytes.TrimSpace(before)
		if found && (len(bytes.Trim(before, "- ")) == 0 || bytes.HasSuffix(before, []byte(":")) && !bytes.ContainsAny(before, `#"'`)) {
			return true
		}
	}
	return false
}
