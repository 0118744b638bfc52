//go:build conformance

// Package flux compares knvet with Flux's real source-controller, kustomize-controller and helm-controller.
// They run on a real API server, and fetch from Git and chart servers on loopback.
package flux

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/dynamic"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/test/conformance/cluster"
	"github.com/knvet/knvet/test/fakeserver"
)

const serverRelease = release.Minor(34)

// installation is a server with Flux's controllers running against it.
type installation struct {
	*cluster.Cluster
	client dynamic.Interface
	knvet  string
	// lastWords holds a function for each controller, which gives the end of its log once it has exited.
	lastWords []func() string
	// checkouts is the directory whose Git repositories are served at gitURL.
	checkouts, gitURL string
	charts            *fakeserver.Server
}

func startFlux(t *testing.T) *installation {
	c := &installation{
		Cluster: cluster.Start(t, serverRelease, cluster.Options{}), knvet: cluster.Built(t, "knvet"),
		checkouts: t.TempDir(), charts: fakeserver.Start(t),
	}
	c.client = dynamic.NewForConfigOrDie(c.Config)
	git := httptest.NewServer(fakeserver.GitHandler("", c.checkouts))
	t.Cleanup(git.Close)
	c.gitURL = git.URL
	storage := cluster.FreeAddress(t)
	flags := map[string][]string{
		"source-controller": {
			"--storage-path=" + t.TempDir(), "--storage-addr=" + storage, "--storage-adv-addr=" + storage,
		},
		"kustomize-controller": {"--no-remote-bases"},
		"helm-controller":      nil,
	}
	for name := range flags {
		c.Install(t, definitionsOf(t, name)...)
	}
	fakeserver.Isolate(t)
	// The test asks for each reconciliation, so retries would only take its time.
	common := []string{
		"--metrics-addr=127.0.0.1:0", "--health-addr=127.0.0.1:0", "--concurrent=8",
		"--requeue-dependency=1h", "--min-retry-delay=1h", "--max-retry-delay=1h",
	}
	for name, own := range flags {
		c.lastWords = append(c.lastWords, c.StartController(t, cluster.Built(t, name), slices.Concat(common, own)...))
	}
	return c
}

// definitionsOf returns the CRDs in a controller's module.
func definitionsOf(t *testing.T, controller string) (crds []string) {
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/fluxcd/"+controller)
	list.Dir, list.Env = "../../../tools/flux", append(os.Environ(), "GOTOOLCHAIN=auto")
	dir, err := list.Output()
	require.NoError(t, err)
	names, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/bases/*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		crd, err := os.ReadFile(name)
		require.NoError(t, err)
		crds = append(crds, string(crd))
	}
	return crds
}

// runEach runs some subtests at once, since each mostly waits for a controller.
func runEach(t *testing.T, count int, test func(t *testing.T, i int)) {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error {
			t.Run(namespaceOf(i), func(t *testing.T) { test(t, i) })
			return nil
		})
	}
	require.NoError(t, group.Wait())
}
