//go:build conformance

package admission_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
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
