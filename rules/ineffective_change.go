package rules

import (
	"bytes"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "ineffective-change", Severity: diag.Warning, Yields: true,
	Doc: `The apply succeeds, but the live object would not become what the manifest says.

knvet merges the manifest as the applier would, and compares the result with a
new object made from it. A key that leaves a Secret's stringData stays in its
data. Client-side apply loses one of two ports that share a number. A
serviceAccountName that is deleted comes back from its deprecated twin. What the
server chose, and what another manager owns, is left alone. This needs a snapshot or --base.

Flux reads a chart of the repository again only once its version has changed,
unless the HelmRelease has reconcileStrategy: Revision.`,
	Example: example.Example{Args: "--applier server", Diff: `
 apiVersion: v1
 kind: Secret
 metadata: {name: login, namespace: shop}
 stringData:
   new-token: placeholder` + example.Snapshot + `
 - apiVersion: v1
   kind: Secret
   metadata:
     name: login
     namespace: shop
     managedFields:
     - {manager: kubectl, operation: Apply, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:stringData": {"f:old-token": {}}}}
   type: Opaque
-  data: {old-token: ""}`},
	Check: func(p *analysis.Pass) {
		analysis.ServerFaults(apiserver.Ineffective)(p)
		checkChartVersion(p)
	},
})

// checkChartVersion reports a chart that changes its objects and keeps its version, so that Flux goes on with its copy.
func checkChartVersion(p *analysis.Pass) {
	if p.Base == nil || p.Base.Sync == nil || p.Declaration.CachedChart == "" {
		return
	}
	before := p.Base.Sync
	was, is := before.Package.Chart, p.Package.Chart
	if was == nil || is == nil || before.Declaration.CachedChart != p.Declaration.CachedChart {
		return
	}
	sameObjects := slices.EqualFunc(before.Package.Documents, p.Package.Documents, func(a, b *manifest.Document) bool {
		return bytes.Equal(a.Data, b.Data)
	})
	if was.Name == is.Name && was.Version == is.Version && was.Digest != is.Digest && !sameObjects {
		p.ReportDocument(is.VersionSite.Doc, diag.Finding{
			At:      is.VersionSite.At,
			Message: "the chart changes but keeps the version " + is.Version + ", so Flux would go on with its earlier copy",
			Help:    "raise the version, or set reconcileStrategy: Revision in the HelmRelease",
		})
	}
}
