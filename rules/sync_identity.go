package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "sync-identity", Code: "KNV1061", Severity: Error, For: ConfigSyncSource,
	Doc: `A RootSync or RepoSync has the wrong namespace, too long a name, or a bad deletion policy.

A RootSync lives in config-management-system and a RepoSync anywhere else. The
name of its reconciler is made from its own, which limits that.
` + stalls,
	Example: Example{Diff: strings.Replace(exampleRootSync, "   namespace: ", "-  namespace: apps\n+  namespace: ", 1) + `
     auth: none`},
	Check: checkSyncIdentity,
})

const (
	maxRootSyncName             = 38
	maxRepoSyncNameAndNamespace = 45
)

func checkSyncIdentity(p *Pass) {
	for _, sync := range p.syncCopies() {
		report := func(at diag.Path, message, help string) {
			p.ReportCopy(sync, Finding{Path: at, Message: message, Help: help})
		}
		root := sync.Is(known.RootSync)
		switch {
		case root && sync.Namespace != known.ControllerNamespace && sync.Namespace != "":
			report(atNamespace, "a RootSync works only in "+known.ControllerNamespace+", not in "+sync.Namespace, "set metadata.namespace to "+known.ControllerNamespace)
		case !root && sync.Namespace == known.ControllerNamespace:
			report(atNamespace, "a RepoSync may not be in "+known.ControllerNamespace, "put it in the namespace that it syncs, or make it a RootSync")
		}
		switch length := len(sync.Name); {
		case root && length > maxRootSyncName:
			report(atName, fmt.Sprintf("the name has %d characters, and a RootSync's may have %d", length, maxRootSyncName), "shorten it")
		case !root && length+len(sync.Namespace) > maxRepoSyncNameAndNamespace:
			report(atName, fmt.Sprintf("name and namespace have %d characters together, and a RepoSync's may have %d",
				length+len(sync.Namespace), maxRepoSyncNameAndNamespace), "shorten the name")
		}
		if policy, set := sync.Annotation(known.DeletionPropagation); set && policy != "Foreground" && policy != "Orphan" {
			report(atAnnotations.Key(known.DeletionPropagation), fmt.Sprintf("%q is not a deletion propagation policy", policy), "use Foreground or Orphan")
		}
	}
}
