// Package change reads a repository as it is and as it was at a base revision,
// and pairs the syncs of the two sides.
package change

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Change is the two sides of a change, resolved.
type Change struct {
	// Repository is the head.
	Repository *discover.Repository
	Head, Base []*target.Sync
	// Notes say what could not be compared.
	Notes []string

	// compared holds the targets of the head that have a base. pairs maps them to the same syncs there.
	compared []*target.Sync
	pairs    map[*target.Declaration]*target.Sync
}

// Read reads both sides. What is wrong with the base is a note, and no error.
func Read(ctx context.Context, paths discover.Paths, base *revision.Revision) (*Change, error) {
	earlier, err := pathsInBase(paths, base)
	if err != nil {
		return nil, err
	}
	c := &Change{}
	if c.Repository, c.Head, err = resolve(ctx, paths); err != nil {
		return nil, err
	}
	if len(earlier.Args) > 0 {
		_, c.Base, err = resolve(ctx, earlier)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		c.DropBase(err)
		return c, nil
	}
	for _, name := range base.Submodules {
		c.Notes = append(c.Notes,
			"the submodule "+name+" has moved to another commit; its files are not compared with the base's")
	}
	c.compared = c.Head
	c.pairs = pair(c.Head, c.Base)
	return c, nil
}

func resolve(ctx context.Context, paths discover.Paths) (*discover.Repository, []*target.Sync, error) {
	repository, err := paths.Find(ctx)
	if err != nil {
		return nil, nil, err
	}
	targets, err := cluster.Resolve(ctx, repository)
	return repository, targets, err
}

// DropBase leaves the head to be checked by itself, and notes why.
func (c *Change) DropBase(why error) {
	c.Base, c.compared, c.pairs = nil, nil, nil
	c.Notes = append(c.Notes, fmt.Sprintf("nothing is compared with the base, which cannot be checked: %v", why))
}

// pathsInBase leaves out the arguments that the change adds.
func pathsInBase(paths discover.Paths, base *revision.Revision) (discover.Paths, error) {
	args := paths.Args
	if len(args) == 0 {
		args = []string{"."}
	}
	now := paths.Env.Files
	paths.Args, paths.Env.Files, paths.Progress = nil, base, nil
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

// Earlier returns the same sync in the base, on its first version, or nil.
func (c *Change) Earlier(sync *target.Declaration) *target.Sync { return c.pairs[sync] }
