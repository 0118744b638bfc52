package input

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web\n"

func aliasBomb() string {
	bomb := account + "a0: &a0 [x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return bomb
}

// copyBomb selects each of a thousand objects into over a thousand namespaces.
func copyBomb() string {
	var text strings.Builder
	text.WriteString("{apiVersion: configmanagement.gke.io/v1, kind: NamespaceSelector, metadata: {name: all}, spec: {selector: {matchLabels: {a: b}}}}\n")
	for i := range 1010 {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: n%d, labels: {a: b}}}\n", i)
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: s%d, annotations: {configmanagement.gke.io/namespace-selector: all}}}\n", i)
	}
	return text.String()
}

func TestPastALimitTheRunStopsAndNamesIt(t *testing.T) {
	for limit, files := range map[string]map[string]string{
		"app.yaml: aliases expand past the limit":  {"app.yaml": aliasBomb()},
		"base.yaml: aliases expand past the limit": {"base.yaml": aliasBomb(), "kustomization.yaml": "resources: [base.yaml]"},
		"limit of 500 levels":                      {"app.yaml": account + "x: " + strings.Repeat("[", 100_000)},
		"limit of 32 MiB":                          {"app.yaml": account + "x: " + strings.Repeat("x", 32<<20)},
		"limit of 500000 documents":                {"app.yaml": strings.Repeat("---\n", manifest.MaxDocuments+1)},
		"limit of 1000000 copies":                  {"app.yaml": copyBomb()},
	} {
		t.Run(limit, func(t *testing.T) {
			enter(t, files)
			status, _, stderr := run("", "vet")
			assert.Equal(t, diag.ExitCannotRun, status)
			assert.Contains(t, stderr, limit)
		})
	}
}

func TestALongNameIsNotRepeatedInFull(t *testing.T) {
	enter(t, map[string]string{"app.yaml": "apiVersion: v1\nkind: ConfigMap\ndata: {a: 1, b: 2}\nmetadata:\n  name: " + strings.Repeat("n", 100_000)})
	status, stdout, _ := run("", "vet", "-o", "json")
	assert.Equal(t, diag.ExitFindings, status)
	assert.Less(t, len(stdout), 10_000)
}

func TestAPackageTooLargeIsRefusedUnread(t *testing.T) {
	enter(t, map[string]string{"dump/a.yaml": "", "dump/b.yaml": "", "app.yaml": account})
	require.NoError(t, os.Truncate("dump/a.yaml", workspace.MaxBytes/2))
	require.NoError(t, os.Truncate("dump/b.yaml", workspace.MaxBytes/2))
	status, _, stderr := run("", "vet")
	assert.Equal(t, diag.ExitCannotRun, status)
	assert.Contains(t, stderr, "limit of 256 MiB")
	assert.Empty(t, vet(t, "--exclude", "dump"))
}

func TestALimitCountsOnlyWhereTheApplierReads(t *testing.T) {
	enter(t, map[string]string{".github/bomb.yaml": aliasBomb(), "app.yaml": account})
	assert.Empty(t, vet(t))
}

func TestTheFunctionKeepsItsItemsPastALimit(t *testing.T) {
	list := resourceList(aliasBomb())
	status, stdout, stderr := run(list)
	assert.Equal(t, diag.ExitCannotRun, status)
	assert.Contains(t, stderr, "item 1: aliases expand past the limit")
	assert.True(t, strings.HasPrefix(stdout, list))
}

func resourceList(items ...string) string {
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	for _, item := range items {
		list += "- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n"
	}
	return list
}
