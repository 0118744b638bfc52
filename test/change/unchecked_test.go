package change

import (
	"bytes"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/gitrepo"
)

// change commits the base, and lays the edits over it. An empty edit deletes its file.
func change(t *testing.T, base, edits files) {
	t.Helper()
	head := overlaid(base, edits)
	maps.DeleteFunc(head, func(_, text string) bool { return text == "" })
	gitrepo.Enter(t, base)
	gitrepo.Write(t, head)
}

func overlaid(base, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func output(format string, args ...string) (status int, text string) {
	var stdout bytes.Buffer
	status = cli.Run(append([]string{"vet", "--output", format, "./..."}, args...), nil, &stdout, io.Discard)
	return status, stdout.String()
}

func chartSource(name, tag string) string {
	return object("source.toolkit.fluxcd.io/v1", "OCIRepository", name+", namespace: shop",
		"spec: {interval: 1h, url: 'oci://registry.example.com/"+name+"', ref: {tag: '"+tag+"'}}")
}

func release(name, spec string) string {
	return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name+", namespace: shop",
		"spec: {interval: 1h, chartRef: {kind: OCIRepository, name: "+name+"}, "+spec+"}")
}

func chartApplication(name, version string) string {
	return `metadata: {name: '` + name + `', namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  sources:
  - {repoURL: 'https://git.example.com/fleet', ref: here}
  - repoURL: 'https://charts.example.com'
    chart: queue
    targetRevision: '` + version + `'
    helm: {valueFiles: [$here/values/queue.yaml]}
`
}

// releases is a cluster with two releases whose charts are in a registry.
func releases() files {
	const from = "valuesFrom: [{kind: ConfigMap, name: tuning}, {kind: Secret, name: login}]"
	const list = "resources: [queue.yaml, queue-source.yaml, cache.yaml, login.yaml]\n" +
		"patches: [{path: patch.yaml}]\nconfigMapGenerator: " +
		"[{name: tuning, namespace: shop, files: [values.yaml], options: {disableNameSuffixHash: true}}]"
	return files{
		"c/sync.yaml":          flux("a", "a", "prune: true"),
		"a/kustomization.yaml": list,
		"a/queue.yaml":         release("queue", from),
		"a/queue-source.yaml":  chartSource("queue", "1.0.0"),
		"a/cache.yaml":         stream(chartSource("cache", "1.0.0"), release("cache", "")),
		"a/login.yaml":         object("v1", "Secret", "login, namespace: shop", "stringData: {values.yaml: 'pw: hunter22'}"),
		"a/patch.yaml":         release("queue", "values: {size: 1}"),
		"a/values.yaml":        "depth: 1",
	}
}

func TestAChangeThatIsNotCheckedIsNew(t *testing.T) {
	flux := releases()
	edited := func(name, old, text string) files { return files{name: strings.Replace(flux[name], old, text, 1)} }
	const argoHeader = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
	argo := files{
		"argo/queue.yaml": argoHeader + chartApplication("queue", "1.0.0"), "values/queue.yaml": "depth: 1",
		"argo/web.yaml": application("web", "", ""), "web/m.yaml": filler,
	}
	template := "    " + strings.ReplaceAll(chartApplication("{{name}}", "{{version}}"), "\n", "\n    ")
	set := files{
		"argo/set.yaml": object("argoproj.io/v1alpha1", "ApplicationSet", "queues, namespace: argocd",
			"spec:\n  generators: [{git: {repoURL: 'https://git.example.com/fleet', files: [{path: 'tenants/*.json'}]}}]\n"+
				"  template:\n"+template),
		"tenants/a.json": `{"name": "a", "version": "1.0.0"}`, "tenants/b.json": `{"name": "b", "version": "1.0.0"}`,
		"values/queue.yaml": "depth: 1", "argo/web.yaml": application("web", "", ""), "web/m.yaml": filler,
	}
	broken := files{
		"top/kustomization.yaml": "resources: [gone.yaml, ../base]", "base/kustomization.yaml": "resources: [m.yaml]",
		"base/m.yaml": filler, "base/README.md": "a",
	}
	unparsable := files{"c/sync.yaml": rootSync("a", ""), "a/m.yaml": configMap("m", "data: [")}
	for name, c := range map[string]struct {
		base, edits files
		// at is the file of the one finding, and empty if there is none.
		at, says string
	}{
		"a patch of the values": {flux, edited("a/patch.yaml", "size: 1", "size: 2"), "a/patch.yaml", "shop/queue"},
		"the chart's version": {
			flux, edited("a/queue-source.yaml", "1.0.0", "2.0.0"), "a/queue-source.yaml", "shop/queue",
		},
		"a file of values":   {flux, files{"a/values.yaml": "depth: 2"}, "a/values.yaml", "shop/queue"},
		"a Secret of values": {flux, edited("a/login.yaml", "hunter22", "hunter33"), "a/login.yaml", "shop/queue"},
		"a comment":          {flux, edited("a/cache.yaml", "spec:", "# A cache.\nspec:"), "", ""},
		"the interval":       {flux, edited("a/cache.yaml", "1h", "2h"), "", ""},
		"a release is added": {
			flux, files{"a/cache.yaml": stream(flux["a/cache.yaml"], release("third", ""))}, "a/cache.yaml", "shop/third",
		},
		"a release is removed": {flux, files{"a/cache.yaml": filler}, "a/cache.yaml", "shop/cache is removed"},
		"a release is unlisted": {
			flux, edited("a/kustomization.yaml", "cache.yaml, ", ""), "a/kustomization.yaml", "shop/cache is removed",
		},
		"values from a ref": {argo, files{"values/queue.yaml": "depth: 2"}, "values/queue.yaml", "argocd/queue"},
		"an Application is removed": {
			argo, files{"argo/queue.yaml": ""}, "argo/queue.yaml", "what it leaves on the cluster",
		},
		"another Application": {argo, files{"web/m.yaml": another}, "", ""},
		"a generator's file": {
			set, files{"tenants/b.json": `{"name": "b", "version": "2.0.0"}`}, "tenants/b.json", "argocd/b is not",
		},
		"a build that failed before": {broken, files{"base/m.yaml": another}, "base/m.yaml", "it does not build"},
		"its README":                 {broken, files{"base/README.md": "b"}, "", ""},
		"a file that never parsed": {
			unparsable, files{"a/m.yaml": configMap("n", "data: [")}, "a/m.yaml", "keeps the file from being read",
		},
	} {
		t.Run(name, func(t *testing.T) {
			change(t, c.base, c.edits)
			r := vet(t, "--base", "main", "--only-new", "./...").withoutUnlisted()
			if c.at == "" {
				assert.Empty(t, r.Findings)
				assert.Equal(t, diag.FullyCompared, r.Summary.Compared)
				return
			}
			require.Len(t, r.Findings, 1)
			f := r.Findings[0]
			assert.Equal(t, []string{"unchecked-sync", "warning", c.at}, []string{f.Rule, f.Severity, f.File})
			assert.Contains(t, f.Message, c.says)
			assert.Equal(t, diag.PartlyCompared, r.Summary.Compared)
			_, text := output("text", "--base", "main", "--only-new")
			assert.NotContains(t, text, "no object changes")
			assert.NotContains(t, text, "hunter")
			for _, format := range []string{"text", "markdown", "junit", "github", "sarif", "short"} {
				_, text := output(format, "--base", "main", "--only-new")
				assert.Contains(t, text, c.at, format)
			}
		})
	}
}

