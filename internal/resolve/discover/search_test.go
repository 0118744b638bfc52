package discover

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	_ "github.com/knvet/knvet/internal/resolve/applier/all"
)

const (
	origin    = "https://git.example.com/team/fleet.git"
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}\n"
	// noObjects is a kustomization that builds.
	noObjects = "namespace: default\nresources: []\n"
)

type files map[string]string

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func applicationFrom(url, name, path string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: argocd}
  source: {repoURL: %q, path: %q}
`, name, url, path)
}

func application(name, path string) string { return applicationFrom(origin, name, path) }

func fluxSync(name, path string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec: {path: %q, sourceRef: {kind: GitRepository, name: flux-system}}
`, name, path)
}

// enter makes a checkout of origin the working directory.
func enter(t *testing.T, content files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range content.with(files{".git/config": "[remote \"origin\"]\nurl = " + origin + "\n"}) {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func findIn(t *testing.T, from workspace.FS) *Repository {
	t.Helper()
	found, err := Paths{Args: []string{"./..."}, Env: render.Env{Files: from}}.Find(t.Context())
	require.NoError(t, err)
	return found
}

func find(t *testing.T, content files) *Repository {
	t.Helper()
	enter(t, content)
	return findIn(t, workspace.Disk{})
}

// namesWhere lists syncs by the last word of their names.
func namesWhere(syncs []*Sync, wanted func(*Sync) bool) (names []string) {
	for _, sync := range syncs {
		if words := strings.Fields(sync.Declaration.Name); wanted(sync) {
			names = append(names, words[len(words)-1])
		}
	}
	return names
}

func namesOf(syncs []*Sync) []string { return namesWhere(syncs, func(*Sync) bool { return true }) }

func TestAPackageThatASyncAppliesIsNotAlsoCheckedAlone(t *testing.T) {
	found := find(t, files{
		"root.yaml":               application("root", "children"),
		"children/shop.yaml":      application("shop", "shop"),
		"shop/kustomization.yaml": "resources: [../base]",
		"base/kustomization.yaml": noObjects,
		"tool/kustomization.yaml": noObjects,
		"scratch/a.yaml":          configMap,
		"site.yaml":               "title: Fleet",
	})
	assert.Equal(t, []string{"root.yaml", "argocd/root", "argocd/shop", "tool"}, namesOf(found.Syncs))
	assert.Equal(t, []string{"scratch/a.yaml"}, namesOf(found.Loose))
	assert.Equal(t, 1, found.OtherFiles)
	assert.Same(t, found.Syncs[1].Declaration, found.Syncs[2].Declaration.Parent)
}

func TestAnEntryPointGivesWayToItsOwnSync(t *testing.T) {
	found := find(t, files{
		"prod/self.yaml": fluxSync("self", "./prod"),
		"prod/apps.yaml": fluxSync("apps", "./apps"),
		"apps/a.yaml":    configMap,
	})
	assert.ElementsMatch(t, []string{"flux-system/self", "flux-system/apps"}, namesOf(found.Syncs))
	assert.Same(t, found.Syncs[0].Cluster, found.Syncs[1].Cluster)
	assert.Equal(t, "prod", found.Syncs[0].Cluster.Name)
}

func TestSyncsThatDeclareEachOtherAreFollowedOnce(t *testing.T) {
	found := find(t, files{
		"root.yaml":     application("ping", "ping"),
		"ping/app.yaml": application("pong", "pong"),
		"pong/app.yaml": application("ping", "ping"),
	})
	assert.Equal(t, []string{"root.yaml", "argocd/ping", "argocd/pong"}, namesOf(found.Syncs))
}

func TestAForkIsThisRepositoryIfItsPathsAreHere(t *testing.T) {
	found := find(t, files{
		"a.yaml":      applicationFrom("git@git.example.com:upstream/Fleet", "fork", "apps"),
		"b.yaml":      applicationFrom("https://git.example.com/others/fleet.git", "namesake", "elsewhere"),
		"c.yaml":      applicationFrom("https://git.example.com/team/shop.git", "other", "apps"),
		"apps/a.yaml": configMap,
	})
	unchecked := namesWhere(found.Syncs, func(s *Sync) bool { return s.Declaration.Unchecked != nil })
	assert.ElementsMatch(t, []string{"argocd/namesake", "argocd/other"}, unchecked)
}

func TestHiddenDirectoriesAreSearchedIfTheyHoldASyncInUse(t *testing.T) {
	found := find(t, files{
		".argocd/a.yaml":             application("by-name", "gone"),
		".deploy/a.yaml":             application("by-path", "apps"),
		".deploy/kustomization.yaml": "resources: [a.yaml]",
		".archive/a.yaml":            application("retired", "apps"),
		".cache/a.yaml":              application("cached", "gone"),
		"apps/a.yaml":                configMap,
	})
	assert.ElementsMatch(t, []string{
		".argocd/a.yaml", "argocd/by-name", ".deploy", "argocd/by-path",
	}, namesOf(found.Syncs))
}

func TestSwitchedOff(t *testing.T) {
	live := files{"root.yaml": application("root", "apps"), "apps/shop/kustomization.yaml": noObjects}
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"left out": {live.with(files{
			"apps/kustomization.yaml": "resources: [shop]", "apps/old/deep/kustomization.yaml": noObjects,
		}), []string{"apps/old/deep"}},
		"commented out, with the syncs below": {live.with(files{
			"apps/kustomization.yaml": "resources:\r\n- shop\r\n# - ../cart.yaml # later\r\n",
			"cart.yaml":               application("cart", "cart"),
		}), []string{"cart.yaml", "argocd/cart"}},
		"commented out of a kustomization that only its own sync builds": {files{
			"setup/kustomization.yaml":      "# resources:\n#   - apps\n",
			"setup/apps/kustomization.yaml": "resources: [setup.yaml]",
			"setup/apps/setup.yaml":         application("setup", "setup"),
		}, []string{"setup/apps", "argocd/setup"}},
		"a package elsewhere that is commented out": {live.with(files{
			"apps/kustomization.yaml":      "resources:\n- shop\n# - ../teams/old",
			"teams/old/kustomization.yaml": noObjects,
		}), []string{"teams/old"}},
		"a declaration beside listed ones": {live.with(files{
			"apps/kustomization.yaml": "resources: [shop.yaml]",
			"apps/shop.yaml":          application("shop", "apps/shop"),
			"apps/cart.yaml":          application("cart", "cart"),
		}), []string{"apps/cart.yaml", "argocd/cart"}},
		"the like of listed ones elsewhere": {live.with(files{
			"apps/kustomization.yaml":         "resources: [shop, ../teams/a/base, ../teams/b/base]",
			"teams/a/base/kustomization.yaml": noObjects, "teams/b/base/kustomization.yaml": noObjects,
			"teams/c/base/kustomization.yaml": noObjects,
		}), []string{"teams/c/base"}},
		"the path of a declaration that is commented out": {live.with(files{
			"apps/kustomization.yaml":       "resources:\n- shop\n#- cart.yaml",
			"apps/cart.yaml":                fluxSync("cart", "./cart/${STAGE}"),
			"cart/test/kustomization.yaml":  noObjects,
			"other/test/kustomization.yaml": noObjects,
		}), []string{"apps/cart.yaml", "flux-system/cart", "cart/test"}},
		"a value of a path's variable that no cluster gives": {files{
			"prod/root.yaml": strings.Replace(fluxSync("root", "./apps"), "spec: {",
				"spec: {postBuild: {substitute: {STAGE: prod}}, ", 1),
			"apps/cart.yaml":               fluxSync("cart", "./cart/${STAGE}"),
			"cart/prod/kustomization.yaml": noObjects, "cart/test/kustomization.yaml": noObjects,
		}, []string{"cart/test"}},
		"not an overlay that is applied from elsewhere": {live.with(files{
			"apps/kustomization.yaml": "resources: [shop, ../base, ../monitoring]",
			"base/kustomization.yaml": noObjects, "monitoring/kustomization.yaml": noObjects,
			"staging/kustomization.yaml": "resources: [../base]",
		}), nil},
		"not the first sync, beside what it applies": {files{
			"apps/kustomization.yaml": "resources:\n- shop.yaml\n# - prod.yaml",
			"apps/shop.yaml":          application("shop", "shop"),
			"apps/prod.yaml":          application("root", "apps"),
			"apps/test.yaml":          application("root", "apps"),
		}, nil},
		"not the first sync, beside what installs its applier": {files{
			"setup/kustomization.yaml": "resources:\n- install.yaml\n# - root.yaml",
			"setup/install.yaml":       configMap,
			"setup/root.yaml":          application("root", "apps"),
		}, nil},
		"not below a kustomization that nothing is known to apply": {files{
			"apps/kustomization.yaml": noObjects, "apps/shop/kustomization.yaml": noObjects,
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			off := namesWhere(find(t, test.files).Syncs, func(s *Sync) bool { return s.Declaration.SwitchedOffBy != "" })
			assert.ElementsMatch(t, test.want, off)
		})
	}
}

// refusing fails the test if a file of some name is read.
type refusing struct {
	workspace.Disk
	t    *testing.T
	name string
}

func (r refusing) ReadFile(path string) ([]byte, error) {
	assert.NotEqual(r.t, r.name, filepath.Base(path), "%s is read", path)
	return r.Disk.ReadFile(path)
}

func TestExcludedAndIgnoredFilesAreNotRead(t *testing.T) {
	enter(t, files{
		".knvet.yaml": "{apiVersion: fn.kpt.dev/v1alpha1, kind: Knvet, spec: {exclude: [apps/dump.yaml, prod]}}",
		".gitignore":  "/build\n",
		"root.yaml":   application("root", "apps"), "apps/a.yaml": configMap,
		"apps/dump.yaml": configMap, "prod/dump.yaml": configMap, "build/dump.yaml": configMap,
		"prod/kustomization.yaml": "resources: [../base]", "base/kustomization.yaml": noObjects,
	})
	found := findIn(t, refusing{t: t, name: "dump.yaml"})
	assert.Equal(t, []string{"root.yaml", "argocd/root"}, namesOf(found.Syncs), "the base is known to be one")
}

// countingLists counts how often a directory is listed.
type countingLists struct {
	workspace.Disk
	dir   string
	count *atomic.Int32
}

func (c countingLists) ReadDir(path string) ([]fs.DirEntry, error) {
	if filepath.Base(path) == c.dir {
		c.count.Add(1)
	}
	return c.Disk.ReadDir(path)
}

func TestMissingPathsShareOneListing(t *testing.T) {
	const count = 100
	content := files{}
	for i := range count {
		content[fmt.Sprintf("apps/service-%03d-web/a.yaml", i)] = configMap
		content["root.yaml"] += "---\n" + application(fmt.Sprint("a", i), fmt.Sprintf("apps/service-%03d-wbe", i))
	}
	enter(t, content)
	lists := countingLists{dir: "apps", count: &atomic.Int32{}}
	found := findIn(t, lists)
	assert.Less(t, int(lists.count.Load()), 5)
	assert.Equal(t, "did you mean service-099-web in place of service-099-wbe?",
		found.Syncs[count].Declaration.Faults[0].Help)
}

func TestASyncIsReadAgainOnlyForAnObjectThatItAskedAbout(t *testing.T) {
	for name, wantReads := range map[string]int{"web": 1, "kustomize-controller": 2} {
		enter(t, files{
			"cluster/syncs.yaml":   fluxSync("apps", "apps"),
			"apps/deployment.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}}\n",
		})
		var reads atomic.Int32
		paths := Paths{Args: []string{"./..."}, Env: render.Env{Files: workspace.Disk{}}}
		paths.Progress = func(sync *Sync, _ int) {
			if sync.Declaration.Object != nil {
				reads.Add(1)
			}
		}
		_, err := paths.Find(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, wantReads, reads.Load(), name)
	}
}
