package workload_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/read/tree"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	require.NoError(t, err)
	return root
}

func TestWhereTheContainersAre(t *testing.T) {
	const pod = "{spec: {containers: [{}]}}"
	for _, c := range []struct {
		kind, object string
		want         []string
	}{
		{"Pod", "{spec: {initContainers: [{}], containers: [{}]}}", []string{"spec.containers[0]", "spec.initContainers[0]"}},
		{"PodTemplate", "{template: " + pod + "}", []string{"template.spec.containers[0]"}},
		{"DaemonSet.apps", "{spec: {template: " + pod + "}}", []string{"spec.template.spec.containers[0]"}},
		{"CronJob.batch", "{spec: {jobTemplate: {spec: {template: " + pod + "}}}}", []string{"spec.jobTemplate.spec.template.spec.containers[0]"}},
		{"Herd.example.com", "{spec: {leaderTemplate: " + pod + ", groups: [{template: " + pod + "}]}}",
			[]string{"spec.leaderTemplate.spec.containers[0]", "spec.groups[0].template.spec.containers[0]"}},
		{"Rule.example.com", "{spec: {pattern: " + pod + "}}", nil},
		{"Herd.example.com", "{}", nil},
		{"Deployment.apps", "{spec: [1]}", nil},
		{"ConfigMap", "{spec: {template: " + pod + "}}", nil},
	} {
		var got []string
		for _, found := range workload.Pods(schema.ParseGroupKind(c.kind), parse(t, c.object)) {
			for _, container := range found.Containers() {
				got = append(got, container.Path.String())
			}
		}
		assert.Equal(t, c.want, got, c.kind)
	}
}

func TestWhereTheClaimsAre(t *testing.T) {
	set := parse(t, "{spec: {volumeClaimTemplates: [{}], template: {spec: {volumes: [{emptyDir: {}}, {ephemeral: {volumeClaimTemplate: {}}}]}}}}")
	var got []string
	for _, claim := range workload.Claims(schema.ParseGroupKind("StatefulSet.apps"), set) {
		got = append(got, claim.Path.String())
	}
	assert.Equal(t, []string{"spec.volumeClaimTemplates[0]", "spec.template.spec.volumes[1].ephemeral.volumeClaimTemplate"}, got)
}
