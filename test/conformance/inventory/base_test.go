//go:build conformance

package inventory

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/conformance/cluster"
	"github.com/knvet/knvet/test/conformance/updates"
	"github.com/knvet/knvet/test/gitrepo"
)

// applying applies a package, and returns the names of what was accepted and of what was pruned.
type applying func(p *pkg, mode string) (accepted, pruned []string)

func withKpt(p *pkg, mode string) (accepted, pruned []string) {
	for key, status := range p.apply(mode, "--force-conflicts="+strings.TrimPrefix(mode, "--server-side=")).status {
		switch _, name, _ := strings.Cut(key, "/"); {
		case status != "Successful":
		case strings.HasPrefix(key, "prune"):
			pruned = append(pruned, name)
		default:
			accepted = append(accepted, name)
		}
	}
	return accepted, pruned
}

func withKubectl(p *pkg, mode string) (accepted, _ []string) {
	command := exec.CommandContext(p.t.Context(), cluster.Kubectl(p.t), "apply", "--kubeconfig", p.Kubeconfig, "--cache-dir", p.home, mode,
		"--filename", filepath.Join(p.dir, "app.yaml"))
	// It fails if any object does, and lists the others.
	output, _ := command.Output()
	for _, match := range regexp.MustCompile(`(?m)^\S+/(\S+) `).FindAllStringSubmatch(string(output), -1) {
		accepted = append(accepted, match[1])
	}
	return accepted, nil
}

// testBase applies a commit and then a change of it, and compares what happens with what --base says from Git alone.
func testBase(t *testing.T, c *cluster.Cluster) {
	for applier, apply := range map[string]applying{"kpt": withKpt, "kubectl": withKubectl} {
		for _, mode := range []string{"--server-side=false", "--server-side=true"} {
			t.Run(applier+" "+mode, func(t *testing.T) {
				p := newPackage(t, c)
				if applier == "kubectl" {
					require.NoError(t, os.Remove(filepath.Join(p.dir, "resourcegroup.yaml")))
				}
				before := append(manifestsAt(updates.Before), configMap("leaves", ""), configMap("kept", "cli-utils.sigs.k8s.io/on-remove: keep"))
				p.defineWidgets(updates.Before, true)
				p.write("widgets.crd", updates.Widgets(updates.Before))
				p.declare(before...)
				accepted, _ := apply(p, mode)
				require.Len(t, accepted, len(before))
				gitrepo.Init(t, p.dir)

				p.defineWidgets(updates.After, false)
				p.write("widgets.crd", updates.Widgets(updates.After))
				p.declare(manifestsAt(updates.After)...)
				predicted := p.vetChange("--applier", applier, mode)
				accepted, pruned := apply(p, mode)

				all, agreed := updates.Manifests(updates.After, ""), 0
				delete(all, updates.NeedsBoundClaim)
				for name := range all {
					errors := slices.DeleteFunc(predicted.errors(), func(f finding) bool { return f.Resource.Name != name })
					if assert.Equal(t, slices.Contains(accepted, name), len(errors) == 0, "is %s accepted? knvet: %v", name, errors) {
						agreed++
					}
				}
				var deleted []string
				for _, change := range predicted.Changes {
					if change.Action == diag.Delete {
						deleted = append(deleted, change.Resource.Name)
					}
				}
				assert.ElementsMatch(t, pruned, deleted)
				t.Logf("%d of %d verdicts agree; %d are accepted, and %d pruned", agreed, len(all), len(accepted), len(pruned))
			})
		}
	}
}

func (p *pkg) vetChange(flags ...string) (result prediction) {
	version, err := discovery.NewDiscoveryClientForConfigOrDie(p.Config).ServerVersion()
	require.NoError(p.t, err)
	stdout, stderr, status := p.run("knvet", append([]string{
		"vet", "-o", "json", "--base", "main", "--kubernetes-version", version.GitVersion, "--crds", filepath.Join(p.dir, "widgets.crd"), p.dir,
	}, flags...)...)
	require.Less(p.t, status, 2, stderr)
	require.NoError(p.t, json.Unmarshal(stdout, &result))
	return result
}
