//go:build conformance

// Package inventory closes the loop on a real API server: it creates objects, takes a
// snapshot, lets knvet predict an apply, and compares that with what kpt live apply does.
package inventory

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/conformance/cluster"
)

// pkg is a kpt package with a namespace of its own, which "$NS" stands for in manifests.
type pkg struct {
	*cluster.Cluster
	t                    *testing.T
	dir, home, namespace string
}

var namespaces atomic.Int32

func newPackage(t *testing.T, c *cluster.Cluster) *pkg {
	p := &pkg{Cluster: c, t: t, dir: t.TempDir(), home: t.TempDir(), namespace: fmt.Sprintf("n%d", namespaces.Add(1))}
	p.install("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	p.write("Kptfile", "{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: shop}}")
	p.identify("own")
	return p
}

func (p *pkg) expand(text string) string { return strings.ReplaceAll(text, "$NS", p.namespace) }

func (p *pkg) install(manifest string) { p.Install(p.t, p.expand(manifest)) }

// write stores flow-style documents in block style, since kpt takes a leading brace for JSON.
func (p *pkg) write(name string, documents ...string) {
	var text []byte
	for _, document := range documents {
		asJSON, err := yaml.YAMLToJSON([]byte(p.expand(document)))
		require.NoError(p.t, err, document)
		block, err := yaml.JSONToYAML(asJSON)
		require.NoError(p.t, err)
		text = slices.Concat(text, []byte("---\n"), block)
	}
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, name), text, 0o644))
}

func (p *pkg) declare(manifests ...string) { p.write("app.yaml", manifests...) }

func (p *pkg) identify(id string) {
	p.write("resourcegroup.yaml", `{apiVersion: kpt.dev/v1alpha1, kind: ResourceGroup,
  metadata: {name: inventory, namespace: $NS, labels: {cli-utils.sigs.k8s.io/inventory-id: `+id+`}}}`)
}

// run gives the program no other kubeconfig than the test's, and no other home.
func (p *pkg) run(program string, args ...string) (stdout []byte, stderr string, status int) {
	cmd := exec.CommandContext(p.t.Context(), cluster.Built(p.t, program), args...)
	var errors bytes.Buffer
	cmd.Env, cmd.Stderr = []string{"HOME=" + p.home, "KUBECONFIG=" + p.Kubeconfig, "PATH=" + os.Getenv("PATH")}, &errors
	stdout, err := cmd.Output()
	require.NotNil(p.t, cmd.ProcessState, "%s: %v", program, err)
	return stdout, errors.String(), cmd.ProcessState.ExitCode()
}

func (p *pkg) snapshot(flags ...string) (path string) {
	path = filepath.Join(p.t.TempDir(), "live.yaml")
	_, stderr, status := p.run("knvet", append([]string{"snapshot", "--kubeconfig", p.Kubeconfig, "-o", path, p.dir}, flags...)...)
	require.Zero(p.t, status, stderr)
	return path
}

type finding struct {
	Rule, Severity, Message string
	Resource                struct{ Kind, Name string }
}

type prediction struct {
	Findings []finding
	Changes  []struct {
		Action   diag.ChangeAction
		Resource diag.Resource
	}
	Summary struct{ Unchecked int }
}

func (p *pkg) vet(snapshot string, flags ...string) (result prediction) {
	stdout, stderr, status := p.run("knvet", append([]string{"vet", "-o", "json", "--live", snapshot, p.dir}, flags...)...)
	require.Less(p.t, status, 2, stderr)
	require.NoError(p.t, json.Unmarshal(stdout, &result))
	return result
}

func (p *pkg) predict(flags ...string) prediction { return p.vet(p.snapshot(), flags...) }

// of returns a rule's findings.
func (r prediction) of(rule string) []finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return f.Rule != rule })
}

func (r prediction) errors() []finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return f.Severity != "error" })
}

// outcome is what kpt did: for "apply Kind/name" and "prune Kind/name", Successful, Skipped or Failed, and why.
type outcome struct {
	status, reason map[string]string
	exit           int
	output         string
}

// apply does not wait long for objects to become ready, since no controller runs.
func (p *pkg) apply(flags ...string) outcome {
	stdout, stderr, exit := p.run("kpt", append([]string{
		"live", "apply", p.dir, "--kubeconfig", p.Kubeconfig, "--install-resource-group", "--output", "json",
		"--reconcile-timeout", "3s", "--prune-timeout", "1s",
	}, flags...)...)
	o := outcome{map[string]string{}, map[string]string{}, exit, string(stdout) + stderr}
	for line := range bytes.Lines(stdout) {
		var event struct{ Type, Kind, Name, Status, Error string }
		if json.Unmarshal(line, &event) == nil && (event.Type == "apply" || event.Type == "prune") {
			key := event.Type + " " + event.Kind + "/" + event.Name
			o.status[key], o.reason[key] = event.Status, event.Error
		}
	}
	return o
}

// mustApply sets the scene.
func (p *pkg) mustApply(flags ...string) {
	o := p.apply(flags...)
	require.NotEmpty(p.t, o.status, o.output)
	for key, status := range o.status {
		require.Equal(p.t, "Successful", status, "%s: %s", key, o.reason[key])
	}
}

func TestLoop(t *testing.T) {
	for _, minor := range cluster.Releases(t) {
		t.Run(minor.String(), func(t *testing.T) {
			c := cluster.Start(t, minor, cluster.Options{RBAC: true, Admission: []string{"NamespaceLifecycle"}})
			for name, test := range map[string]func(*testing.T, *cluster.Cluster){
				"adoption": testAdoption, "pruning": testPruning, "ordering": testOrdering, "updates": testUpdates, "snapshot": testSnapshot,
				"base": testBase,
			} {
				t.Run(name, func(t *testing.T) { test(t, c) })
			}
		})
	}
}

func configMap(name, annotations string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: $NS, annotations: {%s}}, data: {mode: fast}}", name, annotations)
}

func dependsOn(name string) string {
	return "config.kubernetes.io/depends-on: /namespaces/$NS/ConfigMap/" + name
}
