//go:build conformance

// Package admission_test sends the cases of internal/check/admission to a real server that has its plugins on.
package admission_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/test/conformance/cluster"
)

// casesRelease is the one that the cases are written for.
const casesRelease release.Minor = 34

func TestKnvetAndTheServerAgreeWithTheCases(t *testing.T) {
	files, err := filepath.Glob("../../../internal/check/admission/testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			require.NoError(t, err)
			server := cluster.Start(t, casesRelease, cluster.Options{Admission: []string{"PodSecurity", "LimitRanger"}})
			findings := vet(t, archive)
			for _, part := range archive.Files {
				outcome, manifests := strings.TrimSuffix(part.Name, ".yaml"), strings.Split(string(part.Data), "---\n")
				if outcome == "live" || outcome == "cluster" {
					server.Install(t, manifests...)
					continue
				}
				// The plugins learn of their configuration a moment after it is stored.
				assert.EventuallyWithT(t, func(attempt *assert.CollectT) {
					for _, manifest := range manifests {
						got, why := outcomeOnServer(t, server, manifest)
						assert.Equal(attempt, outcome, got, "the server, of\n%s%s", manifest, why)
					}
				}, time.Minute, time.Second)
				for _, manifest := range manifests {
					assert.Equal(t, outcome, outcomeInFindings(t, findings, manifest), "knvet, of\n%s", manifest)
				}
				t.Logf("%d %s", len(manifests), outcome)
			}
		})
	}
}

func TestAPodGetsTheDefaultAccountBeforeValidation(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: default},
  spec: {containers: [{name: c, image: i}], volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: token}}]}}]}}`
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}"
	server := cluster.Start(t, casesRelease, cluster.Options{Admission: []string{"ServiceAccount"}})
	server.Install(t, account)
	answer, err := server.Send(t.Context(), pod, cluster.Mode{DryRun: true})
	require.NoError(t, err)
	assert.Nil(t, answer.Refusal)
	assert.Empty(t, vet(t, &txtar.Archive{Files: []txtar.File{{Name: "live.yaml", Data: []byte(account)}, {Name: "pod.yaml", Data: []byte(pod)}}}))
}

type reported struct {
	Severity diag.Severity
	Message  string
	Resource diag.Resource
}

func vet(t *testing.T, archive *txtar.Archive) []reported {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, txtar.Write(archive, dir))
	live := filepath.Join(t.TempDir(), "live.yaml")
	require.NoError(t, os.Rename(filepath.Join(dir, "live.yaml"), live))
	output, err := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), "vet", "--output", "json", "--fail-on", "never",
		"--applier", "server", "--kubernetes-version", casesRelease.String(), "--live", live, dir).Output()
	require.NoError(t, err)
	var report struct{ Findings []reported }
	require.NoError(t, json.Unmarshal(output, &report))
	return report.Findings
}

func parse(t *testing.T, manifest string) *tree.Node {
	t.Helper()
	root, _, err := tree.Parse([]byte(manifest), tree.YAML11)
	require.NoError(t, err)
	return root
}

func outcomeInFindings(t *testing.T, findings []reported, manifest string) string {
	root := parse(t, manifest)
	resource := diag.Resource{
		APIVersion: root.Get("apiVersion").Str(), Kind: root.Get("kind").Str(),
		Namespace: root.Get("metadata", "namespace").Str(), Name: root.Get("metadata", "name").Str(),
	}
	switch i := slices.IndexFunc(findings, func(f reported) bool { return f.Resource == resource }); {
	case i < 0:
		return "accepted"
	case findings[i].Severity == diag.Error:
		return "refused"
	case strings.Contains(findings[i].Message, "would get no"):
		return "stalled"
	default:
		return "warned"
	}
}

// outcomeOnServer stands in for a workload's controller, which the server lacks.
func outcomeOnServer(t *testing.T, server *cluster.Cluster, manifest string) (outcome, why string) {
	send := func(manifest string) cluster.Answer {
		answer, err := server.Send(t.Context(), manifest, cluster.Mode{DryRun: true})
		require.NoError(t, err)
		return answer
	}
	answer := send(manifest)
	if answer.Refusal != nil {
		return "refused", answer.Refusal.Message
	}
	for _, made := range offspring(t, parse(t, manifest)) {
		if refusal := send(made).Refusal; refusal != nil {
			return "stalled", refusal.Message
		}
	}
	if len(answer.Warnings) > 0 {
		return "warned", answer.Warnings[0]
	}
	return "accepted", ""
}

// offspring returns the Pods and claims that a workload's templates make.
func offspring(t *testing.T, root *tree.Node) []string {
	kind := schema.FromAPIVersionAndKind(root.Get("apiVersion").Str(), root.Get("kind").Str()).GroupKind()
	var manifests []string
	add := func(kind string, template workload.Part) {
		if len(template.Path) == 0 {
			return
		}
		data, err := json.Marshal(map[string]any{
			"apiVersion": "v1", "kind": kind, "spec": template.Get("spec").Plain(),
			"metadata": map[string]string{"name": "offspring", "namespace": root.Get("metadata", "namespace").Str()},
		})
		require.NoError(t, err)
		manifests = append(manifests, string(data))
	}
	for _, pod := range workload.Pods(kind, root) {
		add("Pod", pod.Part)
	}
	for _, claim := range workload.Claims(kind, root) {
		add("PersistentVolumeClaim", claim)
	}
	return manifests
}
