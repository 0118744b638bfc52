package helm

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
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

// addDependencies does what helm dependency build would, as every applier runs that first.
func (j *job) addDependencies(ctx context.Context, c *chart, parents []string) error {
	entries, file := c.dependencies()
	present, added := slices.Clone(c.subcharts), map[Remote]bool{}
	for _, entry := range entries {
		wanted := Remote{Repository: entry.Get("repository").Str(), Name: entry.Get("name").Str(), Version: c.lockedVersion(&entry)}
		if added[wanted] || slices.ContainsFunc(present, func(s *chart) bool { return s.name() == wanted.Name }) {
			continue
		}
		added[wanted] = true
		site := manifest.Site{Doc: whole(c.file(file)), At: entry.Start}
		var subchart *chart
		var err error
		switch dir, isLocal := strings.CutPrefix(wanted.Repository, "file://"); {
		case isLocal:
			subchart, err = j.loadLocal(ctx, filepath.Join(c.dir, dir), site, parents)
		case wanted.Repository == "":
			err = failAt(site, "the dependency "+wanted.Name+" is not under charts/, and names no repository", "add it there, or give its repository")
		default:
			subchart, err = j.loadRemote(ctx, wanted, site)
		}
		if err != nil {
			return err
		}
		c.subcharts = append(c.subcharts, subchart)
	}
	return nil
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
