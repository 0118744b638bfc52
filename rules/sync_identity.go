package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-identity", Code: "KNV1061", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksNothing,
	Doc: `A RootSync or RepoSync has the wrong namespace, too long a name, or a bad deletion policy.

A RootSync lives in config-management-system and a RepoSync anywhere else. The
name of its reconciler is made from its own, which limits that.
` + stalls,
	Example: example.Example{Diff: strings.Replace(example.RootSync, "   namespace: ", "-  namespace: apps\n+  namespace: ", 1) + `
     auth: none`},
	Check: checkSyncIdentity,
})

const (
	maxRootSyncName             = 38
	maxRepoSyncNameAndNamespace = 45
)

func checkSyncIdentity(p *analysis.Pass) {
	for _, sync := range configsync.PlacedSyncs(p.Sync) {
		report := func(at diag.Path, message, help string) {
			p.ReportPlaced(sync, diag.Finding{Path: at, Message: message, Help: help})
		}
		root := sync.Is(known.RootSync)
		switch {
		case root && sync.Namespace != known.ControllerNamespace && sync.Namespace != "":
			report(diag.AtNamespace, "a RootSync works only in "+known.ControllerNamespace+", not in "+sync.Namespace, "set metadata.namespace to "+known.ControllerNamespace)
		case !root && sync.Namespace == known.ControllerNamespace:
			report(diag.AtNamespace, "a RepoSync may not be in "+known.ControllerNamespace, "put it in the namespace that it syncs, or make it a RootSync")
		}
		switch length := len(sync.Name); {
		case root && length > maxRootSyncName:
			report(diag.AtName, fmt.Sprintf("the name has %d characters, and a RootSync's may have %d", length, maxRootSyncName), "shorten it")
		case !root && length+len(sync.Namespace) > maxRepoSyncNameAndNamespace:
			report(diag.AtName, fmt.Sprintf("name and namespace have %d characters together, and a RepoSync's may have %d",
				length+len(sync.Namespace), maxRepoSyncNameAndNamespace), "shorten the name")
		}
		if policy, set := sync.Annotation(known.DeletionPropagation); set && policy != "Foreground" && policy != "Orphan" {
			report(diag.AtAnnotations.Key(known.DeletionPropagation), fmt.Sprintf("%q is not a deletion propagation policy", policy), "use Foreground or Orphan")
		}
	}
}
