//go:build conformance

package helm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// TestScripts runs knvet with the real helm. The command serve starts a registry
// that has the sound chart, at $REGISTRY, and unserve stops it.
func TestScripts(t *testing.T) {
	packaged := t.TempDir()
	said, err := exec.Command("helm", "package", soundChart, "--destination", packaged).CombinedOutput()
	require.NoError(t, err, "%s", said)
	archive, err := os.ReadFile(filepath.Join(packaged, "shop-1.2.0.tgz"))
	require.NoError(t, err)
	bin := filepath.Dir(cluster.Built(t, "knvet"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := httptest.NewUnstartedServer(registry(archive))
			env.Defer(server.Close)
			env.Values["server"] = server
			env.Setenv("REGISTRY", server.Listener.Addr().String())
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":   func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("server").(*httptest.Server).Start() },
			"unserve": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("server").(*httptest.Server).Close() },
			// expand FROM TO copies a file, and puts the registry's address in it.
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), "REGISTRY", ts.Getenv("REGISTRY"))), 0o644))
			},
		},
	})
}

// registry serves one chart, both as a Helm repository and by the OCI distribution API.
func registry(archive []byte) http.Handler {
	mux := http.NewServeMux()
	serve := func(path, mediaType string, body []byte) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			w.Header().Set("Docker-Content-Digest", digest(body))
			_, _ = w.Write(body)
		})
	}
	blob := func(mediaType string, body []byte) map[string]any {
		serve("/v2/charts/shop/blobs/"+digest(body), mediaType, body)
		return map[string]any{"mediaType": mediaType, "digest": digest(body), "size": len(body)}
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	manifest, _ := json.Marshal(map[string]any{
		"schemaVersion": 2, "mediaType": manifestType,
		"config": blob("application/vnd.cncf.helm.config.v1+json", []byte(`{"apiVersion": "v2", "name": "shop", "version": "1.2.0"}`)),
		"layers": []any{blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)},
	})
	serve("/v2/charts/shop/manifests/1.2.0", manifestType, manifest)
	serve("/v2/charts/shop/manifests/"+digest(manifest), manifestType, manifest)
	serve("/v2/charts/shop/tags/list", "application/json", []byte(`{"name": "charts/shop", "tags": ["1.2.0"]}`))
	serve("/index.yaml", "text/yaml", []byte("apiVersion: v1\nentries:\n  shop:\n  - {apiVersion: v2, name: shop, version: 1.2.0, urls: [shop-1.2.0.tgz]}\n"))
	serve("/shop-1.2.0.tgz", "application/gzip", archive)
	return mux
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
