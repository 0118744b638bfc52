//go:build conformance

package admission_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

const libraryVariable = "KNVET_CONFORMANCE_GATEKEEPER_LIBRARY"

// libraryDifferences gives the cause for each case on which knvet differs from the suite, by a pattern of the case's name.
var libraryDifferences = map[string]string{}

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
	}
}

// wantsViolation ignores an assertion that only rules out one message.
func (c libraryCase) wantsViolation() (wants bool) {
	for _, a := range c.Assertions {
		wants = wants || !slices.Contains([]string{"false", `"no"`, "0"}, string(a.Violations))
	}
	return wants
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
	tally := map[string]int{}
	for _, file := range files {
		read := func(name string) *tree.Node {
			data, err := os.ReadFile(filepath.Join(filepath.Dir(file), name))
			require.NoError(t, err)
			return parse(t, string(data))
		}
		var s suite
		require.NoError(t, read("suite.yaml").Decode(&s))
		for _, test := range s.Tests {
			for engine, template := range engines(read(test.Template)) {
				for _, c := range test.Cases {
					name := strings.Join([]string{filepath.Base(filepath.Dir(file)), test.Name, c.Name}, "/")
					agrees, said := runLibraryCase(t, c, template, read(test.Constraint).Object(), read)
					cause := "agrees"
					for pattern, explanation := range libraryDifferences {
						if !agrees && regexp.MustCompile(pattern).MatchString(name) {
							cause = explanation
						}
					}
					assert.True(t, agrees || cause != "agrees", "%s, %s: wants a violation: %t; knvet says %s", name, engine, c.wantsViolation(), said)
					tally[engine+": "+cause]++
				}
			}
		}
	}
	counts, err := yaml.Marshal(tally)
	require.NoError(t, err)
	t.Logf("%d suites\n%s", len(files), counts)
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

// runLibraryCase gives knvet what gator has: a whole inventory, and only the constraint's verdict on the object itself.
func runLibraryCase(t *testing.T, c libraryCase, template, constraint map[string]any, read func(string) *tree.Node) (agrees bool, said string) {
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
	findings := vet(t, &txtar.Archive{Files: []txtar.File{
		file("live.yaml", map[string]any{"apiVersion": "fn.kpt.dev/v1alpha1", "kind": "ClusterSnapshot", "searched": searched, "objects": live}),
		file("object.yaml", placed(object)),
	}})
	violates := slices.ContainsFunc(findings, func(f reported) bool { return f.Rule == "gatekeeper-constraint" && f.Severity == diag.Error })
	unchecked := slices.ContainsFunc(findings, func(f reported) bool { return f.Rule == "admission-policy-unchecked" })
	return violates == c.wantsViolation() && (violates || !unchecked), fmt.Sprint(findings)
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
