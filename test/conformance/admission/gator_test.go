//go:build conformance

package admission_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// gatorResult is one violation as gator test prints it.
type gatorResult struct {
	Msg, EnforcementAction   string
	ScopedEnforcementActions []string `json:"scopedActions"`
	ViolatingObject          struct {
		Kind     string
		Metadata struct{ Name, Namespace string }
	}
}

// gator returns the violations among some manifests, or else why it could not load them.
func gator(t *testing.T, manifests ...string) (results []gatorResult, refusal string) {
	command := exec.CommandContext(t.Context(), cluster.Built(t, "gator"), "test", "--output", "json", "--filename", writeAll(t, manifests))
	var stderr bytes.Buffer
	command.Stderr = &stderr
	// It exits 1 for a violation too.
	output, _ := command.Output()
	if json.Unmarshal(output, &results) != nil {
		return nil, stderr.String() + string(output)
	}
	return results, ""
}

func writeAll(t *testing.T, manifests []string) string {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(&txtar.Archive{Files: []txtar.File{{Name: "all.yaml", Data: []byte("---\n" + strings.Join(manifests, "\n---\n"))}}}, dir))
	return dir
}

func TestKnvetAndGatorAgreeWithTheCases(t *testing.T) {
	archive, err := txtar.ParseFile(cases + "gatekeeper/constraints.txtar")
	require.NoError(t, err)
	var all []string
	for _, part := range archive.Files {
		for _, manifest := range manifestsOf(part) {
			all = append(append(all, manifest), children(t, parse(t, manifest))...)
		}
	}
	results, refusal := gator(t, all...)
	require.Empty(t, refusal)
	findings := vet(t, archive)
	for _, part := range slices.DeleteFunc(archive.Files, isSetUp) {
		for _, manifest := range manifestsOf(part) {
			got, message := outcomeInGator(t, results, manifest)
			if constraint := matchedAsClusterScoped[nameOf(t, manifest)]; constraint != "" && violatesInVerify(t, all, constraint, manifest) {
				got = "refused"
			}
			assert.Equal(t, outcomeOf(part), got, "gator, of\n%s%s", manifest, message)
			assert.Equal(t, outcomeOf(part), outcomeInFindings(t, findings, manifest), "knvet, of\n%s", manifest)
			// gator starts some messages with the place in the Rego, or with the ExpansionTemplate.
			for _, before := range []string{"] ", "_error: "} {
				if _, after, found := strings.Cut(message, before); found {
					message = after
				}
			}
			assert.True(t, slices.ContainsFunc(findings, func(f reported) bool { return strings.HasSuffix(f.Message, message) }), "no finding says %q", message)
		}
		t.Logf("%d %s", len(manifestsOf(part)), outcomeOf(part))
	}
}

// matchedAsClusterScoped gives the constraint that matches an object for having no Namespace. gator test
// gives such an object an empty Namespace, where the webhook and gator verify give it none.
var matchedAsClusterScoped = map[string]string{"cluster-scoped": "by-namespace", "slow": "by-scope"}

func nameOf(t *testing.T, manifest string) string {
	return parse(t, manifest).Get("metadata", "name").Str()
}

// violatesInVerify asks gator verify about one of the constraints among all manifests.
func violatesInVerify(t *testing.T, all []string, constraintName, manifest string) bool {
	const suite = `{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{name: a, template: template.yaml, constraint: constraint.yaml,
  cases: [{name: a, object: object.yaml, assertions: [{violations: 1}]}]}]}`
	named := func(name string) string {
		return all[slices.IndexFunc(all, func(other string) bool { return nameOf(t, other) == name })]
	}
	dir, constraint := t.TempDir(), named(constraintName)
	for name, text := range map[string]string{
		"suite.yaml": suite, "object.yaml": manifest, "constraint.yaml": constraint, "template.yaml": named(strings.ToLower(parse(t, constraint).Get("kind").Str())),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("# Not JSON.\n"+text), 0o600))
	}
	output, err := exec.CommandContext(t.Context(), cluster.Built(t, "gator"), "verify", "--verbose", filepath.Join(dir, "suite.yaml")).CombinedOutput()
	return err == nil && bytes.Contains(output, []byte("--- PASS: a"))
}

func outcomeInGator(t *testing.T, results []gatorResult, manifest string) (outcome, message string) {
	find := func(manifest, action string) (string, bool) {
		root := parse(t, manifest)
		for _, r := range results {
			object := r.ViolatingObject
			if object.Kind == root.Get("kind").Str() && object.Metadata.Name == root.Get("metadata", "name").Str() &&
				object.Metadata.Namespace == root.Get("metadata", "namespace").Str() && (r.EnforcementAction == action || slices.Contains(r.ScopedEnforcementActions, action)) {
				return r.Msg, true
			}
		}
		return "", false
	}
	if message, found := find(manifest, "deny"); found {
		return "refused", message
	}
	for _, child := range children(t, parse(t, manifest)) {
		if message, found := find(child, "deny"); found {
			return "stalled", message
		}
	}
	if message, found := find(manifest, "warn"); found {
		return "warned", message
	}
	return "accepted", ""
}

func TestGatorTakesTheTemplatesThatKnvetTakes(t *testing.T) {
	archive, err := txtar.ParseFile(cases + "gatekeeper/templates.txtar")
	require.NoError(t, err)
	for _, template := range archive.Files[1:] {
		// A CEL template that does not compile is taken, and then refuses the object.
		results, refusal := gator(t, string(template.Data), string(archive.Files[0].Data))
		assert.Equal(t, strings.HasPrefix(template.Name, "valid-"), refusal == "" && len(results) == 0, "%s: %s %v", template.Name, refusal, results)
	}
	t.Logf("%d templates", len(archive.Files)-1)
}
