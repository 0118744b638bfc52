package input

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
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

func TestASnapshotWithholdsWhatMayBeACredential(t *testing.T) {
	const (
		pod      = `{restartPolicy: %s, containers: [{name: c, image: web, args: [--token, horse1, "--db=x://u:horse2@db"], env: [{name: MODE, value: %s}, {name: DB_PASSWORD, value: horse3}]}]}`
		job      = "{apiVersion: batch/v1, kind: Job, metadata: {name: once, namespace: shop}, spec: {template: {spec: " + pod + "}}}"
		settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {a: horse4}, binaryData: {b: aG9yc2U1}}"
		database = `{apiVersion: example.com/v1, kind: Database, spec: {tier: small, password: {value: horse6}, adminToken: horse7}, metadata: {name: d, namespace: shop, annotations: {
  kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"adminToken": "horse8"}}', example.com/original: '{"a": "horse9"}'}}}`
	)
	web := fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {selector: {matchLabels: {app: web}}, "+
		"template: {metadata: {labels: {app: web}}, spec: "+pod+"}}}", "Always", "horse0")
	objects := []string{shop, web, fmt.Sprintf(job, "Never", "fast"), settings, database}
	status, stored, stderr := record(t, fakecluster.Cluster{Objects: objects}, objects...)
	require.Zero(t, status, stderr)
	assert.NotRegexp(t, "horse|aG9yc2U", stored)
	assert.Contains(t, stored, "tier: small")
	assert.Contains(t, stored, "formatVersion: 2")
	args := []string{"--applier", "server", "--unknown-kinds", "ignore", "--live", "live.yaml", "pkg/app.yaml"}
	// The snapshot proves that the cluster has no CRD for the Database.
	require.NoError(t, os.WriteFile("pkg/app.yaml", []byte(strings.Join(objects[:4], "\n---\n")), 0o644))
	assert.Empty(t, vet(t, args...))

	require.NoError(t, os.WriteFile("pkg/app.yaml", fmt.Appendf(nil, job, "Never", "slow"), 0o644))
	findings := vet(t, args...)
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message, `env[0].value would change from "fast" to "slow", which`)
}

func TestASnapshotKeepsOnlyTheMetadataOfWhatHasLeftThePackage(t *testing.T) {
	const inventory = "{apiVersion: kpt.dev/v1alpha1, kind: ResourceGroup, metadata: {name: i, namespace: shop, labels: {cli-utils.sigs.k8s.io/inventory-id: a}}%s}"
	cluster := fakecluster.Cluster{Objects: []string{
		shop, fmt.Sprintf(inventory, ", spec: {resources: [{kind: PersistentVolumeClaim, namespace: shop, name: data}]}"),
		"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop, annotations: {config.k8s.io/owning-inventory: a}}, spec: {volumeName: private}}",
	}}
	enter(t, map[string]string{"pkg/inventory.yaml": fmt.Sprintf(inventory, ""), "pkg/db.yaml": secret})
	status, stored, stderr := run("", "snapshot", "--kubeconfig", cluster.Start(t), "pkg")
	require.Zero(t, status, stderr)
	assert.NotContains(t, stored, "private")
	require.NoError(t, os.WriteFile("live.yaml", []byte(stored), 0o644))
	assert.True(t, slices.ContainsFunc(vet(t, "--live", "live.yaml", "pkg"), func(f reported) bool { return f.Rule == "destructive-prune" }))
}

func TestASnapshotOfAnEmulatingRestartingServerBehindOIDC(t *testing.T) {
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 99999999999}`)) + ".x"
	status, stored, stderr := record(t, fakecluster.Cluster{Objects: []string{shop, liveSecret}, Flaky: true, Emulates: "32", Token: token}, secret)
	require.Zero(t, status, stderr)
	assert.Contains(t, stored, "serverVersion: v1.32\n")
	assert.Contains(t, stored, "formatVersion: 1\n")
	assert.Contains(t, stored, `password: ""`)
}

// client-go tells the server of its timeout.
func TestASnapshotWaitsAsLongAsItIsTold(t *testing.T) {
	enter(t, map[string]string{"pkg/app.yaml": shop})
	for flag, want := range map[string]string{"--applier=server": "30s", "--request-timeout=5s": "5s", "--request-timeout=0": ""} {
		told := make(chan string, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			told <- r.URL.Query().Get("timeout")
			w.WriteHeader(http.StatusUnauthorized)
		}))
		run("", "snapshot", "--kubeconfig", os.DevNull, "--server", server.URL, flag, "pkg")
		server.Close()
		require.Len(t, told, 1, flag)
		assert.Equal(t, want, <-told, flag)
	}
}

func TestASnapshotThatVetCouldNotReadIsNotWritten(t *testing.T) {
	var objects, declared []string
	for i := range 3 {
		head := fmt.Sprintf("{apiVersion: example.com/v1, kind: Table, metadata: {name: t%d, namespace: shop}", i)
		objects, declared = append(objects, head+", spec: {cells: '"+strings.Repeat(",", tree.MaxValues/2)+"'}}"), append(declared, head+"}")
	}
	status, stored, stderr := record(t, fakecluster.Cluster{Objects: objects}, declared...)
	assert.Equal(t, diag.ExitCannotRun, status)
	assert.Regexp(t, "limit.*record one for each package", stderr)
	assert.Equal(t, "earlier", stored)
}
