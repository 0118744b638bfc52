package apiserver

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/release"
)

func BenchmarkCreate(b *testing.B) {
	for name, manifest := range map[string]string{
		"Deployment": podSpecOf(`serviceAccountName: a, securityContext: {fsGroup: 1000, runAsUser: 1000, runAsNonRoot: true},
			containers: [{name: server, image: 'registry.example/shop/web:v1.2.3', ports: [{containerPort: 8080}],
			env: [{name: PORT, value: '8080'}, {name: MODE, value: fast}, {name: PEER, value: 'peer:80'}],
			securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true},
			readinessProbe: {grpc: {port: 8080}}, livenessProbe: {httpGet: {path: /healthz, port: 8080}},
			resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}}]`),
		"Service":        serviceOf("selector: {app: a}, ports: [{name: http, port: 80, targetPort: 8080}]"),
		"ServiceAccount": manifestOf("v1", "ServiceAccount", ""),
	} {
		b.Run(name, func(b *testing.B) {
			request := requestFor(b, release.Newest, manifest)
			require.Empty(b, Create(request).Faults)
			b.ReportAllocs()
			for b.Loop() {
				Create(request)
			}
		})
	}
}

// manyFaults makes objects with one fault n times over.
var manyFaults = map[string]func(t testing.TB, n int) Request{
	"types":            builtinWith(manifestOf("v1", "ConfigMap", "data: {...}"), "k#: 1"),
	"keys":             builtinWith(manifestOf("v1", "ConfigMap", "data: {...}"), "k #: a"),
	"labels":           builtinWith("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {...}}}", "k#: '-'"),
	"unknown":          builtinWith(manifestOf("v1", "ConfigMap", "..."), "k#: a"),
	"equal ports":      builtinWith(containerOf("ports: [{containerPort: 80}, ...]"), "{containerPort: 80}"),
	"variables":        builtinWith(containerOf("env: [{name: A}, ...]"), "{name: A}"),
	"mounts":           builtinWith(podSpecOf("containers: [{name: c, image: i, volumeMounts: [...]}], volumes: [+++]"), "{name: v#, mountPath: /m#}", "{name: w#}"),
	"containers":       builtinWith(podSpecOf("containers: [...]"), "{name: c#}"),
	"misplaced":        builtinWith(podSpecOf("containers: [...]"), "{name: c#, image: i, fsGroup: 1}"),
	"volumes of a set": builtinWith(workloadOf("StatefulSet", "", "volumes: [...],"), "{name: V#}"),
	"dropped volumes":  builtinWith(podSpecOf("containers: [{name: c, image: i, volumeMounts: [+++]}], volumes: [...]"), "{name: v#, image: {reference: r}}", "{name: v#, mountPath: /m#}"),
	"custom list":      customWith("{type: array, items: {type: string, pattern: ^a$}}", "[...]", "b#"),
	"custom map":       customWith("{type: object, additionalProperties: {type: integer, minimum: 1}}", "{...}", "k#: 0"),
	"custom unknown":   customWith("{type: object, properties: {a: {type: string}}}", "{...}", "k#: 0"),
	"custom choices":   customWith("{type: array, items: {type: object, properties: {a: &s {type: string, minLength: 2}, b: *s, c: *s}, oneOf: [{required: [a]}, {required: [b]}], required: [c]}}", "[...]", "{}"),
	"custom rules":     customWith("{type: array, items: {type: integer, x-kubernetes-validations: [{rule: self < 0}]}}", "[...]", "#"),
}

// fill puts n entries for the ... in a text, and n of a second kind for the +++. In each, # is its number.
func fill(text string, n int, entries ...string) string {
	for k, entry := range entries {
		all := make([]string, n)
		for i := range all {
			all[i] = strings.ReplaceAll(entry, "#", strconv.Itoa(i))
		}
		text = strings.Replace(text, []string{"...", "+++"}[k], strings.Join(all, ", "), 1)
	}
	return text
}

func builtinWith(manifest string, entries ...string) func(testing.TB, int) Request {
	return func(t testing.TB, n int) Request { return requestFor(t, 34, fill(manifest, n, entries...)) }
}

func customWith(schema, spec, entry string) func(testing.TB, int) Request {
	return func(t testing.TB, n int) Request { return withSpec(t, schema, fill(spec, n, entry)) }
}

// Allocations stand in for time, which a test cannot trust.
func TestManyFaultsDoNotCostTheirSquare(t *testing.T) {
	for name, build := range manyFaults {
		allocations := func(n int) float64 {
			request := build(t, n)
			return testing.AllocsPerRun(1, func() { require.GreaterOrEqual(t, len(Create(request).Faults), n, name) })
		}
		assert.Less(t, allocations(800), 8*allocations(200), name)
	}
}

func BenchmarkManyFaults(b *testing.B) {
	for name, build := range manyFaults {
		for _, size := range []int{1000, 10000} {
			b.Run(fmt.Sprint(name, " ", size), func(b *testing.B) {
				request := build(b, size)
				for b.Loop() {
					require.GreaterOrEqual(b, len(Create(request).Faults), size)
				}
			})
		}
	}
}
