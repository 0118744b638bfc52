package input

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/fakecluster"
)

const (
	shop   = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"
	secret = "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {password: correct-horse}}"
	// liveSecret holds the password three times.
	liveSecret = `{apiVersion: v1, kind: Secret, data: {password: Y29ycmVjdC1ob3JzZQ==}, metadata: {name: db, namespace: shop, annotations: {
  example.com/copy: correct-horse, kubectl.kubernetes.io/last-applied-configuration: '{"kind": "Secret", "stringData": {"password": "correct-horse"}}'}}}`
)

func record(t *testing.T, cluster fakecluster.Cluster, declared ...string) (status int, stored, stderr string) {
	t.Helper()
	enter(t, map[string]string{"pkg/app.yaml": "---\n" + strings.Join(declared, "\n---\n"), "live.yaml": "earlier"})
	status, _, stderr = run("", "snapshot", "--kubeconfig", cluster.Start(t), "--applier", "server", "-o", "live.yaml", "pkg")
	text, err := os.ReadFile("live.yaml")
	require.NoError(t, err)
	return status, string(text), stderr
}

func TestASnapshotHoldsNoSecretValue(t *testing.T) {
	status, stored, stderr := record(t, fakecluster.Cluster{Objects: []string{shop, liveSecret}}, secret)
	require.Zero(t, status, stderr)
	assert.Contains(t, stored, `password: ""`)
	assert.NotRegexp(t, "horse|Y29ycmVjd", stored)
	assert.Empty(t, vet(t, "--applier", "server", "--live", "live.yaml", "pkg"))
}

func TestASnapshotFollowsPagesAndKeepsOnlyWhatIsNeeded(t *testing.T) {
	var objects []string
	for i := range 31 {
		objects = append(objects, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, namespace: shop}}", i))
	}
	declared := slices.Clone(objects[1:])
	_, stored, _ := record(t, fakecluster.Cluster{Objects: objects}, declared...)
	assert.Equal(t, len(declared), strings.Count(stored, "\n- apiVersion: v1\n  kind: ConfigMap"))
	assert.NotContains(t, stored, "c0")

	slices.Reverse(objects)
	_, again, _ := record(t, fakecluster.Cluster{Objects: objects}, declared...)
	assert.Equal(t, stored, again)
}

func TestWhatASnapshotMayNotReadIsUnchecked(t *testing.T) {
	status, _, stderr := record(t, fakecluster.Cluster{Objects: []string{shop, liveSecret}, Refusals: map[string]int{"secrets": http.StatusForbidden}}, secret)
	require.Zero(t, status, stderr)
	assert.Contains(t, stderr, "could not read Secret objects (forbidden)")
	_, stdout, _ := run("", "vet", "--applier", "server", "--live", "live.yaml", "pkg")
	assert.Contains(t, stdout, "unread-live-objects")
	assert.Contains(t, stdout, "1 unchecked")
}

func TestAFailedSnapshotLeavesTheFile(t *testing.T) {
	for resource, code := range map[string]int{"version": http.StatusUnauthorized, "secrets": http.StatusInternalServerError} {
		status, stored, stderr := record(t, fakecluster.Cluster{Objects: []string{shop, liveSecret}, Refusals: map[string]int{resource: code}}, secret)
		assert.Equal(t, diag.ExitCannotRun, status)
		assert.Contains(t, stderr, "cannot read the cluster")
		assert.Equal(t, "earlier", stored)
	}
}
