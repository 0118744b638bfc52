package growth

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/cachedir"
	"github.com/knvet/knvet/test/fakecluster"
	"github.com/knvet/knvet/test/fakeserver"
)

const remoteRelease = `---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: app-{i}, namespace: default}
spec: {interval: 1h, url: "oci://HOST/app-{i}", ref: {tag: 1.0.0}, insecure: true}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-{i}, namespace: default}
spec: {interval: 1h, chartRef: {kind: OCIRepository, name: app-{i}}}
`

// BenchmarkPull fetches a chart for each release from a registry on loopback, into an empty cache.
func BenchmarkPull(b *testing.B) {
	fakeserver.Isolate(b)
	measure(b, 1000, func(n int) scenario {
		server := fakeserver.Start(b)
		for i := range n {
			name := fmt.Sprint("app-", i)
			template := strings.NewReplacer("{i}", fmt.Sprint(i), "TEAM", "default").Replace(application)
			server.Push(name, "1.0.0", fakeserver.ChartLayer, fakeserver.Chart(b, name, "1.0.0", template))
		}
		return scenario{
			files: map[string]string{"releases.yaml": repeat(n, strings.ReplaceAll(remoteRelease, "HOST", server.Host))},
			args:  []string{"pull", "./..."},
			reset: func() { require.NoError(b, os.RemoveAll(os.Getenv(cachedir.Variable))) },
		}
	})
}

// BenchmarkSnapshot records a package whose objects are all live, from a server on loopback.
func BenchmarkSnapshot(b *testing.B) {
	measure(b, 10_000, func(n int) scenario {
		files := teams(n)
		objects := strings.Split(strings.Join(slices.Collect(maps.Values(files)), ""), "---\n")[1:]
		kubeconfig := fakecluster.Cluster{Objects: objects}.Start(b)
		return scenario{files: files, args: []string{"snapshot", "--kubeconfig", kubeconfig, "--applier", "kubectl"}}
	})
}

func BenchmarkFix(b *testing.B) {
	measure(b, 10_000, func(n int) scenario {
		faulty := []byte(repeat(n, unquotedPort))
		reset := func() { require.NoError(b, os.WriteFile("all.yaml", faulty, 0o644)) }
		return scenario{args: []string{"vet", "--fix"}, reset: reset}
	})
}

func BenchmarkRender(b *testing.B) {
	measure(b, 50_000, func(n int) scenario { return scenario{files: teams(n), args: []string{"render", "."}} })
}

func BenchmarkFormats(b *testing.B) {
	for _, format := range []string{"short", "json", "sarif", "junit", "github", "gitlab", "markdown"} {
		b.Run(format, func(b *testing.B) {
			measure(b, 10_000, func(n int) scenario {
				files := map[string]string{"all.yaml": repeat(n, unquotedPort)}
				return scenario{files: files, args: []string{"vet", "--output", format}, status: diag.ExitFindings}
			})
		})
	}
}

const unquotedPort = "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c-{i}\ndata:\n  port: 80\n"
