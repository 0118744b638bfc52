package change

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/test/gitrepo"
)

var seeds = flag.Uint64("seeds", 12, "how many random repositories each property is tried on")

// forEachSeed fails unless a good part of the tries had findings to compare.
func forEachSeed(t *testing.T, try func(t *testing.T, g generator) (findings int)) {
	t.Helper()
	var tried, withFindings int
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			tried++
			withFindings += min(try(t, newGenerator(seed)), 1)
		})
	}
	assert.GreaterOrEqual(t, withFindings, tried/5)
}

func findingsOf(t *testing.T, repository files, args ...string) []finding {
	t.Helper()
	gitrepo.Write(t, repository)
	return vet(t, append(args, "./...")...).Findings
}

// unrelatedSyncs are sound, and share no object with the rest.
func unrelatedSyncs() []files {
	content := files{"extra/m.yaml": inNamespace("extra", service("extra", "port: 80"))}
	const patches = `prune: true, patches: [{target: {kind: Service}, ` +
		`patch: '[{op: add, path: /spec/sessionAffinity, value: None}]'}]`
	return []files{
		with(content, "clusters/prod/extra.yaml", flux("extra", "extra", patches)),
		with(content, "clusters/test/extra.yaml", flux("extra", "extra", patches)),
		with(content, "clusters/dev/extra.yaml", flux("extra", "extra", "prune: true, postBuild: {substitute: {COUNT: x}}")),
		with(content, "more/extra.yaml", rootSync("extra", "")),
		with(content, "extra/kustomization.yaml", "resources: [m.yaml]"),
		with(content, "argocd/extra.yaml", strings.Replace(application("extra", "", ""), "default", "extra", 1)+"---\n"+
			object("argoproj.io/v1alpha1", "AppProject", "extra, namespace: argocd",
				"spec: {sourceRepos: ['*'], destinations: [{name: '*', server: '*', namespace: '*'}]}")),
	}
}

func TestAnUnrelatedSyncChangesNoOtherFinding(t *testing.T) {
	forEachSeed(t, func(t *testing.T, g generator) int {
		repository, syncs := g.repository(3), unrelatedSyncs()
		extra := syncs[g.IntN(len(syncs))]
		before := findingsOf(t, repository)
		after := slices.DeleteFunc(findingsOf(t, overlaid(repository, extra)), func(f finding) bool {
			return extra[f.File] != ""
		})
		assert.Equal(t, before, after, extra)
		return len(before)
	})
}

func TestAVariableGivesTheFindingsOfItsValue(t *testing.T) {
	forEachSeed(t, func(t *testing.T, g generator) int {
		repository, plain := g.repository(3), files{}
		// Where no sync applies a file, nothing sets its variables.
		repository["clusters/dev/syncs.yaml"] = g.variants["clusters/dev/syncs.yaml"][0]
		for name, text := range repository {
			plain[name] = strings.ReplaceAll(text, team, teamValue)
		}
		before, after := findingsOf(t, repository), findingsOf(t, plain)
		// A fault in the value itself is shown where the variable is set.
		assert.ElementsMatch(t, withoutPlaces(before), withoutPlaces(after))
		return len(before)
	})
}

// withoutPlaces gives each fault once for each of its clusters.
func withoutPlaces(findings []finding) (faults []string) {
	for _, f := range findings {
		for _, cluster := range append(f.Clusters, "") {
			faults = append(faults, fmt.Sprint(f.fault(), cluster))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(faults)))
}

func (f finding) fault() string {
	return fmt.Sprintln(f.Rule, f.Severity, f.Resource, f.Field, f.Message)
}

// reach gives each fault once for each file, sync and cluster that has it.
func reach(findings []finding) (faults []string) {
	for _, f := range findings {
		for _, where := range slices.Concat([]string{f.File}, f.Syncs, f.Clusters) {
			faults = append(faults, f.fault()+where)
		}
	}
	return faults
}

func TestOnlyNewIsTheFullRunMinusTheBase(t *testing.T) {
	forEachSeed(t, func(t *testing.T, g generator) int {
		base := g.repository(6)
		head := g.edited(g.edited(base))
		before := reach(findingsOf(t, base))
		gitrepo.Init(t, ".")
		gitrepo.Write(t, head)
		full, fresh := vet(t, "--base", "main", "./..."), vet(t, "--base", "main", "--only-new", "./...")

		var want []string
		for _, f := range full.Findings {
			isNew := func(fault string) bool { return !slices.Contains(before, fault) }
			if slices.ContainsFunc(reach([]finding{f}), isNew) {
				want = append(want, fmt.Sprintln(f.Rule, f.File, f.Line))
			}
		}
		var got []string
		for _, f := range fresh.Findings {
			got = append(got, fmt.Sprintln(f.Rule, f.File, f.Line))
		}
		assert.ElementsMatch(t, want, got, difference(base, head))
		assert.Equal(t, full.Changes, fresh.Changes)
		return len(got)
	})
}

func TestMovedLinesAreNothingNew(t *testing.T) {
	forEachSeed(t, func(t *testing.T, g generator) int {
		base, head := g.repository(2), files{}
		before := findingsOf(t, base)
		gitrepo.Init(t, ".")
		for name, text := range base {
			if head[name] = text; strings.HasSuffix(name, ".yaml") && !strings.HasPrefix(text, "-> ") {
				head[name] = strings.Repeat("# A comment.\n", 1+g.IntN(12)) + text
			}
		}
		// knvet cannot tell that an edit leaves a sync as it was, if that does not build.
		fresh := slices.DeleteFunc(findingsOf(t, head, "--base", "main", "--only-new"), func(f finding) bool {
			return f.Rule == "unchecked-sync"
		})
		assert.Empty(t, fresh)
		return len(before)
	})
}
