package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.UnreadFile, Severity: diag.Warning,
	Doc: `A file or directory looks as if it held manifests, and the applier passes over it.

Appliers read only names that end in .yaml, .yml or .json, in lower case, and
follow no link to a directory. What is there is neither applied nor checked.
Rename the file, or put the files themselves in place of the link. If it is meant
to be left out, name it in exclude.

Argo CD also passes over a YAML file that lacks one of the keys apiVersion, kind
and metadata, if it does not parse or has no kind.`,
	Example: example.Example{Diff: example.ConfigMap + example.Moved("shop.YAML", "shop.yaml", example.Namespace)},
	Check: func(p *analysis.Pass) {
		analysis.RenderWarnings(p)
		for _, entry := range p.Package.Listing.PassedOver {
			if !p.WouldRead(entry.File) {
				continue
			}
			name := path.Base(entry.Name)
			f := diag.Finding{
				Message: fmt.Sprintf("the extension of %s is not in lower case, so it is neither applied nor checked", name),
				Help:    "rename it to end in " + strings.ToLower(path.Ext(name)) + ", or name it in exclude",
			}
			if entry.IsLink {
				f.Message = name + " is a link to a directory, so what is in it is neither applied nor checked"
				f.Help = "put the files here, or include the directory from a kustomization; if it is not meant to be applied, name it in exclude"
			}
			p.ReportDocument(&manifest.Document{File: entry.File}, f)
		}
	},
})
