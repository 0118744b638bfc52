//go:build conformance

package admission_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/test/conformance/cluster"
)

const libraryVariable = "KNVET_CONFORMANCE_GATEKEEPER_LIBRARY"

// libraryDifferences gives the cause for each case on which knvet differs from the suite, by a pattern of the case's name.
var libraryDifferences = map[string]string{
	`^verifydeprecatedapi/.*/example-disallowed$`: "the server does not serve the version, which is an error before admission",
	`-ephemeral(-no-profile)?$`:                   "the Pod has only ephemeral containers, which is an error before admission",
}

type suite struct {
	Tests []struct {
		Name, Template, Constraint string
		Cases                      []libraryCase
	}
}

type libraryCase struct {
	Name, Object string
	Inventory    []string
	Assertions   []struct {
		// Violations is a boolean or a count, and "some" if absent.
		Violations json.RawMessage
		// Message is a pattern for the violations that count.
		Message string
	}
}

// holds reports whether the messages of the violations meet every assertion.
func (c libraryCase) holds(messages []string) bool {
	for _, a := range c.Assertions {
		count := len(slices.DeleteFunc(slices.Clone(messages), func(message string) bool { return !regexp.MustCompile(a.Message).MatchString(message) }))
		switch wanted := strings.Trim(string(a.Violations), `"`); {
		case wanted == "" || wanted == "true" || wanted == "yes":
			if count == 0 {
				return false
			}
		case wanted == "false" || wanted == "no":
			if count > 0 {
				return false
			}
		case wanted != strconv.Itoa(count):
			return false
		}
	}
	return true
}

// Each case is run as published, and a template that has both engines once more without its CEL.
func TestTheSuitesOfTheGatekeeperLibrary(t *testing.T) {
	root := os.Getenv(libraryVariable)
	if root == "" {
		t.Skip("set " + libraryVariable + " to a checkout of open-policy-agent/gatekeeper-library")
	}
	files, err := filepath.Glob(filepath.Join(root, "library", "*", "*", "suite.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	type run struct {
		name, engine, dir string
		libraryCase
	}
	var runs []run
	top := t.TempDir()
	for _, file := range files {
		read := func(name string) *tree.Node {
			data, err := os.ReadFile(filepath.Join(filepath.Dir(file), name))
			require.NoError(t, err)
			return parse(t, string(data))
		}
		var s suite
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(data, &s))
		require.NotEmpty(t, s.Tests, file)
		for _, test := range s.Tests {
			for engine, template := range engines(read(test.Template)) {
				for _, c := range test.Cases {
					name, dir := strings.Join([]string{filepath.Base(filepath.Dir(file)), test.Name, c.Name}, "/"), strconv.Itoa(len(runs))
					require.NoError(t, txtar.Write(c.asPackage(t, template, read(test.Constraint).Object(), read), filepath.Join(top, dir)))
					runs = append(runs, run{name, engine, dir, c})
				}
			}
		}
	}
	command := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), "vet", "--output", "json", "--fail-on", "never", "--applier", "server", "--unknown-kinds", "ignore")
	for _, r := range runs {
		command.Args = append(command.Args, r.dir)
	}
	command.Dir = top
	output, err := command.Output()
	require.NoError(t, err)
	var report struct{ Findings []reported }
	require.NoError(t, json.Unmarshal(output, &report))

	tally := map[string]int{}
	for _, r := range runs {
		findings := slices.DeleteFunc(slices.Clone(report.Findings), func(f reported) bool { return filepath.Dir(f.File) != r.dir })
		var messages []string
		for _, f := range findings {
			if f.Rule == "gatekeeper-constraint" && f.Severity == diag.Error {
				_, message, _ := strings.Cut(f.Message, ": ")
				messages = append(messages, message)
			}
		}
		unchecked := slices.ContainsFunc(findings, func(f reported) bool { return f.Rule == "admission-policy-unchecked" })
		outcome := "agrees"
		if !r.holds(messages) || unchecked && len(messages) == 0 {
			outcome = explainDifference(r.name)
		}
		assert.NotEmpty(t, outcome, "%s, %s: wants %s; knvet says %v", r.name, r.engine, r.Assertions, findings)
		tally[r.engine+": "+outcome]++
	}
	counts, err := yaml.Marshal(tally)
	require.NoError(t, err)
	t.Logf("%d suites\n%s", len(files), counts)
}

