//go:build conformance

// Package admission_test sends the cases of internal/check/admission to a real server that has its plugins on.
package admission_test

import (
	"encoding/json"
	"fmt"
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
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/test/conformance/cluster"
)

// casesRelease is the one that the cases are written for.
const casesRelease release.Minor = 34

const (
	cases = "../../../internal/check/admission/testdata/"
	// That release has MutatingAdmissionPolicy as a beta.
	mutationAPI, mutationGate = "admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy=true"
)

func TestKnvetAndTheServerAgreeWithTheCases(t *testing.T) {
	files, err := filepath.Glob(cases + "*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		if filepath.Base(file) == quotaCases {
			continue // A dry run uses no quota, so they have a test of their own.
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			require.NoError(t, err)
			server := cluster.Start(t, casesRelease, cluster.Options{
				Admission: []string{"PodSecurity", "LimitRanger"},
				Flags:     []string{"--runtime-config=" + mutationAPI + "=true", "--feature-gates=" + mutationGate},
			})
			findings := vet(t, archive)
			for _, part := range archive.Files {
				outcome, manifests := outcomeOf(part), manifestsOf(part)
				if isSetUp(part) {
					server.Install(t, manifests...)
					continue
				}
				// The plugins learn of their configuration a moment after it is stored.
				assert.EventuallyWithT(t, func(attempt *assert.CollectT) {
					for _, manifest := range manifests {
						got, why := outcomeOnServer(t, attempt, server, manifest, cluster.Mode{DryRun: true})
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

func TestTheDefaultPodSecurityLevel(t *testing.T) {
	const (
		namespaces = "{apiVersion: v1, kind: Namespace, metadata: {name: plain}}\n---\n" +
			"{apiVersion: v1, kind: Namespace, metadata: {name: open, labels: {pod-security.kubernetes.io/enforce: privileged}}}\n"
		configuration = `{apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration, plugins: [{name: PodSecurity, configuration:
  {apiVersion: pod-security.admission.config.k8s.io/v1, kind: PodSecurityConfiguration, defaults: {enforce: baseline}}}]}`
	)
	file := filepath.Join(t.TempDir(), "admission.yaml")
	require.NoError(t, os.WriteFile(file, []byte("# Not JSON.\n"+configuration), 0o600))
	server := cluster.Start(t, casesRelease, cluster.Options{Admission: []string{"PodSecurity"}, Flags: []string{"--admission-control-config-file=" + file}})
	live := txtar.File{Name: "live.yaml", Data: []byte("---\n" + namespaces)}
	server.Install(t, manifestsOf(live)[1:]...)
	for namespace, want := range map[string]string{"plain": "refused", "open": "accepted"} {
		pod := "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: " + namespace + "}, spec: {hostPID: true, containers: [{name: c, image: i}]}}"
		got, why := outcomeOnServer(t, t, server, pod, cluster.Mode{DryRun: true})
		assert.Equal(t, want, got, why)
		findings := vet(t, &txtar.Archive{Files: []txtar.File{live, {Name: "pod.yaml", Data: []byte(pod)}}}, "--pod-security-default", "baseline")
		assert.Equal(t, want, outcomeInFindings(t, findings, pod))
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
	Rule          diag.RuleID
	Severity      diag.Severity
	Message, File string
	Resource      diag.Resource
}

func vet(t *testing.T, archive *txtar.Archive, flags ...string) []reported {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, txtar.Write(archive, dir))
	live := filepath.Join(t.TempDir(), "live.yaml")
	require.NoError(t, os.Rename(filepath.Join(dir, "live.yaml"), live))
	output, err := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), append([]string{
		"vet", "--output", "json", "--fail-on", "never", "--applier", "server", "--unknown-kinds", "ignore",
		"--kubernetes-version", casesRelease.String(), "--apis", mutationAPI, "--feature-gates", mutationGate, "--live", live, dir,
	}, flags...)...).Output()
	require.NoError(t, err)
	var report struct{ Findings []reported }
	require.NoError(t, json.Unmarshal(output, &report))
	// A reference to nothing passes admission.
	return slices.DeleteFunc(report.Findings, func(f reported) bool { return f.Rule == "missing-reference" })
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
	case strings.Contains(findings[i].Message, "would get "):
		return "stalled"
	default:
		return "warned"
	}
}

// outcomeOnServer stands in for a workload's controller, which the server lacks. It fails the attempt if the server gives no verdict.
func outcomeOnServer(t *testing.T, attempt require.TestingT, server *cluster.Cluster, manifest string, mode cluster.Mode) (outcome, why string) {
	send := func(manifest string) cluster.Answer {
		answer, err := server.Send(t.Context(), manifest, mode)
		require.NoError(attempt, err)
		return answer
	}
	answer := send(manifest)
	if answer.Refusal != nil {
		return "refused", answer.Refusal.Message
	}
	stored, err := tree.From(answer.Object)
	require.NoError(t, err)
	for _, made := range children(t, stored) {
		if refusal := send(made).Refusal; refusal != nil {
			return "stalled", refusal.Message
		}
	}
	if len(answer.Warnings) > 0 {
		return "warned", answer.Warnings[0]
	}
	return "accepted", ""
}

// children returns the Pods and claims that a workload's controller makes at once, with one node.
func children(t *testing.T, root *tree.Node) (manifests []string) {
	kind := schema.FromAPIVersionAndKind(root.Get("apiVersion").Str(), root.Get("kind").Str()).GroupKind()
	name, spec, count := root.Get("metadata", "name").Str(), root.Get("spec"), int64(1)
	for _, key := range []string{"replicas", "parallelism"} {
		if spec.Get(key).IsSet() {
			count = spec.Get(key).Int()
		}
	}
	if spec.Get("completions").IsSet() {
		count = min(count, spec.Get("completions").Int())
	}
	if spec.Get("suspend").Bool() {
		return nil
	}
	add := func(kind string, template manifest.Field) {
		for i := int64(0); i < count && len(template.Path) > 0; i++ {
			data, err := json.Marshal(map[string]any{
				"apiVersion": "v1", "kind": kind, "spec": template.Get("spec").Plain(),
				"metadata": map[string]any{
					"name": fmt.Sprint(name, "-", len(manifests)), "namespace": root.Get("metadata", "namespace").Str(),
					"labels":          template.Get("metadata", "labels").Object(),
					"ownerReferences": []any{map[string]any{"apiVersion": root.Get("apiVersion").Str(), "kind": root.Get("kind").Str(), "name": name, "uid": "1"}},
				},
			})
			require.NoError(t, err)
			manifests = append(manifests, string(data))
		}
	}
	for _, pod := range workload.Pods(kind, root) {
		add("Pod", pod.Field)
	}
	for _, claim := range workload.Claims(kind, root) {
		add("PersistentVolumeClaim", claim)
	}
	return manifests
}

// manifestsOf splits a file of the cases.
func manifestsOf(file txtar.File) []string { return strings.Split(string(file.Data), "---\n") }

func outcomeOf(file txtar.File) string { return strings.TrimSuffix(file.Name, ".yaml") }

func isSetUp(file txtar.File) bool { return outcomeOf(file) == "live" || outcomeOf(file) == "cluster" }
