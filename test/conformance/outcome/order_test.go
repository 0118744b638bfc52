//go:build conformance

package outcome

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// TestFirstInstalls installs each chart of testdata/first.txtar with the real helm, and applies a
// constraint beside its template with the real kpt. A name that starts with "never-" is of one that fails.
func TestFirstInstalls(t *testing.T) {
	server := cluster.Start(t, slices.Max(cluster.Releases(t)), cluster.Options{Admission: []string{"ServiceAccount", "NamespaceLifecycle"}})
	root := t.TempDir()
	archive, err := txtar.ParseFile("testdata/first.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(archive, root))
	run := func(program string, args ...string) string {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir, command.Env = root, append(os.Environ(), "KUBECONFIG="+server.Kubeconfig, "HOME="+root)
		output, err := command.CombinedOutput()
		require.NotErrorIs(t, err, exec.ErrNotFound)
		return string(output)
	}
	run(cluster.Kubectl(t), "apply", "--filename", "gatekeeper.yaml")
	// No kubelet runs a hook's Pod, so a timeout shows that the server took it.
	missing := regexp.MustCompile(`no matches for kind|unknown resource types|serviceaccount "\S+" not found|namespaces "\S+" not found`)

	dirs, err := filepath.Glob(filepath.Join(root, "*", "*"))
	require.NoError(t, err)
	for _, dir := range dirs {
		name, tool := filepath.Base(dir), filepath.Base(filepath.Dir(dir))
		if tool != "helm" && tool != "kpt" {
			continue
		}
		t.Run(tool+"/"+name, func(t *testing.T) {
			var output string
			if tool == "helm" {
				require.NoError(t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte("apiVersion: v2\nname: web\nversion: 1.0.0\n"), 0o644))
				args := []string{"install", name, dir, "--timeout=5s"}
				if strings.HasSuffix(name, "later-hook") {
					// The server serves a kind a moment after it has stored the CRD.
					args = append(args, "--wait", "--timeout=1m")
				}
				output = run(cluster.Helm(t, "4"), args...)
			} else {
				output = run(cluster.Built(t, "kpt"), "live", "apply", dir, "--install-resource-group", "--reconcile-timeout=5s")
			}
			never := strings.HasPrefix(name, "never-")
			require.Equal(t, never, missing.MatchString(output), output)
			findings := run(cluster.Built(t, "knvet"), "vet", "--unknown-kinds=ignore", "--output=short", dir)
			assert.Equal(t, never, strings.Contains(findings, "first-apply-order"), findings)
		})
	}
}
