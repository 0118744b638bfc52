package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-source", Code: "KNV1061", MoreAliases: diag.Codes("KNV2009"), Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Preempts: true, Blocks: diag.BlocksNothing,
	Doc: `A RootSync or RepoSync does not say fully where its source is.

sourceType is git, oci or helm, and the block of that name must give the
repository, the image, or the repository and the chart. The CRD refuses some of
these faults at once, as KNV2009. With the rest the new sync stays Stalled.`,
	Example: example.Example{Diff: strings.Replace(example.RootSync, " spec:", " spec:\n-  sourceType: oci", 1) + `
     auth: none`},
	Check: checkSyncSource,
})

func checkSyncSource(p *analysis.Pass) {
	for _, sync := range configsync.Syncs(p.Sync) {
		spec, err := specOf[configsync.SyncSpec](sync)
		if err != nil {
			continue // The server's verdict has the value of the wrong type.
		}
		if format := spec.SourceFormat; format != "" && format != "unstructured" && (format != "hierarchy" || sync.Is(known.RepoSync)) {
			p.Report(sync, bySchema(diag.Finding{
				Path: diag.At("spec", "sourceFormat"), Help: "use unstructured or, for a RootSync, hierarchy",
				Message: fmt.Sprintf("%q is not a sourceFormat of a %s", format, sync.Kind),
			}))
		}
		switch block, key := spec.Source(); {
		case !slices.Contains([]string{"git", "oci", "helm"}, key):
			p.Report(sync, bySchema(diag.Finding{
				Path:    diag.At("spec", "sourceType"),
				Message: fmt.Sprintf("%q is not a sourceType", key),
				Help:    "use git, oci or helm",
			}))
		case block == nil:
			p.Report(sync, diag.Finding{
				Path: diag.At("spec", key), Message: fmt.Sprintf("the sourceType is %s, but spec.%s is missing", key, key),
				Help: "add that block, or set sourceType to the one that is there",
			})
		default:
			checkSyncBlock(p, sync, block, key)
		}
	}
}

func checkSyncBlock(p *analysis.Pass, sync *target.Object, block *configsync.SyncSource, key string) {
	at := diag.At("spec", key)
	require := func(needed bool, field, value string) {
		if needed && value == "" {
			p.Report(sync, bySchema(diag.Finding{
				Path: at.Key(field), Message: at.Key(field).String() + " is required", Help: "set it",
			}))
		}
	}
	require(key != "oci", "repo", block.Repo)
	require(key == "oci", "image", block.Image)
	require(key == "helm", "chart", block.Chart)
	if key != "helm" {
		return
	}
	if strings.Contains(block.Chart, "/") {
		p.Report(sync, diag.Finding{
			Path:    at.Key("chart"),
			Message: "the name of a chart may have no slash",
			Help:    "move the path to the end of spec.helm.repo",
		})
	}
	if sync.Is(known.RootSync) && block.Namespace != "" && block.DeployNamespace != "" {
		p.Report(sync, diag.Finding{
			Path:    at.Key("deployNamespace"),
			Message: "spec.helm has both namespace and deployNamespace",
			Help:    "delete one of them",
		})
	}
	for i, values := range block.ValuesFileRefs {
		if values.Name == "" {
			p.Report(sync, diag.Finding{
				Path:    at.Key("valuesFileRefs").Index(i),
				Message: "this entry of valuesFileRefs has no name",
				Help:    "name the ConfigMap that holds the values",
			})
		}
	}
}
