//go:build conformance

package flux

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/fakeserver"
)

// The files of testdata/release.txtar that the cases edit.
const (
	releaseFile  = "apps/release.yaml"
	valuesFile   = "apps/values.yaml"
	chartFile    = "charts/web/Chart.yaml"
	templateFile = "charts/web/templates/web.yaml"
	hookFile     = "charts/web/templates/hook.yaml"
)

// soundRelease returns a repository whose release takes its chart from one kind of source.
func soundRelease(t *testing.T, source string) *repository {
	archive, err := txtar.ParseFile("testdata/release.txtar")
	require.NoError(t, err)
	r := &repository{name: source, files: map[string]string{}}
	for _, file := range archive.Files {
		switch {
		case file.Name == "sources/"+source:
			r.files[releaseFile] += string(file.Data)
		case strings.HasPrefix(file.Name, "apps/"), strings.HasPrefix(file.Name, "charts/") && source == "git":
			r.files[file.Name] = string(file.Data)
		}
	}
	return r
}

// publishChart puts the sound chart in the Helm repository and in the registry.
func (c *installation) publishChart(t *testing.T) {
	files := map[string]string{}
	for name, text := range soundRelease(t, "git").files {
		if inArchive, isOfChart := strings.CutPrefix(name, "charts/"); isOfChart {
			files[inArchive] = text
		}
	}
	archive := fakeserver.Tarball(t, files)
	c.charts.AddChart("web", "1.0.0", archive)
	c.charts.Push("web", "1.0.0", fakeserver.ChartLayer, archive)
}

// upgrade installs one release, and returns the outcome of a change to another.
// The claims that go must be those foretold.
func (c *installation) upgrade(t *testing.T, from, to *repository, namespace string) outcome {
	require.Empty(t, c.push(t, from, namespace, "--enable-remote").failure, from.name)
	gone := c.watchDeletions(t, "persistentvolumeclaims", namespace)
	o := c.push(t, to, namespace, "--enable-remote", "--base=main")
	if o.failure == "" {
		assert.Equal(t, gone(), o.deleted("PersistentVolumeClaim"), "%s\n%s", to.name, o)
	}
	return o
}

// edit replaces the first copy of a text in a file. With no old text, it adds to the end.
type edit struct{ file, old, new string }

// releaseCase is the sound release of the repository's own chart, with some edits.
type releaseCase struct {
	name, expected string
	edits          []edit
}

func (c releaseCase) repository(t *testing.T) *repository {
	r := soundRelease(t, "git")
	r.name, r.expected = c.name, c.expected
	for _, e := range c.edits {
		require.Contains(t, r.files[e.file], e.old, c.name)
		if e.old == "" {
			r.files[e.file] += e.new
		} else {
			r.files[e.file] = strings.Replace(r.files[e.file], e.old, e.new, 1)
		}
	}
	return r
}

func TestVerdictsOnInstallsAgree(t *testing.T) {
	c := startFlux(t)
	var verdicts tally
	runEach(t, len(installs), func(t *testing.T, i int) {
		r := installs[i].repository(t)
		verdicts.compare(t, r, c.push(t, r, namespaceOf(i)))
	})
	verdicts.log(t)
}

func TestVerdictsOnUpgradesAndUninstallsAgree(t *testing.T) {
	c := startFlux(t)
	var verdicts tally
	runEach(t, len(upgrades), func(t *testing.T, i int) {
		r := upgrades[i].repository(t)
		verdicts.compare(t, r, c.upgrade(t, soundRelease(t, "git"), r, namespaceOf(i)))
	})
	verdicts.log(t)
}
