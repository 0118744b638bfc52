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

const kyvernoPolicy = `---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: registry-{i}}
spec:
  validationFailureAction: Enforce
  rules:
  - name: by-pattern
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate: {pattern: {spec: {containers: [{image: "!banned-{i}.example.com/*"}]}}}
  - name: by-query
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      deny: {conditions: [{key: "{{ request.object.spec.containers[].name }}", operator: AnyIn, value: ["banned-{i}"]}]}
`

func BenchmarkKyverno(b *testing.B) {
	withSizes := func(policies, applications int) scenario {
		return scenario{
			files: map[string]string{
				"policy.yaml": repeat(policies, kyvernoPolicy),
				"apps.yaml":   repeat(applications, strings.ReplaceAll(application, "TEAM", "shop")),
			},
			args: []string{"vet", "--applier", "server", "--unknown-kinds", "ignore", "."},
		}
	}
	b.Run("policies", func(b *testing.B) { measure(b, 200, func(n int) scenario { return withSizes(n, 200) }) })
	b.Run("objects", func(b *testing.B) { measure(b, 2000, func(n int) scenario { return withSizes(20, n) }) })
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
