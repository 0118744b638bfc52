//go:build conformance

package admission_test

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/knvet/knvet/test/conformance/cluster"
)

const quotaCases = "quota.txtar"

// The server's own controllers count the usage, and its objects are stored, so that they add up.
func TestKnvetAndTheServerAgreeOnQuotas(t *testing.T) {
	archive, err := txtar.ParseFile(cases + quotaCases)
	require.NoError(t, err)
	server := cluster.Start(t, casesRelease, cluster.Options{
		Admission:   []string{"LimitRanger", "Priority", "DefaultStorageClass", "ResourceQuota"},
		Controllers: []string{"resourcequota-controller", "serviceaccount-controller", "root-ca-certificate-publisher-controller"},
	})
	client, err := corev1.NewForConfig(server.Config)
	require.NoError(t, err)
	server.Install(t, manifestsOf(archive.Files[0])...)
	for _, setUp := range []string{"Namespace", ""} {
		server.Install(t, slices.DeleteFunc(manifestsOf(archive.Files[1]), func(manifest string) bool {
			return setUp != "" && parse(t, manifest).Get("kind").Str() != setUp
		})...)
		require.EventuallyWithT(t, func(attempt *assert.CollectT) { assertSettled(t, attempt, client) }, 5*time.Minute, time.Second)
	}

	// knvet is asked with the objects alone, and with the usage that the server has counted.
	recorded := &txtar.Archive{Files: slices.Clone(archive.Files)}
	recorded.Files[0].Data = record(t, server, archive.Files[1:])
	require.Contains(t, string(recorded.Files[0].Data), "used:")
	findings := map[string][]reported{"without a status": vet(t, archive), "with a snapshot": vet(t, recorded)}
	for _, part := range archive.Files[2:] {
		for _, manifest := range manifestsOf(part) {
			got, why := outcomeOnServer(t, t, server, manifest, cluster.Mode{})
			assert.Equal(t, outcomeOf(part), got, "the server, of\n%s%s", manifest, why)
			if got != "accepted" {
				assert.Regexp(t, "exceeded quota|failed quota", why)
			}
			for how, found := range findings {
				assert.Equal(t, outcomeOf(part), outcomeInFindings(t, found, manifest), "knvet %s, of\n%s", how, manifest)
			}
		}
		t.Logf("%d %s", len(manifestsOf(part)), outcomeOf(part))
	}
}

// assertSettled checks that the controllers have filled each namespace and counted each quota.
func assertSettled(t *testing.T, attempt *assert.CollectT, client *corev1.CoreV1Client) {
	namespaces, err := client.Namespaces().List(t.Context(), metav1.ListOptions{})
	require.NoError(attempt, err)
	for _, namespace := range namespaces.Items {
		_, err := client.ConfigMaps(namespace.Name).Get(t.Context(), "kube-root-ca.crt", metav1.GetOptions{})
		require.NoError(attempt, err)
		_, err = client.ServiceAccounts(namespace.Name).Get(t.Context(), "default", metav1.GetOptions{})
		require.NoError(attempt, err)
	}
	quotas, err := client.ResourceQuotas("").List(t.Context(), metav1.ListOptions{})
	require.NoError(attempt, err)
	for _, quota := range quotas.Items {
		assert.Len(attempt, quota.Status.Used, len(quota.Spec.Hard))
	}
}

func record(t *testing.T, server *cluster.Cluster, files []txtar.File) []byte {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(&txtar.Archive{Files: files}, dir))
	snapshot, err := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), "snapshot", "--kubeconfig", server.Kubeconfig, "--applier", "server", dir).Output()
	require.NoError(t, err)
	return snapshot
}
