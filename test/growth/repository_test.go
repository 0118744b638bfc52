package growth

import (
	"fmt"
	"strings"
	"testing"

	"github.com/knvet/knvet/internal/diag"
)

const rootSync = `---
apiVersion: configsync.gke.io/v1beta1
kind: RootSync
metadata: {name: team-{i}, namespace: config-management-system}
spec:
  sourceFormat: unstructured
  git: {repo: "https://git.example.com/fleet.git", dir: teams/{i}, auth: none}
`

// teamDirectories returns n directories of one application each.
func teamDirectories(n int) map[string]string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("teams/%d/app.yaml", i)] = repeat(1, strings.ReplaceAll(application, "TEAM", fmt.Sprint("team-", i)))
	}
	return files
}

// BenchmarkSyncs has one cluster, whose syncs all see each other.
func BenchmarkSyncs(b *testing.B) {
	measure(b, 2000, func(n int) scenario {
		files := teamDirectories(n)
		files["syncs.yaml"] = repeat(n, rootSync)
		return scenario{files: files, args: []string{"vet", "./..."}}
	})
}

// BenchmarkClusters has a fleet whose clusters each get the same five syncs.
func BenchmarkClusters(b *testing.B) {
	measure(b, 400, func(n int) scenario {
		files := teamDirectories(5)
		files["syncs.yaml"] = repeat(5, rootSync)
		files[".knvet.yaml"] = "apiVersion: fn.kpt.dev/v1alpha1\nkind: Knvet\nspec:\n  fleet:\n" + repeat(n, "  - {name: c{i}, syncs: [{path: syncs.yaml}]}\n")
		return scenario{files: files, args: []string{"vet", "./..."}}
	})
}

// BenchmarkOverlays has one base with a fault, which shows under every overlay.
func BenchmarkOverlays(b *testing.B) {
	measure(b, 400, func(n int) scenario {
		files := map[string]string{
			"base/kustomization.yaml": "resources: [app.yaml]\n",
			"base/app.yaml":           repeat(1, strings.ReplaceAll(application, "TEAM", "shop")) + "unknown: field\n",
		}
		for i := range n {
			files[fmt.Sprintf("overlays/%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../../base]\nnamespace: team-%d\n", i)
		}
		return scenario{files: files, args: []string{"vet", "./..."}, status: diag.ExitFindings}
	})
}

func BenchmarkLooseFiles(b *testing.B) {
	measure(b, 2000, func(n int) scenario {
		files := teamDirectories(n + 1)
		files["syncs.yaml"] = repeat(1, rootSync)
		return scenario{files: files, args: []string{"vet", "./..."}}
	})
}
