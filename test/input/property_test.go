package input

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

const seeds = 150

// item is a document of a random package, and the file that it is in.
type item struct{ file, text string }

// pool holds the block-style objects of every rule's example, faulty and repaired.
func pool() (objects []string) {
	for _, rule := range analysis.All() {
		for _, files := range []map[string]string{rule.Example.Bad(), rule.Example.Repaired()} {
			for _, name := range slices.Sorted(maps.Keys(files)) {
				for text := range strings.SplitSeq(files[name], "---\n") {
					plain := !regexp.MustCompile(`kind: (Kptfile|Knvet|List|ClusterSnapshot)|\*/5`).MatchString(text)
					if plain && strings.HasPrefix(text, "apiVersion: ") && strings.Contains(text, "\nmetadata:\n") {
						objects = append(objects, text)
					}
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(objects)))
}

// randomPackage draws objects, gives each a name of its own, and spoils some values.
func randomPackage(random *rand.Rand, objects []string) (items []item) {
	values := []string{"null", "yes", "-1", "1.10", "[]", "{}", `""`, "2026-01-02", "&a x # note", "|\n            text"}
	for i := range 2 + random.IntN(12) {
		lines := strings.Split(objects[random.IntN(len(objects))], "\n")
		if at := random.IntN(2 * len(lines)); at > 3 && at < len(lines) && strings.Contains(lines[at], ": ") && !strings.ContainsAny(lines[at], "{[|") {
			lines[at] = lines[at][:strings.Index(lines[at], ": ")+2] + values[random.IntN(len(values))]
		}
		text := strings.Replace(strings.Join(lines, "\n"), "\nmetadata:\n  name: ", fmt.Sprintf("\nmetadata:\n  name: n%d-", i), 1)
		// Of two templates for one kind the first counts, so their order does matter.
		isTemplate := func(it item) bool { return strings.Contains(it.text, "kind: ConstraintTemplate") }
		if isTemplate(item{text: text}) && slices.ContainsFunc(items, isTemplate) {
			continue
		}
		if yaml.Unmarshal([]byte(text), new(yaml.Node)) == nil {
			items = append(items, item{fmt.Sprintf("%c.yaml", 'a'+random.IntN(4)), text})
		}
	}
	return items
}

func filesOf(items []item) map[string]string {
	files := map[string]string{}
	for _, it := range items {
		files[it.file] += "---\n" + it.text
	}
	return files
}

func eachPackage(t *testing.T, test func(t *testing.T, random *rand.Rand, items []item, applier string)) {
	t.Helper()
	objects := pool()
	require.Greater(t, len(objects), 100)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			test(t, random, randomPackage(random, objects), []string{"config-sync", "kpt", "server"}[seed%3])
		})
	}
}

func TestFindingsDoNotDependOnCoresOrArgumentOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachPackage(t, func(t *testing.T, random *rand.Rand, items []item, applier string) {
		files := filesOf(items)
		enter(t, files)
		names := slices.Sorted(maps.Keys(files))
		runtime.GOMAXPROCS(1)
		want := vet(t, append([]string{"--applier", applier}, names...)...)
		runtime.GOMAXPROCS(8)
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		assert.Equal(t, want, vet(t, append([]string{"--applier", applier}, names...)...))
	})
}

func TestFindingsDoNotDependOnFileOrder(t *testing.T) {
	// Which of several objects carries a finding about them all is left open.
	faults := func(t *testing.T, items []item, applier string) (list []string) {
		enter(t, filesOf(items))
		for _, f := range vet(t, "--applier", applier) {
			list = append(list, f.Severity+" "+f.Rule)
		}
		return list
	}
	eachPackage(t, func(t *testing.T, random *rand.Rand, items []item, applier string) {
		want := faults(t, items, applier)
		random.Shuffle(len(items), func(i, j int) { items[i].text, items[j].text = items[j].text, items[i].text })
		assert.ElementsMatch(t, want, faults(t, items, applier))
	})
}

func TestTheFunctionAgreesWithVetAndEchoesItsItems(t *testing.T) {
	eachPackage(t, func(t *testing.T, _ *rand.Rand, items []item, applier string) {
		slices.SortStableFunc(items, func(a, b item) int { return strings.Compare(a.file, b.file) })
		enter(t, filesOf(items))
		var want, got, texts []string
		wantStatus := diag.ExitClean
		for _, f := range vet(t, "--applier", applier) {
			want = append(want, fmt.Sprint(f.Severity, f.Rule, f.Field, f.Resource.Name))
			if f.Severity == string(diag.Error) {
				wantStatus = diag.ExitFindings
			}
		}
		for _, it := range items {
			texts = append(texts, it.text)
		}
		list := resourceList(texts...) + "functionConfig: {kind: ConfigMap, data: {applier: " + applier + "}}\n"
		status, stdout, _ := run(list)
		assert.Equal(t, wantStatus, status)
		results, echoed := strings.CutPrefix(stdout, list)
		require.True(t, echoed, stdout)
		var rest struct{ Results []sdk.Result }
		require.NoError(t, yaml.Unmarshal([]byte(results), &rest))
		for _, r := range rest.Results {
			var field, name string
			if r.Field != nil {
				field = r.Field.Path
			}
			if r.ResourceRef != nil {
				name = r.ResourceRef.Name
			}
			got = append(got, fmt.Sprint(string(r.Severity), r.Tags["rule"], field, name))
		}
		assert.ElementsMatch(t, want, got)
	})
}

// FuzzReferences runs every rule on annotations that name other objects, selectors and rules.
func FuzzReferences(f *testing.F) {
	f.Add("/namespaces/shop/ConfigMap/b, /Namespace/shop", "- {sourceRef: {kind: ConfigMap, name: b, namespace: shop}, sourcePath: $.data.a, targetPath: $.data.a, token: x}", "east, West")
	f.Add("apps/Deployment/", `[{sourceRef: {apiVersion: v1, kind: ConfigMap, name: a}, sourcePath: "$..a", targetPath: "$.data[?(@.a=='x')].b"}]`, "KNV1052,,1054")
	f.Fuzz(func(t *testing.T, dependsOn, mutation, names string) {
		annotations, err := yaml.Marshal(map[string]map[string]string{"annotations": {
			"config.kubernetes.io/depends-on": dependsOn, "config.kubernetes.io/apply-time-mutation": mutation,
			"configsync.gke.io/cluster-name-selector": "east," + names, "knvet/ignore": names,
		}})
		require.NoError(t, err)
		const configMap = "apiVersion: v1\nkind: ConfigMap\ndata: {a: x}\nmetadata:\n  namespace: shop\n  name: "
		status, stdout, stderr := run(configMap+"b\n---\n"+configMap+"a\n  "+strings.ReplaceAll(string(annotations), "\n", "\n  "), "vet", "-")
		if !strings.Contains(stderr, "limit") {
			require.Less(t, status, diag.ExitCannotRun, stderr+stdout)
		}
	})
}
