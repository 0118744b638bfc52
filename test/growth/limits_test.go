package growth

import (
	"strings"
	"testing"
)

// Each name is one typo away from a selector, or from no rule.
func BenchmarkSuggestions(b *testing.B) {
	const selected = `---
apiVersion: configmanagement.gke.io/v1
kind: ClusterSelector
metadata: {name: selector-{i}}
spec: {selector: {matchLabels: {env: prod}}}
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-{i}
  annotations: {configmanagement.gke.io/cluster-selector: selcetor-{i}}
`
	b.Run("Selectors", func(b *testing.B) {
		measure(b, 5000, func(n int) scenario {
			return scenario{files: map[string]string{"all.yaml": repeat(n, selected)}, args: []string{"vet"}, status: 1}
		})
	})
	b.Run("Rules", func(b *testing.B) {
		measure(b, 5000, func(n int) scenario {
			const namespace = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  annotations:\n    knvet/ignore: "
			return scenario{files: map[string]string{"all.yaml": namespace + repeat(n, "rule-{i},")}, args: []string{"vet"}}
		})
	})
}

// Each Ingress is compared with those in the inventory.
func BenchmarkInventory(b *testing.B) {
	const policy = `apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: config, namespace: gatekeeper-system}
spec: {sync: {syncOnly: [{group: networking.k8s.io, version: v1, kind: Ingress}]}}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: uniquehost}
spec:
  crd: {spec: {names: {kind: UniqueHost}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package uniquehost
      violation[{"msg": host}] {
        data.inventory.namespace[_][_].Ingress[name] = other
        name != input.review.name
        host := input.review.object.spec.rules[_].host
        host == other.spec.rules[_].host
      }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: UniqueHost
metadata: {name: ingresses}
spec: {match: {kinds: [{apiGroups: [networking.k8s.io], kinds: [Ingress]}]}}
`
	const ingress = `---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web-{i}, namespace: shop}
spec: {rules: [{host: web-{i}.example.com}]}
`
	measure(b, 5000, func(n int) scenario {
		return scenario{
			files: map[string]string{"policy.yaml": policy, "ingresses.yaml": repeat(n, ingress)},
			args:  []string{"vet", "--applier", "server", "--unknown-kinds", "ignore", "."},
		}
	})
}

// The second generator of a matrix has as many elements as the first, and picks one.
func BenchmarkMatrix(b *testing.B) {
	const set = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: teams, namespace: argocd}
spec:
  generators:
  - matrix:
      generators:
      - list: {elements: [TEAMS]}
      - list: {elements: [REGIONS]}
        selector: {matchLabels: {region: r1}}
  template:
    metadata: {name: '{{team}}-{{region}}'}
    spec:
      project: default
      destination: {name: in-cluster, namespace: '{{team}}'}
      source: {repoURL: "https://git.example.com/other.git", path: apps}
`
	measure(b, 3000, func(n int) scenario {
		text := strings.NewReplacer("TEAMS", repeat(n, "{team: t{i}},"), "REGIONS", repeat(n, "{region: r{i}},")).Replace(set)
		return scenario{files: map[string]string{"set.yaml": text}, args: []string{"vet", "./..."}}
	})
}
