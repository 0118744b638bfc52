// Package change reads a repository as it is and as it was at a base revision,
// finds the syncs that the change can affect, and pairs those of the two sides.
package change

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Extent says how much of the two sides is built.
type Extent uint8

const (
	// WholeHead builds all of the head, and of the base what the change can affect.
	WholeHead Extent = iota
	// Affected builds on both sides only that.
	Affected
	// Everything takes every sync to be affected.
	Everything
)

// Change is the two sides of a change, resolved.
type Change struct {
	// Repository is the head, less what the extent leaves out.
	Repository *discover.Repository
	Head, Base []*target.Target
	// Unaffected counts the syncs of the head that were left out.
	Unaffected int
	// Notes say what could not be compared.
	Notes []string

	// compared holds the targets of the head that have a base. pairs maps them to the same syncs there.
	compared []*target.Target
	pairs    map[*target.Declaration]*target.Target
}

// Read reads both sides. What is wrong with the base is a note, and no error.
func Read(ctx context.Context, paths discover.Paths, base *revision.Revision, extent Extent) (*Change, error) {
	earlier, err := pathsInBase(paths, base)
	if err != nil {
		return nil, err
	}
	s := newSelection(paths, base, extent == Everything)
	head, past := s.side(paths, extent != Affected), s.side(earlier, false)
	if len(earlier.Args) == 0 {
		past.repository = &discover.Repository{}
	}
	if err := s.settle(ctx, head, past); err != nil {
		return nil, err
	}
	c := &Change{Repository: head.repository}
	if extent == Affected {
		head.repository.Loose = s.ofAffected(head.repository.Loose)
	}
	if c.Head, err = cluster.Resolve(ctx, head.repository); err != nil {
		return nil, err
	}
	if past.err == nil {
		past.repository.Loose = s.ofAffected(past.repository.Loose)
		c.Base, past.err = cluster.Resolve(ctx, past.repository)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case past.err != nil && extent == Affected:
		return Read(ctx, paths, base, WholeHead)
	case past.err != nil:
		c.DropBase(past.err)
		return c, nil
	}
	isUnaffected := func(t *target.Target) bool { return !s.affects(t.Cluster.Name) }
	c.Base, c.compared = slices.DeleteFunc(c.Base, isUnaffected), slices.DeleteFunc(slices.Clone(c.Head), isUnaffected)
	if extent == Affected {
		c.keepAffected(s)
	}
	for _, name := range base.Submodules {
		c.Notes = append(c.Notes, "the submodule "+name+" has moved to another commit; its files are not compared with the base's")
	}
	c.pairs = pair(c.compared, c.Base)
	return c, nil
}

// DropBase leaves the head to be checked by itself, and notes why.
func (c *Change) DropBase(why error) {
	c.Base, c.compared, c.pairs = nil, nil, nil
	c.Notes = append(c.Notes, fmt.Sprintf("nothing is compared with the base, which cannot be checked: %v", why))
}

func (c *Change) keepAffected(s *selection) {
	r, all := c.Repository, len(c.Repository.Syncs)
	// Only now, since their CRDs define kinds for the others.
	r.Syncs = s.ofAffected(r.Syncs)
	c.Head, c.Unaffected = slices.Clone(c.compared), all-len(r.Syncs)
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
func (c *Change) Earlier(sync *target.Declaration) *target.Target { return c.pairs[sync] }
