package change

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
)

func TestAPruneWarningIsAtTheLineThatRemovedTheObject(t *testing.T) {
	a, b := flux("a", "a", "prune: true"), flux("b", "b", "prune: true")
	const list = "resources:\n- filler.yaml\n"
	listed := files{
		"c/sync.yaml": stream(b, a), "b/m.yaml": another, "a/filler.yaml": filler, "a/claim.yaml": claim(""),
		"a/kustomization.yaml": list + "- claim.yaml\nnamespace: shop\n",
	}
	unlisted := files{"a/kustomization.yaml": "# Note.\n" + list + "namespace: shop\n"}
	nested := overlaid(listed, files{
		"a/kustomization.yaml": list + "- ../db\nnamespace: shop\n", "a/claim.yaml": "",
		"db/kustomization.yaml": "resources: [claim.yaml]", "db/claim.yaml": claim(""),
	})
	const patch = "patches:\n- patch: |\n    $patch: delete\n    kind: PersistentVolumeClaim\n    apiVersion: v1\n" +
		"    metadata: {name: data, namespace: shop}\n"
	plain := files{"c/sync.yaml": a, "a/all.yaml": stream(filler, claim(""), another), "a/m.yaml": configMap("m", "")}
	chart := func(enabled string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db, namespace: flux-system", "spec:\n  interval: 1h\n"+
			"  chart: {spec: {chart: db, sourceRef: {kind: GitRepository, name: fleet}}}\n  values:\n    keep: "+enabled)
	}
	charted := files{
		"c/sync.yaml": a, "a/release.yaml": chart("true"), "db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
		"db/templates/claim.yaml": "{{ if .Values.keep }}\n" + claim("") + "{{ end }}", "db/templates/m.yaml": filler,
	}
	for name, c := range map[string]struct {
		base, edits files
		at          string
	}{
		"from its file":            {plain, files{"a/all.yaml": stream(filler, another)}, "a/all.yaml:7"},
		"with its file":            {plain, files{"a/all.yaml": ""}, "a/all.yaml:8"},
		"from a list":              {listed, unlisted, "a/kustomization.yaml:4"},
		"from a list and the disk": {listed, with(unlisted, "a/claim.yaml", ""), "a/kustomization.yaml:4"},
		"with its base":            {withoutEmpty(nested), unlisted, "a/kustomization.yaml:4"},
		"by a patch": {
			listed, files{"a/kustomization.yaml": listed["a/kustomization.yaml"] + patch}, "a/kustomization.yaml:10",
		},
		"with its sync": {listed, files{"c/sync.yaml": b}, "c/sync.yaml:4"},
		"by a value":    {charted, files{"a/release.yaml": chart("false")}, "a/release.yaml:8"},
	} {
		t.Run(name, func(t *testing.T) {
			change(t, c.base, c.edits)
			r := vet(t, "--base", "main", "--only-new", "./...").withoutUnlisted()
			require.Len(t, r.Findings, 1)
			f := r.Findings[0]
			assert.Equal(t, "destructive-prune "+c.at, fmt.Sprintf("%s %s:%d", f.Rule, f.File, f.Line))
		})
	}
}

// everyView returns what each command and format that shows objects prints.
func everyView(t *testing.T) map[string]string {
	t.Helper()
	views := map[string]string{}
	for _, line := range []string{
		"render", "diff --base main", "vet --base main --output json ./...", "vet --base main --output markdown ./...",
	} {
		var out bytes.Buffer
		require.Less(t, cli.Run(strings.Fields(line), nil, &out, &out), 2, out.String())
		views[line] = out.String()
	}
	return views
}

func TestNoViewShowsASecretsValue(t *testing.T) {
	secret := func(data string) string { return object("v1", "Secret", "login, namespace: flux-system", data) }
	helmRelease := func(chart, values string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db, namespace: flux-system", "spec: {interval: 1h, "+
			"chart: {spec: {chart: "+chart+", sourceRef: {kind: GitRepository, name: fleet}}}, values: {"+values+"}}")
	}
	common := files{
		"c/sync.yaml": stream(
			flux("a", "a", "prune: true"),
			flux("b", "b", "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: login, optional: true}]}")),
		"a/filler.yaml": filler, "b/m.yaml": configMap("m", "data: {a: 'x ${PW} y', b: '${PW}'}"),
		"db/Chart.yaml":        "{apiVersion: v2, name: db, version: 1.0.0}",
		"db/templates/s.yaml":  secret(`stringData: {a: '{{ .Values.word | default "none" }}'}`),
		"bad/Chart.yaml":       "{apiVersion: v2, name: bad, version: 1.0.0}",
		"bad/templates/s.yaml": `{{ fail "no" }}`,
	}
	// VALUE differs between the sides.
	for name, text := range map[string]string{
		"stringData, and a variable": secret("stringData: {PW: VALUE}"),
		"an annotation": object("v1", "Secret",
			`s, namespace: shop, annotations: {last-applied: '{"stringData": {"a": "VALUE"}}'}`, ""),
		"a key that lacks its space":  secret("stringData: {PW:VALUE}"),
		"a value of a chart":          helmRelease("db", "word: VALUE"),
		"a value of a failing chart":  helmRelease("bad", "word: VALUE"),
		"a password of a chart":       release("far", "values: {auth: {rootPassword: VALUE}}"),
		"a variable of a chart":       release("far", "values: {env: [{name: API_TOKEN, value: VALUE}]}"),
		"a Secret in a chart's input": release("far", "values: {extra: [{kind: Secret, stringData: {a: VALUE}}]}"),
		"a Secret in a text":          configMap("t", `data: {a: "kind: Secret\nstringData: {a: VALUE}"}`),
		"a password in a URL":         configMap("u", "data: {a: 'postgres://app:VALUE@db/shop'}"),
	} {
		t.Run(name, func(t *testing.T) {
			change(t, with(common, "a/x.yaml", strings.ReplaceAll(text, "VALUE", "Hunter2old")),
				files{"a/x.yaml": strings.ReplaceAll(text, "VALUE", "Hunter2new")})
			for line, view := range everyView(t) {
				assert.NotContains(t, view, "Hunter2", line)
				assert.Contains(t, view, "hidden", line)
			}
		})
	}
}

func TestEveryViewKeepsTextAsText(t *testing.T) {
	const text = `"\e[31m ##[error]\n::error::x\n` + "```" + `\n</details>\u202e"`
	change(t, files{"c/sync.yaml": flux("a", "a", "prune: true"), "a/m.yaml": configMap("m", "data: {a: b}")},
		files{"a/m.yaml": configMap("m", "data: {a: "+text+", "+text+": c}")})
	views := everyView(t)
	for line, view := range views {
		assert.NotRegexp(t, "(?m)\x1b|\u202e|##\\[|^\\s*::", view, line)
		assert.Contains(t, view, "error]", line)
	}
	assert.Regexp(t, "(?s)\n````diff\n.*\n````\n\n</details>\n", views["vet --base main --output markdown ./..."])
}