func TestSeverityFailsOnlyTheChangeThatIsNotChecked(t *testing.T) {
	base := overlaid(releases(), files{".knvet.yaml": config("severity: {unchecked-sync: error}, unknownKinds: ignore")})
	change(t, base, nil)
	for _, args := range [][]string{{"--write-baseline", ".knvet-baseline"}, {"--base", "main", "--only-new"}} {
		status, text := output("short", args...)
		assert.Zero(t, status, text)
	}
	require.NoError(t, os.WriteFile("a/patch.yaml", []byte(release("queue", "values: {size: 2}")), 0o644))
	for _, args := range [][]string{{"--only-new"}, {"--baseline", ".knvet-baseline"}} {
		status, text := output("short", append(args, "--base", "main")...)
		assert.Equal(t, diag.ExitFindings, status, args)
		assert.Equal(t, 1, strings.Count(text, "\n"), text)
	}
}

func TestAChangedObjectOfAnUnknownKindIsNew(t *testing.T) {
	red := func(size string) string {
		return object("example.com/v1", "Widget", "red, namespace: shop", "size: "+size)
	}
	change(t, files{
		"a/kustomization.yaml": "resources: [blue.yaml, red.yaml]\npatches: [{path: size.yaml}]",
		"a/blue.yaml":          widget(1), "a/red.yaml": red("1"), "a/size.yaml": red("2"),
	}, files{"a/size.yaml": red("3")})
	r := vet(t, "--base", "main", "--only-new", "--unknown-kinds=warn", "./...")
	require.Len(t, r.Findings, 1)
	assert.Equal(t, "unknown-kind a/size.yaml", r.Findings[0].Rule+" "+r.Findings[0].File)
}

func TestAFaultThatIsSwitchedOnIsNew(t *testing.T) {
	faulty := files{"v2/kustomization.yaml": "resources: [m.yaml]", "v2/m.yaml": configMap("m", "colour: red")}
	sound := overlaid(faulty, files{"a/kustomization.yaml": "resources: [m.yaml]", "a/m.yaml": filler})
	a, v2 := flux("a", "a", "prune: true"), flux("v2", "v2", "prune: true")
	include := files{"a/kustomization.yaml": "resources: [m.yaml, ../v2]"}
	listed := overlaid(sound, files{
		"c/sync.yaml": flux("top", "top", "prune: true"), "top/a/ks.yaml": a, "top/v2/ks.yaml": v2,
		"top/a/kustomization.yaml": "resources: [ks.yaml]", "top/v2/kustomization.yaml": "resources: [ks.yaml]",
		"top/kustomization.yaml": "resources:\n- a\n# - v2\n",
	})
	for name, c := range map[string]struct{ base, edits files }{
		"an overlay includes it": {sound, include},
		"a sync includes it":     {overlaid(sound, files{"c/sync.yaml": a}), include},
		"a new sync applies it":  {overlaid(sound, files{"c/sync.yaml": a}), files{"c/sync.yaml": stream(a, v2)}},
		"its sync is listed":     {listed, files{"top/kustomization.yaml": "resources: [a, v2]"}},
		"it moves to another cluster": {
			overlaid(sound, files{"dev/sync.yaml": stream(a, v2), "prod/sync.yaml": a}),
			files{"dev/sync.yaml": a, "prod/sync.yaml": stream(a, v2)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			change(t, c.base, c.edits)
			status, text := output("short", "--base", "main", "--only-new", "--unknown-kinds=ignore")
			assert.Equal(t, diag.ExitFindings, status)
			assert.Contains(t, text, "v2/m.yaml:4:1: error")
		})
	}
}

