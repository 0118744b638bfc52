//go:build conformance

package outcome

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	_ "github.com/knvet/knvet/internal/resolve/applier/kubectl" // Registers its field managers.
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/test/conformance/cluster"
)

// TestStoredObjectsAreThePredictedOnes applies a manifest and then a change with the real kubectl, and creates
// the changed manifest in a second namespace. knvet predicts from the live object, from the first manifest alone,
// and as a command from a snapshot.
// KNVET_CONFORMANCE_CHANGES is how many changes to try each way.
func TestStoredObjectsAreThePredictedOnes(t *testing.T) {
	server := cluster.Start(t, slices.Max(cluster.Releases(t)), cluster.Options{})
	server.Install(t, ovens)
	for _, serverSide := range []bool{false, true} {
		t.Run(fmt.Sprint("server-side=", serverSide), func(t *testing.T) {
			k := kubectl{server, t.TempDir(), serverSide}
			random := rand.New(rand.NewPCG(setting(t, "KNVET_CONFORMANCE_SEED", "1"), 0))
			var changes []change
			for i := range setting(t, "KNVET_CONFORMANCE_CHANGES", "200") {
				changes = append(changes, newChange(random, fmt.Sprint("change-", i)))
			}
			changed, fresh := fmt.Sprint("changed-", serverSide), fmt.Sprint("fresh-", serverSide)
			server.Install(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+changed+"}}")
			before := k.apply(t, changed, changes, func(c change) string { return c.before })
			changes = slices.DeleteFunc(changes, func(c change) bool { return before[c.name] == nil })
			vetted := k.vet(t, changed, changes)
			after := k.apply(t, changed, changes, func(c change) string { return c.after })
			created := k.apply(t, fresh, changes, func(c change) string { return c.after })

			tally := map[string]int{}
			for _, c := range changes {
				result := k.compare(t, c, before[c.name], after[c.name], created[c.name])
				assert.Equal(t, result, cmp.Or(vetted[c.name], arrives), "from a snapshot\nbefore: %s\nafter:  %s", c.before, c.after)
				tally[result]++
			}
			t.Logf("%d changes: %v", len(changes), tally)
			for _, result := range []string{refused, differs, arrives} {
				assert.NotZero(t, tally[result], "no change %s", result)
			}
		})
	}
}

// What can become of a change.
const (
	refused = "is refused"
	differs = "does not arrive"
	arrives = "arrives"
)

func (k kubectl) compare(t *testing.T, c change, before, after, created *tree.Node) (result string) {
	switch {
	case after == nil:
		result = refused
	case spell(t, withListsSorted(after.Object())) != spell(t, withListsSorted(created.Object())):
		result = differs
	default:
		result = arrives
	}
	manifest := parse(t, c.after)
	gvk := schema.FromAPIVersionAndKind(manifest.Get("apiVersion").Str(), manifest.Get("kind").Str())
	request := apiserver.Request{Features: k.server.Release.With(nil), GVK: gvk, Object: manifest, ServerSide: k.serverSide}
	if gvk.Kind == "Oven" {
		request.Definition = apiserver.NewDefinition(func() *tree.Node { return parse(t, ovens) })
	}
	for from, live := range map[string]apiserver.Live{
		"the live object":   {GVK: gvk, Object: before, Managers: target.ApplierNamed(applier.Kubectl).FieldManagers},
		"the last manifest": {GVK: gvk, Object: parse(t, c.before), Applied: true},
	} {
		verdict, predicted := apiserver.Update(request, live), arrives
		for _, fault := range verdict.Faults {
			switch {
			case fault.Reason == apiserver.Invalid, fault.Reason == apiserver.Immutable, fault.Reason == apiserver.RepeatedEntry && k.serverSide:
				predicted = refused
			case fault.Reason == apiserver.Ineffective && predicted != refused:
				predicted = differs
			}
		}
		about := fmt.Sprintf("from %s\nbefore: %s\nafter:  %s\nknvet: %+v", from, c.before, c.after, verdict)
		assert.Empty(t, verdict.Unchecked, about)
		if assert.Equal(t, result, predicted, about) && result != refused {
			assert.Equal(t, spell(t, after.Object()), spell(t, apiserver.Stored(request, live)), about)
		}
	}
	return result
}

// withListsSorted takes out the order of ports and variables, which a merge may change and knvet does not report.
func withListsSorted[T any](content T) T {
	switch content := any(content).(type) {
	case map[string]any:
		for _, list := range []string{"ports", "env"} {
			entries, _ := content[list].([]any)
			key := func(entry any) string {
				fields := entry.(map[string]any)
				return fmt.Sprint(fields["name"], fields["port"], fields["containerPort"], fields["protocol"])
			}
			slices.SortStableFunc(entries, func(a, b any) int { return strings.Compare(key(a), key(b)) })
		}
		for _, field := range content {
			withListsSorted(field)
		}
	case []any:
		for _, item := range content {
			withListsSorted(item)
		}
	}
	return content
}

