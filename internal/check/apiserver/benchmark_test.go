package apiserver

import (
	"fmt"
	"strings"
	"testing"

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

func BenchmarkManyFaults(b *testing.B) {
	for name, form := range map[string][2]string{
		"types":   {"data: {%s}", "k%d: 1,"},
		"keys":    {"data: {%s}", "k %d: a,"},
		"labels":  {"metadata: {name: a, labels: {%s}}", "k%d: -,"},
		"unknown": {"%s", "k%d: a,"},
	} {
		for _, size := range []int{1000, 10000} {
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				var entries strings.Builder
				for i := range size {
					fmt.Fprintf(&entries, form[1], i)
				}
				request := requestFor(b, release.Newest, manifestOf("v1", "ConfigMap", fmt.Sprintf(form[0], entries.String())))
				for b.Loop() {
					require.Len(b, Create(request).Faults, size)
				}
			})
		}
	}
}
