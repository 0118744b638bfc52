package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unserved-kind", Code: "KNV1021", MoreAliases: diag.Codes("KNV1006"), Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `The cluster does not serve this kind at this API version.

The kind is misspelt, its version has been removed or is newer than the
cluster, or its CRD does not serve that version. The finding names the release
that made the change, and the successor. Set kubernetes-version to the
cluster's own release; knvet assumes the newest.`,
	Example: example.Example{Diff: `
-apiVersion: policy/v1beta1
+apiVersion: policy/v1
 kind: PodDisruptionBudget
 metadata:
   name: web
 spec:
   maxUnavailable: 1
   selector:
     matchLabels: {app: web}`},
	Check: checkUnservedKind,
})

func checkUnservedKind(p *analysis.Pass) {
	for object := range p.Selected() {
		// Config Sync does not apply its directives, but it knows them at one version only.
		if object.Availability != catalog.Unserved || !p.Sends(object) && !known.IsDirective(object.GroupKind()) {
			continue
		}
		f := diag.Diagnostic{Path: diag.AtAPIVersion}
		switch crd := object.CRD; {
		case crd == nil:
			f.Message, f.Help = p.Version.Minor.WhyNotServed(object.GVK)
			_, exists := release.Scope(object.GroupKind())
			if _, elsewhere := p.Version.Minor.Successor(object.GVK); !exists && !elsewhere && !isExtensionsKind(object) {
				f.Path = diag.AtKind
			}
		case len(crd.Served) == 0:
			f.Message, f.Help = "the CRD of "+object.Kind+" serves no version", "set served: true on one of its versions"
		default:
			f.Message = fmt.Sprintf("%s is not served at version %s", object.Kind, object.GVK.Version)
			f.Help = fmt.Sprintf("use %s/%s", object.GVK.Group, strings.Join(crd.Served, " or "))
		}
		if object.Is(known.Repo) {
			f.Aliases = diag.Codes("KNV1006")
		}
		p.Report(object, f)
	}
}
