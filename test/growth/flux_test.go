package growth

import (
	"fmt"
	"strings"
	"testing"
)

const fluxSource = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "https://git.example.com/fleet.git"}
`

// fluxSync waits for the next one.
const fluxSync = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app-{i}, namespace: flux-system}
spec:
  interval: 1h
  prune: true
  path: ./apps/{i}
  sourceRef: {kind: GitRepository, name: flux-system}
  dependsOn: [{name: app-{next}}]
  postBuild: {substitute: {tag: v{i}}}
`

const helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: NAME, namespace: default}
spec:
  interval: 1h
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  values: {tag: "${tag}"}
`

// BenchmarkReleases has a Flux Kustomization and a HelmRelease for each application, and one chart for them all.
func BenchmarkReleases(b *testing.B) {
	template := strings.NewReplacer(
		"app-{i}", "{{ .Release.Name }}", "TEAM", "{{ .Release.Namespace }}", "1.{i}", "{{ .Values.tag }}",
	).Replace(application)
	measure(b, 1000, func(n int) scenario {
		syncs := strings.Replace(repeat(n, fluxSync), fmt.Sprintf("{name: app-%d}", n), "", 1)
		files := map[string]string{
			"cluster/syncs.yaml":       fluxSource + syncs,
			"chart/Chart.yaml":         "{apiVersion: v2, name: app, version: 1.0.0}\n",
			"chart/values.yaml":        "tag: latest\n",
			"chart/templates/app.yaml": template,
		}
		for i := range n {
			files[fmt.Sprintf("apps/%d/release.yaml", i)] = strings.Replace(helmRelease, "NAME", fmt.Sprint("app-", i), 1)
		}
		return scenario{files: files, args: []string{"vet", "./..."}}
	})
}
