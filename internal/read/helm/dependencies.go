package helm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/workspace"
)

// dependency is an entry of Chart.yaml or of its lock.
type dependency struct {
	name, alias, version, repository string
	// file and at are where it is written.
	file string
	at   diag.Position
}

// listed returns the dependencies in the first of the files that has any.
func (c *chart) listed(files ...string) (all []dependency) {
	for _, file := range files {
		root := c.metadata
		if file != MetadataName {
			root = c.parse(file)
		}
		for _, entry := range root.Get("dependencies").Items() {
			all = append(all, dependency{
				name: entry.Get("name").Str(), alias: entry.Get("alias").Str(), version: scalar(entry.Get("version")),
				repository: entry.Get("repository").Str(), file: file, at: entry.Start,
			})
		}
		if len(all) > 0 {
			break
		}
	}
	return all
}

func (c *chart) dependencies() []dependency { return c.listed("requirements.yaml", MetadataName) }

func (c *chart) locked() []dependency { return c.listed("Chart.lock", "requirements.lock") }

// subchart returns the one that has the name, or nil.
func (c *chart) subchart(name string) *chart {
	if i := slices.IndexFunc(c.subcharts, func(s *chart) bool { return s.name() == name }); i >= 0 {
		return c.subcharts[i]
	}
	return nil
}

// subchartCalled returns the subchart that goes by a name or an alias in values and in template names.
func (c *chart) subchartCalled(name string) *chart {
	for _, d := range c.dependencies() {
		if d.alias == name {
			return c.subchart(d.name)
		}
	}
	return c.subchart(name)
}

// wrapped returns the keys under which a chart of the repository gives values to packaged ones.
func (c *chart) wrapped() (keys []string) {
	for _, d := range c.dependencies() {
		if subchart := c.subchart(d.name); c.dir != "" && subchart != nil && subchart.dir == "" {
			keys = append(keys, cmp.Or(d.alias, d.name))
		}
	}
	return keys
}

// addDependencies does what helm dependency build would if charts/ lacks one, as Argo CD and
// Flux do. Like them it follows the lock, and adds nothing to a dependency's own charts/.
func (j *job) addDependencies() error {
	wanted, present := j.chart.dependencies(), *j.chart
	isPresent := func(d dependency) bool { return present.subchart(d.name) != nil }
	if !slices.ContainsFunc(wanted, func(d dependency) bool { return !isPresent(d) }) {
		return nil
	}
	if locked := j.chart.locked(); len(locked) > 0 {
		if err := j.checkLock(wanted, locked); err != nil {
			return err
		}
		wanted = locked
	}
	j.missing = map[string]*diag.Unchecked{}
	added := map[dependency]bool{}
	for _, d := range wanted {
		same := dependency{name: d.name, version: d.version, repository: d.repository}
		if isPresent(d) || added[same] {
			continue
		}
		added[same] = true
		subchart, err := j.loadDependency(d)
		if stop, stopped := errors.AsType[*stop](err); stopped && stop.unchecked != nil {
			j.missing[d.name] = stop.unchecked
			continue
		} else if err != nil {
			return err
		}
		j.chart.subcharts = append(slices.Clip(j.chart.subcharts), subchart)
	}
	return nil
}

func (j *job) placeOf(d dependency) fixedPlace {
	return fixedPlace(manifest.Site{Doc: j.chart.document(d.file), At: d.at})
}

func (j *job) loadDependency(d dependency) (*chart, error) {
	named := j.placeOf(d)
	dir, isLocal := strings.CutPrefix(d.repository, "file://")
	switch {
	case d.repository == "":
		return nil, failAt(named.site(), "the dependency "+d.name+" is not under charts/, and names no repository",
			"add it there, or give its repository")
	case isAlias(d.repository):
		return nil, unchecked("its dependency "+d.name+" names a repository by an alias, which only your helm knows",
			"give the repository's URL, or put the dependency under charts/")
	case !isLocal:
		return j.loadRemote(remote.Ref{URL: d.repository, Name: d.name, Version: d.version}, named)
	}
	dir = filepath.Join(j.chart.dir, dir)
	if workspace.RealPath(j.env.Files, dir) == workspace.RealPath(j.env.Files, j.chart.dir) {
		return nil, failAt(named.site(), "the chart depends on itself", "delete this dependency")
	}
	subchart, err := j.loadShared(dir, named)
	if err != nil {
		return nil, err
	}
	// A chart without a version has a fault of its own.
	if has := scalar(subchart.metadata.Get("version")); has != "" && !chartutil.IsCompatibleRange(d.version, has) {
		return nil, failAt(named.site(),
			fmt.Sprintf("the dependency %s has version %s, which %q does not allow", d.name, has, d.version),
			"correct the version in "+MetadataName+", and run helm dependency update")
	}
	return subchart, nil
}

func isAlias(repository string) bool {
	return strings.HasPrefix(repository, "@") || strings.HasPrefix(repository, "alias:")
}

// checkLock fails as helm dependency build does, by a digest of both lists. Flux does not compare them.
func (j *job) checkLock(wanted, locked []dependency) error {
	for _, d := range wanted {
		isLocked := slices.ContainsFunc(locked, func(other dependency) bool { return other.name == d.name })
		if !isLocked && j.chart.subchart(d.name) == nil && j.Installer != sdk.Flux {
			return failAt(j.placeOf(d).site(), locked[0].file+" lacks the dependency "+d.name, updateLock)
		}
	}
	// Helm 2 had another digest, and Helm puts an alias's URL in its place first.
	isComparable := locked[0].file == "Chart.lock" && wanted[0].file == MetadataName &&
		!slices.ContainsFunc(wanted, func(d dependency) bool { return isAlias(d.repository) })
	if j.Installer == sdk.Flux || !isComparable || j.chart.lockMatches() {
		return nil
	}
	stale := wanted[0]
	for _, d := range wanted {
		if !slices.ContainsFunc(locked, d.isMetBy) {
			stale = d
			break
		}
	}
	return failAt(j.placeOf(stale).site(),
		"Chart.lock was made for other dependencies than these, so helm dependency build refuses it", updateLock)
}

const updateLock = "run helm dependency update, and commit the lock"

func (d dependency) isMetBy(locked dependency) bool {
	return d.name == locked.name && d.repository == locked.repository &&
		chartutil.IsCompatibleRange(d.version, locked.version)
}

// lockMatches is true also of files that do not decode, which Helm's loader reports.
func (c *chart) lockMatches() bool {
	var metadata helmchart.Metadata
	var lock helmchart.Lock
	err := errors.Join(yaml.Unmarshal(c.file(MetadataName).Data, &metadata),
		yaml.Unmarshal(c.file("Chart.lock").Data, &lock))
	if err != nil || metadata.Validate() != nil {
		return true
	}
	both, err := json.Marshal([2][]*helmchart.Dependency{metadata.Dependencies, lock.Dependencies})
	return err != nil || lock.Digest == fmt.Sprintf("sha256:%x", sha256.Sum256(both))
}
