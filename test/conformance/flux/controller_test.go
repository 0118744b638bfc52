//go:build conformance

// Package flux compares knvet with the real kustomize-controller, on a real API server.
// The test stands in for source-controller: it packs each repository and serves it on loopback.
package flux

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/test/conformance/cluster"
)

const serverRelease = release.Minor(34)

// controller is a server with kustomize-controller running against it.
type controller struct {
	*cluster.Cluster
	client dynamic.Interface
	exited func() string
	// artifacts is the directory that is served at address.
	artifacts, address string
}

func startController(t *testing.T) *controller {
	c := &controller{Cluster: cluster.Start(t, serverRelease, cluster.Options{}), artifacts: t.TempDir()}
	c.client = dynamic.NewForConfigOrDie(c.Config)
	server := httptest.NewServer(http.FileServer(http.Dir(c.artifacts)))
	t.Cleanup(server.Close)
	c.address = server.URL

	c.Install(t, kustomizationCRD(t))
	for kind, plural := range map[string]string{"GitRepository": "gitrepositories", "OCIRepository": "ocirepositories", "Bucket": "buckets"} {
		// With no status subresource, the test can write a source's artifact along with its spec.
		c.Install(t, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.%[3]s},
			spec: {group: %[3]s, scope: Namespaced, names: {kind: %[1]s, plural: %[2]s}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, kind, plural, "source.toolkit.fluxcd.io"))
	}
	c.exited = c.StartController(t, cluster.Built(t, "kustomize-controller"),
		"--no-remote-bases", "--metrics-addr=127.0.0.1:0", "--health-addr=127.0.0.1:0", "--requeue-dependency=1s")
	return c
}

func kustomizationCRD(t *testing.T) string {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-C", "../../../tools/kustomize-controller",
		"-m", "-f", "{{.Dir}}", "github.com/fluxcd/kustomize-controller").Output()
	require.NoError(t, err)
	crd, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/bases/kustomize.toolkit.fluxcd.io_kustomizations.yaml"))
	require.NoError(t, err)
	return string(crd)
}

// declare hands the controller a repository's artifact, and the objects that are applied by hand.
func (c *controller) declare(t *testing.T, namespace, dir string, byHand []string) {
	archive := pack(t, dir)
	digest := sha256.Sum256(archive)
	require.NoError(t, os.WriteFile(filepath.Join(c.artifacts, namespace), archive, 0o600))
	c.Install(t, fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: fleet, namespace: %[1]s}, spec: {interval: 1h},
		status: {artifact: {url: "%[2]s/%[1]s", path: %[1]s, digest: "sha256:%[3]x", revision: "main@sha1:%[4]x", lastUpdateTime: "2026-01-01T00:00:00Z"}}}`,
		namespace, c.address, digest, digest[:20]))
	c.Install(t, byHand...)
}

// pack leaves out what source-controller does.
func pack(t *testing.T, dir string) []byte {
	domain := strings.Split(dir, string(filepath.Separator))
	patterns, err := sourceignore.LoadIgnorePatterns(dir, domain)
	require.NoError(t, err)
	ignored := sourceignore.NewDefaultMatcher(nil, domain)
	if len(patterns) > 0 {
		ignored = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(domain), patterns...))
	}
	kept := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if path := filepath.Join(dir, name); err == nil && entry.Type().IsRegular() && !ignored.Match(strings.Split(path, string(filepath.Separator)), false) {
			kept[name] = &fstest.MapFile{Mode: 0o644}
			kept[name].Data, err = os.ReadFile(path)
		}
		return err
	}))
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	require.NoError(t, errors.Join(files.AddFS(kept), files.Close(), zipped.Close()))
	return archive.Bytes()
}

// outcome waits for the first reconciliation of a namespace's Kustomization, and returns its Ready condition.
func (c *controller) outcome(t *testing.T, namespace string) (ready *metav1.Condition) {
	resource := c.client.Resource(known.FluxKustomization.WithVersion("v1").GroupVersion().WithResource("kustomizations")).Namespace(namespace)
	require.NoError(t, wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		if log := c.exited(); log != "" {
			return false, errors.New(log)
		}
		object, err := resource.Get(ctx, "apps", metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		var current struct {
			Status struct {
				Conditions []metav1.Condition `json:"conditions"`
			} `json:"status"`
		}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &current)
		ready = meta.FindStatusCondition(current.Status.Conditions, "Ready")
		// The controller may see the Kustomization before its source.
		return ready != nil && ready.Status != metav1.ConditionUnknown && !strings.HasPrefix(ready.Message, "GitRepository") &&
			!strings.HasPrefix(ready.Message, "Source artifact not found"), err
	}))
	return ready
}
