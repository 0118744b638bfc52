package growth

import (
	"strings"
	"testing"
)

const constraint = `---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: registry{i}}
spec:
  crd: {spec: {names: {kind: Registry{i}}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package registry{i}
      violation[{"msg": msg}] {
        container := input.review.object.spec.containers[_]
        startswith(container.image, "banned-{i}.example.com/")
        msg := sprintf("%s has a banned image", [container.name])
      }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Registry{i}
metadata: {name: pods}
spec:
  match: {kinds: [{apiGroups: [""], kinds: [Pod]}]}
`

// Each constraint has a template of its own, and matches the Pods of all the workloads.
func BenchmarkConstraints(b *testing.B) {
	measure(b, 500, func(n int) scenario {
		return scenario{
			files: map[string]string{"policy.yaml": repeat(n, constraint), "apps.yaml": repeat(200, strings.ReplaceAll(application, "TEAM", "shop"))},
			args:  []string{"vet", "--applier", "server", "--unknown-kinds", "ignore", "."},
		}
	})
}

// One quota counts all the workloads.
func BenchmarkQuota(b *testing.B) {
	const quota = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: cap, namespace: shop}\nspec: {hard: {pods: 1M, services: 1M, configmaps: 1M}}\n"
	measure(b, 2000, func(n int) scenario {
		return scenario{
			files: map[string]string{"quota.yaml": quota, "apps.yaml": repeat(n, strings.ReplaceAll(application, "TEAM", "shop"))},
			args:  []string{"vet", "--applier", "server", "."},
		}
	})
}