// spell spells an object without what differs each time: its status, most metadata, and what is allocated to a Service.
func spell(t *testing.T, content map[string]any) string {
	delete(content, "status")
	metadata, _ := content["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, appsv1.DeprecatedTemplateGeneration)
	if content["metadata"] = []any{metadata["labels"], metadata["finalizers"]}; len(annotations) > 0 {
		content["annotations"] = annotations
	}
	if spec, _ := content["spec"].(map[string]any); content["kind"] == "Service" {
		spec["clusterIP"] = spec["clusterIP"] == corev1.ClusterIPNone
		delete(spec, "clusterIPs")
		delete(spec, "ipFamilies")
		delete(spec, "healthCheckNodePort")
		ports, _ := spec["ports"].([]any)
		for _, port := range ports {
			delete(port.(map[string]any), "nodePort")
		}
	}
	// Servers before 1.34 write this null into a pod template.
	unstructured.RemoveNestedField(content, "spec", "template", "metadata", "creationTimestamp")
	text, err := json.MarshalIndent(content, "", " ")
	require.NoError(t, err)
	return string(text)
}

type kubectl struct {
	server     *cluster.Cluster
	dir        string
	serverSide bool
}

// vet records a snapshot, and returns what knvet finds against the changes, by name.
func (k kubectl) vet(t *testing.T, namespace string, changes []change) map[string]string {
	dir, snapshot := t.TempDir(), filepath.Join(t.TempDir(), "live.yaml")
	for _, c := range changes {
		require.NoError(t, os.WriteFile(filepath.Join(dir, c.name+".yaml"), []byte("# Not JSON.\n"+c.after), 0o600))
	}
	knvet := func(args ...string) []byte {
		args = append(args, "--applier=kubectl", "--namespace", namespace, fmt.Sprint("--server-side=", k.serverSide), dir)
		output, err := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), args...).Output()
		require.NoError(t, err)
		return output
	}
	require.NoError(t, os.WriteFile(snapshot, knvet("snapshot", "--kubeconfig", k.server.Kubeconfig), 0o600))
	var report struct {
		Findings []struct {
			Rule     diag.RuleID
			Severity diag.Severity
			Resource diag.Resource
		}
		Unchecked []diag.UncheckedObjects
	}
	require.NoError(t, json.Unmarshal(knvet("vet", "--output=json", "--fail-on=never", "--live", snapshot), &report))
	assert.Empty(t, report.Unchecked)
	results := map[string]string{}
	for _, f := range report.Findings {
		if name := f.Resource.Name; f.Severity == diag.Error {
			results[name] = refused
		} else if f.Rule == "ineffective-change" {
			results[name] = cmp.Or(results[name], differs)
		}
	}
	return results
}

// apply returns the stored objects by name. It lacks those that fail.
func (k kubectl) apply(t *testing.T, namespace string, changes []change, manifest func(change) string) map[string]*tree.Node {
	var manifests strings.Builder
	for _, c := range changes {
		text, err := json.Marshal(parse(t, manifest(c)).Plain())
		require.NoError(t, err)
		manifests.Write(append(text, '\n'))
	}
	command := exec.CommandContext(t.Context(), cluster.Kubectl(t), "apply", "--filename=-", "--output=name", "--namespace", namespace,
		fmt.Sprint("--server-side=", k.serverSide), "--kubeconfig", k.server.Kubeconfig, "--cache-dir", k.dir)
	command.Stdin = strings.NewReader(manifests.String())
	// It fails if any object does, and names the others.
	names, _ := command.Output()
	require.NotEmpty(t, names)
	output, err := exec.CommandContext(t.Context(), cluster.Kubectl(t), "get", "all,networkpolicies,secrets,configmaps,ovens",
		"--output=json", "--show-managed-fields", "--namespace", namespace, "--kubeconfig", k.server.Kubeconfig, "--cache-dir", k.dir).Output()
	require.NoError(t, err)
	stored, items := map[string]*tree.Node{}, parse(t, string(output)).Get("items").Items()
	for i := range items {
		if name := items[i].Get("metadata", "name").Str(); strings.Contains(string(names), "/"+name+"\n") {
			stored[name] = &items[i]
		}
	}
	return stored
}

func parse(t *testing.T, text string) *tree.Node {
	root, _, err := tree.Parse([]byte(text), tree.YAML12)
	require.NoError(t, err, text)
	return root
}

func setting(t *testing.T, variable, otherwise string) uint64 {
	value, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), otherwise), 10, 64)
	require.NoError(t, err, variable)
	return value
}
