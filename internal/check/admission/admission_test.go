package admission_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

type reported struct {
	Rule, Message, File string
	Severity            diag.Severity
	Resource            diag.Resource
}

func vet(t *testing.T, stdin string, args ...string) []reported {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := cli.Run(append([]string{"vet", "-o", "json"}, args...), strings.NewReader(stdin), &stdout, &stderr)
	require.Less(t, status, diag.ExitCannotRun, stderr.String())
	var result struct{ Findings []reported }
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &result))
	return result.Findings
}

func TestEachObjectHasTheOutcomeOfItsFile(t *testing.T) {
	cases, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, name := range append(cases, "testdata/gatekeeper/constraints.txtar") {
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			dir := t.TempDir()
			require.NoError(t, txtar.Write(archive, dir))
			severities := map[string]diag.Severity{"refused.yaml": diag.Error, "stalled.yaml": diag.Warning, "warned.yaml": diag.Warning}
			faulty, found := map[diag.Resource]bool{}, map[string]int{}
			for _, f := range vet(t, "", "--applier", "server", "--kubernetes-version", "1.34", "--unknown-kinds", "ignore",
				"--apis", "admissionregistration.k8s.io/v1beta1", "--feature-gates", "MutatingAdmissionPolicy=true",
				"--live", filepath.Join(dir, "live.yaml"), "--exclude", "live.yaml", dir) {
				file := filepath.Base(f.File)
				assert.Equal(t, severities[file], f.Severity, "%+v", f)
				assert.Contains(t, []string{"pod-security", "limit-range", "admission-policy", "resource-quota", "gatekeeper-constraint", "invalid-value"}, f.Rule, "%+v", f)
				assert.Equal(t, file == "stalled.yaml", strings.Contains(f.Message, "would get "), "%+v", f)
				assert.False(t, faulty[f.Resource], "one fault is one finding: %+v", f)
				faulty[f.Resource] = true
				found[file]++
			}
			for _, file := range archive.Files {
				if severities[file.Name] != "" {
					assert.Equal(t, bytes.Count(file.Data, []byte("---\n"))+1, found[file.Name], "objects with a finding in %s", file.Name)
				}
			}
		})
	}
}

func TestATemplateCompilesIfGatekeeperTakesIt(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/gatekeeper/templates.txtar")
	require.NoError(t, err)
	for _, template := range archive.Files[1:] {
		findings := vet(t, string(template.Data)+"---\n"+string(archive.Files[0].Data), "--applier", "server", "--unknown-kinds", "ignore", "-")
		if strings.HasPrefix(template.Name, "valid-") {
			assert.Empty(t, findings, template.Name)
		} else if assert.Len(t, findings, 1, template.Name) {
			assert.Equal(t, "gatekeeper-template", findings[0].Rule, template.Name)
			assert.Equal(t, diag.Error, findings[0].Severity, template.Name)
		}
	}
}

func TestTheManualsOwnRule(t *testing.T) {
	page, err := os.ReadFile("../../../docs/admission.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, blocks, 3)
	manifests := blocks[0][1] + "---\n" + blocks[1][1]

	// The release is one that does not serve policies.
	findings := vet(t, manifests, "--kubernetes-version", "1.26", "-")
	require.Len(t, findings, 1)
	assert.Equal(t, strings.TrimSpace(blocks[2][1]), findings[0].Message)
	assert.Equal(t, diag.Error, findings[0].Severity)
	assert.Empty(t, vet(t, strings.Replace(manifests, "image: ", "image: images.example.com/", 1), "-"))
}