func TestWhatIsNotApplied(t *testing.T) {
	off := files{
		"c/sync.yaml": flux("top", "top", "prune: true"), "top/kustomization.yaml": "resources:\n- a\n# - old\n",
		"top/a/kustomization.yaml": "resources: [ks.yaml]", "top/a/ks.yaml": flux("a", "a", "prune: true"),
		"a/m.yaml": another, "top/old/kustomization.yaml": "resources: [ks.yaml]",
		"top/old/ks.yaml": flux("old", "old", "prune: true"), "old/all.yaml": stream(job("", "a"), claim("")),
	}
	edited := files{"old/all.yaml": job("", "b")}
	const remote = "resources: [job.yaml, 'https://git.example.com/team/base.git']"
	runAll(t, map[string]scenario{
		"a sync that is switched off is edited":  {base: off, edits: edited},
		"a sync that is switched off is removed": {base: off, edits: files{"top/old/ks.yaml": filler}},
		"it is edited and switched on": {
			base: off, edits: with(edited, "top/kustomization.yaml", "resources: [a, old]"),
			changes: "create Job, create Kustomization",
		},
		"the local part of a sync is compared": {
			base: files{
				"c/sync.yaml": flux("a", "a", "prune: false"), "a/kustomization.yaml": remote, "a/job.yaml": job("", "a"),
			},
			edits: files{"a/job.yaml": job("", "b")}, findings: "unchecked-sync refused-update", changes: "update Job",
		},
	})
}

var formats = []string{"text", "json", "markdown", "junit", "github", "sarif"}

func TestAChangeThatHidesItsFaultIsNamed(t *testing.T) {
	base := files{"c/sync.yaml": flux("a", "a", "prune: true"), "a/m.yaml": filler}
	fault := files{"a/m.yaml": configMap("filler", "colour: red")}
	for says, edits := range map[string]files{
		"alters exclude in .knvet.yaml: it adds a": {".knvet.yaml": config("exclude: [a]")},
		"alters ignore in .knvet.yaml":             {".knvet.yaml": config("ignore: [{rules: [unknown-field], reason: r}]")},
		"it adds unknown-field: warning":           {"a/knvet.yaml": config("severity: {unknown-field: warning}")},
		"alters failOn":                            {".knvet.yaml": config("failOn: never")},
		"unknown-field on ConfigMap shop/filler": {
			"a/m.yaml": object("v1", "ConfigMap",
				"filler, namespace: shop, annotations: {knvet/ignore: unknown-field}", "colour: red"),
		},
	} {
		t.Run(says, func(t *testing.T) {
			change(t, base, overlaid(fault, edits))
			for _, format := range formats {
				status, text := output(format, "--base", "main", "--only-new", "--unknown-kinds=ignore")
				assert.Zero(t, status, text)
				assert.Contains(t, text, says, format)
			}
		})
	}
}

func TestABaseThatCannotBeCheckedIsNotCalledUnchanged(t *testing.T) {
	change(t, files{".knvet.yaml": config("colour: red"), "j.yaml": job("", "a")},
		files{".knvet.yaml": config(""), "j.yaml": job("", "b")})
	for _, format := range formats {
		_, text := output(format, "--base", "main")
		assert.Contains(t, text, "nothing is compared", format)
		assert.NotRegexp(t, "no (new )?findings|no object changes", text, format)
	}
}

func TestAFailureThatABaselineHidesIsUnchecked(t *testing.T) {
	for says, repository := range map[string]files{
		"1 sync not checked":      {"c/sync.yaml": flux("a", "a", ""), "a/kustomization.yaml": "resources: [gone.yaml]"},
		"1 file not read in full": {"c/sync.yaml": rootSync("a", ""), "a/m.yaml": configMap("m", "data: [")},
	} {
		change(t, repository, nil)
		output("text", "--write-baseline", ".knvet-baseline")
		for _, format := range []string{"text", "markdown", "junit", "github", "sarif"} {
			status, text := output(format, "--baseline", ".knvet-baseline")
			assert.Zero(t, status, text)
			assert.Contains(t, text, says, format)
			assert.NotRegexp(t, "no (new )?findings", text, format)
		}
	}
}