func explainDifference(name string) string {
	for pattern, cause := range libraryDifferences {
		if regexp.MustCompile(pattern).MatchString(name) {
			return cause
		}
	}
	return ""
}

func engines(template *tree.Node) map[string]map[string]any {
	all := map[string]map[string]any{"as published": template.Object()}
	engines := template.Get("spec", "targets").Items()[0].Get("code")
	if rego := engines.Filter(func(code *tree.Node) bool { return code.Get("engine").Str() == "Rego" }); len(rego.Items()) < len(engines.Items()) {
		withoutCEL := template.Object()
		withoutCEL["spec"].(map[string]any)["targets"].([]any)[0].(map[string]any)["code"] = rego.Plain()
		all["Rego alone"] = withoutCEL
	}
	return all
}

// asPackage gives knvet what gator has: a whole inventory, and a constraint that denies.
func (c libraryCase) asPackage(t *testing.T, template, constraint map[string]any, read func(string) *tree.Node) *txtar.Archive {
	spec, _ := constraint["spec"].(map[string]any)
	delete(spec, "enforcementAction")
	live, object := []any{template, constraint}, read(c.Object)
	if request := object.Get("request"); request.IsSet() {
		if object = request.Get("object"); request.Get("oldObject").IsSet() {
			live = append(live, placed(request.Get("oldObject")))
		} else if request.Get("operation").Str() == "UPDATE" {
			live = append(live, placed(object))
		}
	}
	searched := []any{map[string]any{"group": "config.gatekeeper.sh", "kind": "Config"}, map[string]any{"group": "syncset.gatekeeper.sh", "kind": "SyncSet"}}
	var synced []any
	for _, name := range c.Inventory {
		other := read(name)
		version, _ := schema.ParseGroupVersion(other.Get("apiVersion").Str())
		live, searched = append(live, placed(other)), append(searched, map[string]any{"group": version.Group, "kind": other.Get("kind").Str()})
		synced = append(synced, map[string]any{"group": version.Group, "version": version.Version, "kind": other.Get("kind").Str()})
	}
	live = append(live, map[string]any{
		"apiVersion": "syncset.gatekeeper.sh/v1alpha1", "kind": "SyncSet", "metadata": map[string]any{"name": "all"}, "spec": map[string]any{"gvks": synced},
	})
	file := func(name string, content any) txtar.File {
		data, err := yaml.Marshal(content)
		require.NoError(t, err)
		return txtar.File{Name: name, Data: data}
	}
	return &txtar.Archive{Files: []txtar.File{
		file("live.yaml", map[string]any{
			"apiVersion": "fn.kpt.dev/v1alpha1", "kind": "ClusterSnapshot", "searched": searched, "objects": live,
			"metadata": map[string]any{"name": "cluster", "annotations": map[string]any{known.LocalConfig: "true"}},
		}),
		file("object.yaml", placed(object)),
	}}
}

// placed puts an object in the default namespace unless it has one, as kubectl would.
func placed(object *tree.Node) map[string]any {
	content := object.Object()
	clusterScoped := []string{"Namespace", "StorageClass", "ClusterRole", "ClusterRoleBinding", "PodSecurityPolicy"}
	if metadata, found := content["metadata"].(map[string]any); found && metadata["namespace"] == nil && !slices.Contains(clusterScoped, object.Get("kind").Str()) {
		metadata["namespace"] = "default"
	}
	return content
}
