// Package growth measures how a run's cost grows with its input. Each benchmark
// has a size and ten times that size; the second should cost at most 12 times the first.
package growth

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

// scenario is a tree of files and the command that is measured on it.
type scenario struct {
	files  map[string]string
	args   []string
	stdin  string
	status int
	// reset, if set, undoes what a run leaves behind. It is not timed.
	reset func()
}

func measure(b *testing.B, largest int, build func(size int) scenario) {
	b.Helper()
	for _, size := range []int{largest / 10, largest} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s := build(size)
			b.Chdir(b.TempDir())
			for name, text := range s.files {
				require.NoError(b, os.MkdirAll(filepath.Dir(name), 0o755))
				require.NoError(b, os.WriteFile(name, []byte(text), 0o644))
			}
			// What the benchmark holds would otherwise make collections rarer than in a real run.
			s.files = nil
			for b.Loop() {
				if s.reset != nil {
					b.StopTimer()
					s.reset()
					b.StartTimer()
				}
				var stderr bytes.Buffer
				require.Equal(b, s.status, cli.Run(s.args, strings.NewReader(s.stdin), io.Discard, &stderr), stderr.String())
			}
		})
	}
}

// repeat joins the text n times, with each {i} as the count from 0, {next} as one more and {tenth} as its last digit.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("{i}", fmt.Sprint(i), "{next}", fmt.Sprint(i+1), "{tenth}", fmt.Sprint(i%10)).Replace(text))
	}
	return all.String()
}

const application = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{i}
  namespace: TEAM
  labels:
    app: app-{i}
spec:
  selector:
    matchLabels:
      app: app-{i}
  template:
    metadata:
      labels:
        app: app-{i}
    spec:
      containers:
      - name: main
        image: example.com/app:1.{i}
        ports:
        - containerPort: 8080
        env:
        - name: MODE
          value: fast
        readinessProbe:
          httpGet:
            path: /ready
            port: 8080
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
---
apiVersion: v1
kind: Service
metadata:
  name: app-{i}
  namespace: TEAM
spec:
  selector:
    app: app-{i}
  ports:
  - port: 80
    targetPort: 8080
`

// teams returns files of 50 objects each.
func teams(objects int) map[string]string {
	files := map[string]string{}
	for i := range objects / 50 {
		team := fmt.Sprintf("team-%d", i)
		files[team+".yaml"] = repeat(25, strings.ReplaceAll(application, "TEAM", team))
	}
	return files
}

func BenchmarkObjects(b *testing.B) {
	measure(b, 100_000, func(n int) scenario { return scenario{files: teams(n), args: []string{"vet"}} })
}

func BenchmarkFunction(b *testing.B) {
	measure(b, 100_000, func(n int) scenario {
		var list strings.Builder
		list.WriteString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:")
		for _, text := range teams(n) {
			list.WriteString(strings.ReplaceAll(strings.ReplaceAll("\n"+strings.TrimSpace(text), "\n", "\n  "), "  ---\n  ", "- "))
		}
		return scenario{stdin: list.String() + "\n"}
	})
}

func BenchmarkFindings(b *testing.B) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c-{i}\ndata:\n  port: 80\n"
	for name, file := range map[string]func(n int) string{
		"Documents": func(n int) string { return repeat(n, "---\n"+configMap) },
		"List": func(n int) string {
			return "apiVersion: v1\nkind: List\nitems:\n" + repeat(n, "- "+strings.ReplaceAll(strings.TrimSpace(configMap), "\n", "\n  ")+"\n")
		},
		"OneObject": func(n int) string {
			return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n" + repeat(n, "  port-{i}: {i}\n")
		},
		"Duplicates": func(n int) string { return repeat(n, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n") },
		"Unparsable": func(n int) string { return repeat(n, "---\nkind: [ConfigMap\n") },
	} {
		b.Run(name, func(b *testing.B) {
			measure(b, 10_000, func(n int) scenario {
				return scenario{files: map[string]string{"all.yaml": file(n)}, args: []string{"vet"}, status: diag.ExitFindings}
			})
		})
	}
}

func BenchmarkDependencyChain(b *testing.B) {
	measure(b, 5_000, func(n int) scenario {
		return scenario{args: []string{"vet"}, files: map[string]string{"chain.yaml": repeat(n, `---
apiVersion: v1
kind: ConfigMap
metadata:
  name: link-{i}
  namespace: shop
  annotations:
    config.kubernetes.io/depends-on: /namespaces/shop/ConfigMap/link-{next}
`) + fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: link-%d, namespace: shop}\n", n)}}
	})
}

// BenchmarkSelectors has five namespaces for each cluster. Both grow, so that
// there are a hundred times as many pairs of them.
func BenchmarkSelectors(b *testing.B) {
	measure(b, 200, func(clusters int) scenario {
		return scenario{args: []string{"vet"}, files: map[string]string{
			"clusters.yaml": repeat(clusters, `---
apiVersion: clusterregistry.k8s.io/v1alpha1
kind: Cluster
metadata: {name: cluster-{i}, labels: {region: r{tenth}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: identity, namespace: kube-system, annotations: {configsync.gke.io/cluster-name-selector: cluster-{i}}}
`),
			"selectors.yaml": repeat(10, `---
apiVersion: configmanagement.gke.io/v1
kind: ClusterSelector
metadata: {name: r{i}}
spec: {selector: {matchLabels: {region: r{i}}}}
---
apiVersion: configmanagement.gke.io/v1
kind: NamespaceSelector
metadata: {name: t{i}}
spec: {selector: {matchExpressions: [{key: tier, operator: NotIn, values: [t{i}]}]}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot-{i}, annotations: {configmanagement.gke.io/namespace-selector: t{i}}}
`),
			"namespaces.yaml": repeat(5*clusters, `---
apiVersion: v1
kind: Namespace
metadata: {name: team-{i}, labels: {tier: t{tenth}}, annotations: {configmanagement.gke.io/cluster-selector: r{tenth}}}
`),
		}}
	})
}

func BenchmarkCRDs(b *testing.B) {
	definition := `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widget{i}s.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget{i}, plural: widget{i}s}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - rule: self.field0 != self.field1
            properties:
` + repeat(200, "              field{i}:\n                type: string\n                description: One of many fields.\n")
	measure(b, 500, func(n int) scenario {
		return scenario{args: []string{"vet", "--unknown-kinds", "error", "--crds", "crds", "pkg"}, files: map[string]string{
			"crds/all.yaml": repeat(n, "---\n"+definition),
			"pkg/app.yaml":  repeat(5, "---\napiVersion: example.com/v1\nkind: Widget{i}\nmetadata: {name: w}\nspec: {field0: a, field1: b}\n"),
		}}
	})
}

func BenchmarkPackages(b *testing.B) {
	measure(b, 500, func(n int) scenario {
		files := map[string]string{}
		for i := range n {
			files[fmt.Sprintf("team-%d/Kptfile", i)] = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: team\n"
			files[fmt.Sprintf("team-%d/app.yaml", i)] = repeat(5, strings.ReplaceAll(application, "TEAM", "shop"))
		}
		return scenario{files: files, args: []string{"vet", "./..."}}
	})
}
