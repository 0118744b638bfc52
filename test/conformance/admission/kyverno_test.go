//go:build conformance

package admission_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// kyvernoMutants is how many are made of each object.
const kyvernoMutants = 8

// Each archive's policies, mutating ones too, must deny the same of its objects and their mutants in both programs.
func TestKyvernoDeniesTheSame(t *testing.T) {
	archives, err := filepath.Glob("../../../internal/check/admission/kyverno/testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			objects := withMutants(t, parseObjects(t, archive.Files[1].Data, archive.Files[2].Data))
			policies := parseObjects(t, archive.Files[0].Data)
			want := deniedByKyverno(t, policies, objects)
			got, invalid := deniedByKnvet(t, slices.Concat(policies, objects))
			for _, object := range objects {
				if name := object.GetName(); !invalid[name] {
					assert.Equal(t, want[name], got[name], "%v", object.Object)
				}
			}
			require.NotEmpty(t, want)
			t.Logf("%d objects compared, %d denied", len(objects)-len(invalid), len(got))
		})
	}
}

func parseObjects(t *testing.T, files ...[]byte) (objects []*unstructured.Unstructured) {
	for document := range bytes.SplitSeq(bytes.Join(files, []byte("---\n")), []byte("\n---\n")) {
		object := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal(document, object))
		objects = append(objects, object)
	}
	return objects
}

func writeObjects(t *testing.T, file string, objects []*unstructured.Unstructured) {
	var documents []string
	for _, object := range objects {
		data, err := yaml.Marshal(object.Object)
		require.NoError(t, err)
		documents = append(documents, string(data))
	}
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(documents, "---\n")), 0o600))
}

// withMutants adds objects that mix the fields of two of a kind.
func withMutants(t *testing.T, originals []*unstructured.Unstructured) []*unstructured.Unstructured {
	random := rand.New(rand.NewPCG(cluster.Seed(t), 0))
	all := slices.Clone(originals)
	for _, original := range originals {
		partners := slices.DeleteFunc(slices.Clone(originals), func(o *unstructured.Unstructured) bool {
			return o.GetKind() != original.GetKind()
		})
		for i := range kyvernoMutants {
			mutant := original.DeepCopy()
			mix(random, mutant.Object, partners[random.IntN(len(partners))].DeepCopy().Object)
			mutant.SetName(fmt.Sprintf("%s-%d", original.GetName(), i))
			all = append(all, mutant)
		}
	}
	return all
}

func mix(random *rand.Rand, into, from map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		own, ownIsMap := into[key].(map[string]any)
		other, otherIsMap := from[key].(map[string]any)
		if ownIsMap && otherIsMap {
			mix(random, own, other)
		} else if random.IntN(2) == 0 {
			into[key] = from[key]
		}
	}
}

// output runs a program that exits with 1 if it denies something.
func output(t *testing.T, dir, program string, args ...string) []byte {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	printed, err := command.Output()
	require.NotEmpty(t, printed, err)
	return printed
}

var mutatedObject = regexp.MustCompile(`(?s)policy \S+ applied to \S+:\n(apiVersion.*?)\n---`)

// deniedByKyverno mutates first and then validates, since the command does not pass on what a MutatingPolicy makes.
func deniedByKyverno(t *testing.T, policies, objects []*unstructured.Unstructured) map[string]bool {
	dir := t.TempDir()
	args := []string{"apply", "policies.yaml", "--resource", "objects.yaml"}
	isException := func(o *unstructured.Unstructured) bool { return o.GetKind() == "PolicyException" }
	if i := slices.IndexFunc(policies, isException); i >= 0 {
		writeObjects(t, filepath.Join(dir, "exception.yaml"), policies[i:i+1])
		args = append(args, "--exception", "exception.yaml")
	}
	writeObjects(t, filepath.Join(dir, "policies.yaml"), slices.DeleteFunc(slices.Clone(policies), isException))
	writeObjects(t, filepath.Join(dir, "objects.yaml"), objects)
	mutated := slices.Clone(objects)
	for _, found := range mutatedObject.FindAllSubmatch(output(t, dir, cluster.Kyverno(t), args...), -1) {
		object := parseObjects(t, found[1])[0]
		hasName := func(o *unstructured.Unstructured) bool { return o.GetName() == object.GetName() }
		mutated[slices.IndexFunc(mutated, hasName)] = object
	}
	writeObjects(t, filepath.Join(dir, "objects.yaml"), mutated)

	denied := map[string]bool{}
	args = append(args, "--policy-report", "--output-format", "json")
	for line := range bytes.Lines(output(t, dir, cluster.Kyverno(t), args...)) {
		var report struct {
			Results []struct {
				Result    string
				Resources []struct{ Name string }
			}
		}
		if start := bytes.Index(line, []byte(`{"kind"`)); start >= 0 {
			require.NoError(t, json.Unmarshal(line[start:], &report))
		}
		for _, result := range report.Results {
			if result.Result == "fail" || result.Result == "error" {
				denied[result.Resources[0].Name] = true
			}
		}
	}
	return denied
}

func deniedByKnvet(t *testing.T, objects []*unstructured.Unstructured) (denied, invalid map[string]bool) {
	dir := t.TempDir()
	writeObjects(t, filepath.Join(dir, "all.yaml"), objects)
	type resource struct{ Name string }
	var result struct {
		Findings []struct {
			Rule, Severity string
			Resource       resource
		}
	}
	args := []string{"vet", "--applier", "server", "--unknown-kinds", "ignore", "-o", "json", "."}
	require.NoError(t, json.Unmarshal(output(t, dir, cluster.Built(t, "knvet"), args...), &result))
	denied, invalid = map[string]bool{}, map[string]bool{}
	for _, f := range result.Findings {
		if f.Rule == "kyverno-policy" && f.Severity == "error" {
			denied[f.Resource.Name] = true
		} else if f.Severity == "error" {
			invalid[f.Resource.Name] = true
		}
	}
	return denied, invalid
}
