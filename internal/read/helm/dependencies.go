package helm

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// dependencies returns the entries of Chart.yaml, or of an older chart's requirements.yaml, and that file's name.
func (c *chart) dependencies() (entries []tree.Node, file string) {
	if entries := c.metadata.Get("dependencies").Items(); len(entries) > 0 {
		return entries, MetadataName
	}
	return c.parse("requirements.yaml").Get("dependencies").Items(), "requirements.yaml"
}

// subchart returns the one that has the name, or nil.
func (c *chart) subchart(name string) *chart {
	if i := slices.IndexFunc(c.subcharts, func(s *chart) bool { return s.name() == name }); i >= 0 {
		return c.subcharts[i]
	}
	return nil
}

// subchartCalled returns the subchart that goes by a name or an alias in values and in template names.
func (c *chart) subchartCalled(name string) *chart {
	entries, _ := c.dependencies()
	for _, entry := range entries {
		if entry.Get("alias").Str() == name {
			return c.subchart(entry.Get("name").Str())
		}
	}
	return c.subchart(name)
}

// addDependencies does what helm dependency build would, as every applier runs that
// first. parents holds the real paths of the charts that depend on this one.
func (j *job) addDependencies(ctx context.Context, c *chart, parents []string) error {
	entries, file := c.dependencies()
	parents = append(slices.Clip(parents), workspace.RealPath(j.env.Files, c.dir))
	present, added := slices.Clone(c.subcharts), map[Remote]bool{}
	var unused []string
	for _, entry := range entries {
		wanted := Remote{Repository: entry.Get("repository").Str(), Name: entry.Get("name").Str(), Version: c.lockedVersion(&entry)}
		if added[wanted] || slices.ContainsFunc(present, func(s *chart) bool { return s.name() == wanted.Name }) {
			continue
		}
		site := manifest.Site{Doc: whole(c.file(file)), At: entry.Start}
		var subchart *chart
		var err error
		switch dir, isLocal := strings.CutPrefix(wanted.Repository, "file://"); {
		case isLocal:
			subchart, err = j.loadDependency(ctx, filepath.Join(c.dir, dir), site, parents)
		case wanted.Repository == "":
			err = failAt(site, "the dependency "+wanted.Name+" is not under charts/, and names no repository", "add it there, or give its repository")
		case !j.env.Allow.Remote && c == j.chart && j.disables(&entry):
			unused = append(unused, wanted.Name)
			continue
		default:
			subchart, err = j.loadRemote(ctx, wanted, site)
		}
		if err != nil {
			return err
		}
		c.subcharts, added[wanted] = append(c.subcharts, subchart), true
	}
	for _, name := range unused {
		if c.subchart(name) == nil {
			c.subcharts = append(c.subcharts, emptyChart(name))
		}
	}
	return nil
}

func (j *job) loadDependency(ctx context.Context, dir string, named manifest.Site, parents []string) (*chart, error) {
	if slices.Contains(parents, workspace.RealPath(j.env.Files, dir)) {
		return nil, failAt(named, "the chart depends on itself", "delete this dependency")
	}
	c, err := j.loadLocal(dir, named)
	if err != nil || c.dir == "" {
		return c, err
	}
	return c, j.addDependencies(ctx, c, parents)
}

// disables reports whether the values surely switch off a dependency, by its condition or else by all its tags.
// The condition's first name decides, since the dependency's own values could set any that these leave out.
func (j *job) disables(dependency *tree.Node) bool {
	if first, _, _ := strings.Cut(dependency.Get("condition").Str(), ","); first != "" {
		return j.isFalse(strings.Split(strings.TrimSpace(first), "."))
	}
	tags := dependency.Get("tags").Items()
	return len(tags) > 0 && !slices.ContainsFunc(tags, func(tag tree.Node) bool { return !j.isFalse([]string{"tags", tag.Text}) })
}

func (j *job) isFalse(keys []string) bool {
	for _, l := range j.allLayers() {
		if node, _ := l.find(keys); node != nil {
			return node.Kind() == tree.Bool && !node.Bool()
		}
	}
	return false
}

// emptyChart stands for a dependency that is switched off. Helm wants it to be there all the same.
func emptyChart(name string) *chart {
	c := &chart{files: map[string][]byte{MetadataName: fmt.Appendf(nil, "apiVersion: v2\nname: %q\nversion: 0.0.0\n", name)}}
	c.metadata = c.parse(MetadataName)
	return c
}

// lockedVersion returns the version that the lock file gives a dependency with a range.
func (c *chart) lockedVersion(dependency *tree.Node) string {
	version := scalar(dependency.Get("version"))
	if isExact(version) {
		return version
	}
	for _, lock := range []string{"Chart.lock", "requirements.lock"} {
		for _, locked := range c.parse(lock).Get("dependencies").Items() {
			if locked.Get("name").Str() == dependency.Get("name").Str() {
				return scalar(locked.Get("version"))
			}
		}
	}
	return version
}

// scalar returns a value as it is written, and "" for null or none.
func scalar(node *tree.Node) string {
	if !node.IsSet() {
		return ""
	}
	return node.Text
}
