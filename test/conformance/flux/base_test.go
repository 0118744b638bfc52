//go:build conformance

package flux

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/test/conformance/cluster"
	"github.com/knvet/knvet/test/conformance/updates"
	"github.com/knvet/knvet/test/gitrepo"
)

// step is a repository at one stage of a change.
func step(t *testing.T, name, spec string, stage updates.Stage) *repository {
	r := &repository{name: name, spec: spec, files: map[string]string{}}
	documents := map[string]string{"apps/app.yaml": updates.Manifests(stage, "NAMESPACE")[name], "crds/widgets.yaml": updates.Widgets(stage)}
	if stage == updates.Before {
		documents["apps/leaves.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: leaves, namespace: NAMESPACE}}"
		documents["apps/kept.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, namespace: NAMESPACE, labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}}"
	}
	for path, document := range documents {
		asJSON, err := yaml.YAMLToJSON([]byte(document))
		require.NoError(t, err)
		block, err := yaml.JSONToYAML(asJSON)
		require.NoError(t, err)
		r.files[path] = string(block)
	}
	return r
}

// The controller applies a commit and then a change of it. --base must tell from Git alone whether that fails, and what it deletes.
func TestTheVerdictOnAChangeAgreesWithTheController(t *testing.T) {
	knvet, c, root := cluster.Built(t, "knvet"), startController(t), t.TempDir()
	type change struct{ name, spec string }
	changes := map[string]change{}
	for name := range updates.Manifests(updates.Before, "") {
		if name != updates.NeedsBoundClaim {
			changes[name] = change{name, ""}
		}
	}
	for _, name := range []string{"selector", "job-image", "sealed", "role", "widget-zone", "bad-value"} {
		changes["forced-"+name] = change{name, "force: true\n"}
	}
	advance := func(stage updates.Stage) {
		c.Install(t, updates.Widgets(stage))
		for namespace, ch := range changes {
			dir := filepath.Join(root, namespace)
			require.NoError(t, os.RemoveAll(filepath.Join(dir, "apps")))
			c.declare(t, namespace, dir, step(t, ch.name, ch.spec, stage).write(t, dir, namespace))
		}
	}
	advance(updates.Before)
	for namespace := range changes {
		ready := c.outcome(t, namespace)
		require.Equal(t, metav1.ConditionTrue, ready.Status, "%s: %s", namespace, ready.Message)
		// The repository's own .git only names its remote.
		require.NoError(t, os.Remove(filepath.Join(root, namespace, ".git/HEAD")))
		gitrepo.Init(t, filepath.Join(root, namespace))
	}
	advance(updates.After)

	agreed, failed := 0, 0
	for namespace := range changes {
		c.awaitRevision(t, namespace)
		ready := c.outcome(t, namespace)
		errors, deleted := predict(t, knvet, filepath.Join(root, namespace))
		fails := ready.Status != metav1.ConditionTrue
		same := assert.Equal(t, fails, len(errors) > 0, "%s\ncontroller: %.400s\nknvet: %v", namespace, ready.Message, errors)
		if fails {
			failed++
		} else {
			same = assert.Equal(t, c.gone(t, namespace, "kept", "leaves"), deleted, namespace) && same
		}
		if same {
			agreed++
		}
	}
	t.Logf("%d of %d verdicts agree; the controller fails %d", agreed, len(changes), failed)
}

// awaitRevision waits until the controller has finished with the artifact that is served now.
func (c *controller) awaitRevision(t *testing.T, namespace string) {
	archive, err := os.ReadFile(filepath.Join(c.artifacts, namespace))
	require.NoError(t, err)
	resource := c.client.Resource(known.FluxKustomization.WithVersion("v1").GroupVersion().WithResource("kustomizations")).Namespace(namespace)
	require.NoError(t, wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		object, err := resource.Get(ctx, "apps", metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		attempted, _, err := unstructured.NestedString(object.Object, "status", "lastAttemptedRevision")
		return strings.HasSuffix(attempted, fmt.Sprintf("%.20x", sha256.Sum256(archive))), err
	}))
}

// gone returns the ConfigMaps among those named that the namespace lacks.
func (c *controller) gone(t *testing.T, namespace string, names ...string) []string {
	list, err := c.client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace).List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(list.Items, func(item unstructured.Unstructured) bool { return item.GetName() == name })
	})
}

// predict returns knvet's errors that would stop the sync, and the names of what it would delete.
func predict(t *testing.T, knvet, dir string) (errors []finding, deleted []string) {
	command := exec.CommandContext(t.Context(), knvet, "vet", "--base=main", "--output=json", "--fail-on=never", "--kubernetes-version="+serverRelease.String(), "./...")
	command.Dir, command.Stderr = dir, t.Output()
	output, err := command.Output()
	require.NoError(t, err)
	var report struct {
		Findings []finding
		Changes  []diag.Change
	}
	require.NoError(t, json.Unmarshal(output, &report))
	for _, change := range report.Changes {
		if change.Action == diag.Delete {
			deleted = append(deleted, change.Resource.Name)
		}
	}
	return slices.DeleteFunc(report.Findings, func(f finding) bool { return f.Severity != "error" || f.Blocks == "" }), deleted
}
