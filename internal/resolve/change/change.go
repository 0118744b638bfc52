// Package change pairs the syncs of a repository with those of a base revision, and gives each its past.
package change

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Side is one revision, resolved.
type Side struct {
	Repository *discover.Repository
	Targets    []*target.Sync
}

// Base is the earlier side, once it has been checked.
type Base struct {
	Side
	Revision *revision.Revision
	// Refused holds the objects that an error kept from their cluster.
	Refused map[*target.Object]bool
	// Err is set if it cannot be checked. It then has no targets.
	Err error
}

// Change is the head as an update of its base.
type Change struct {
	// Head has the head's targets, each with its past, and then what is left of each removed sync.
	Head []*target.Sync
	// Notes name what could not be compared, and the changes to what is reported. They are sorted.
	Notes    []string
	Coverage diag.Coverage

	files   changedFiles
	linker  *linker
	pairs   map[*follow.Declaration]*target.Sync
	partial bool
	// headClusters has, for the name of a cluster on either side, that cluster in the head.
	headClusters map[string]*target.Cluster
}

// Compare changes neither side. paths are those that found the head.
func Compare(paths discover.Paths, head Side, base Base) (*Change, error) {
	c := &Change{Head: head.Targets, files: newChangedFiles(paths.Env.Files, base.Revision)}
	c.noteSettings(paths.Config)
	if base.Err != nil {
		c.note(fmt.Sprintf("nothing is compared with the base, which cannot be checked: %v", base.Err))
		c.Coverage = diag.NotCompared
		return c, nil
	}
	for _, name := range base.Revision.Submodules {
		c.noteGap("the submodule " + name + " has moved to another commit; its files are not compared with the base's")
	}
	c.pairs = pair(head.Targets, base.Targets)
	c.linker = newLinker(c, head, base)
	if err := c.linker.link(); err != nil {
		return nil, err
	}
	c.noteAnnotations()
	c.noteLooseFiles(head, base.Side)
	slices.Sort(c.Notes)
	c.Notes = slices.Compact(c.Notes)
	c.Coverage = diag.FullyCompared
	if c.partial {
		c.Coverage = diag.PartlyCompared
	}
	return c, nil
}

func (c *Change) note(text string) { c.Notes = append(c.Notes, text) }

// noteGap records something that is not compared.
func (c *Change) noteGap(text string) {
	c.note(text)
	c.partial = true
}

func (c *Change) noteLooseFiles(head, base Side) {
	var names []string
	for _, sync := range slices.Concat(head.Repository.Loose, base.Repository.Loose) {
		if c.files.has(sync.Declaration.Name) {
			names = append(names, sync.Declaration.Name)
		}
	}
	slices.Sort(names)
	for _, words := range listed("touches", slices.Compact(names)) {
		c.noteGap("loose files are not compared, since nothing is known to apply them; the change " + words)
	}
}

// Earlier returns the same sync in the base, on its first version, or nil.
func (c *Change) Earlier(sync *follow.Declaration) *target.Sync { return c.pairs[sync] }

// ClusterNow returns the name that a cluster of the base has in the head.
func (c *Change) ClusterNow(name string) string {
	if now := c.headClusters[name]; now != nil {
		return now.Name
	}
	return name
}

// IsStale reports whether a sync of the base read files of a submodule that has moved.
// Those are shown as they are now, so its findings are not the base's.
func (c *Change) IsStale(earlier *target.Sync) bool {
	return len(c.files.submodules) > 0 && slices.ContainsFunc(earlier.Package.Inputs, c.files.submodules.Has)
}

// PathsInBase returns the paths that find the base. It leaves out the arguments that the change adds.
func PathsInBase(paths discover.Paths, base *revision.Revision) (discover.Paths, error) {
	args := paths.Args
	if len(args) == 0 {
		args = []string{"."}
	}
	now := paths.Env.Files
	paths.Args, paths.Env.Files, paths.Progress = nil, workspace.NewCache(base), nil
	for _, arg := range args {
		path := filepath.Clean(strings.TrimSuffix(arg, "..."))
		if !workspace.Within(workspace.RealPath(now, path), base.Top) {
			return paths, fmt.Errorf("--base: %s is not in the Git checkout %s; check it in a run of its own", arg, base.Top)
		}
		if _, err := base.Stat(path); err == nil {
			paths.Args = append(paths.Args, arg)
		}
	}
	return paths, nil
}
