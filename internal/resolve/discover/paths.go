package discover

import (
	"context"
	"slices"

	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/reference"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Paths is the Finder for a command's arguments.
type Paths struct {
	Args []string
	// Stdin reads what the argument - stands for.
	Stdin func() ([]byte, error)
	Env   render.Env
	// Config is the file that replaces .knvet.yaml and each package's own config, if any.
	Config string
	// Flags lays the command's flags over a package's settings.
	Flags func(*settings.Settings) error
	// Progress is told of each sync that has been read, and of how many are known so far. It may be nil.
	Progress func(sync *Sync, total int)

	// boundary lies under Env.Files, once Find has set it up.
	boundary   *workspace.Boundary
	references *reference.Loader
}

// Find implements Finder.
func (p Paths) Find(ctx context.Context) (_ *Repository, err error) {
	if p.boundary, err = p.newBoundary(ctx); err != nil {
		return nil, err
	}
	p.Env = p.Env.WithFiles(p.boundary)
	p.references = reference.NewLoader(p.boundary)
	args, err := parseArguments(p.Env.Files, p.Args, p.Stdin)
	if err != nil {
		return nil, err
	}
	root := rootOf(p.Env.Files, args.first)
	if root.inGit {
		p.Env.Gaps = checkout.FindGaps(p.Env.Files, root.dir)
	}
	named := make([][]*Sync, len(args.inputs))
	if err := parallel.Each(ctx, len(named), func(i int) (err error) {
		named[i], err = p.openNamed(ctx, args.inputs[i], len(named))
		return err
	}); err != nil {
		return nil, err
	}
	repository := &Repository{Files: p.Env.Files, References: p.references, Root: root.show(root.dir)}
	if err := p.searchAll(ctx, args.searched, slices.Concat(named...), repository); err != nil {
		return nil, err
	}
	if len(args.searched) > 0 {
		repository.Notes = append(repository.Notes, p.Env.Gaps.Notes()...)
	}
	dropSharedPatchWarnings(repository.Syncs)
	dropSharedValueWarnings(repository.Syncs)
	return repository, nil
}

// openNamed reads a package that an argument names: once for each cluster of the fleet that lists it, or else once.
func (p Paths) openNamed(ctx context.Context, in *Input, total int) (syncs []*Sync, err error) {
	root := rootOf(p.Env.Files, in.home())
	common, err := p.layersAt(ctx, root, in.home())
	if err != nil {
		return nil, err
	}
	fleet, _, err := common.fleet()
	if err != nil {
		return nil, err
	}
	var listed []layers
	for _, cluster := range fleet {
		for _, entry := range cluster.Syncs {
			if l := common; in.dir != "" && workspace.RealPath(p.Env.Files, entry.Path) == root.named {
				l.cluster, l.entry = cluster, entry
				listed = append(listed, l)
			}
		}
	}
	if listed == nil {
		listed = []layers{common}
	}
	own, err := common.ownConfig(ctx, p.Env.Files, in)
	for i := 0; err == nil && i < len(listed); i++ {
		var sync *Sync
		if sync, err = p.openWith(ctx, in, listed[i], own); err == nil {
			syncs = append(syncs, sync)
			p.report(sync, total)
		}
	}
	return syncs, err
}

func (p Paths) openWith(ctx context.Context, in *Input, l layers, own *settings.Config) (*Sync, error) {
	s, err := l.settings(own)
	if err != nil {
		return nil, err
	}
	if !rootOf(p.Env.Files, in.home()).inGit {
		p.Env = p.Env.WithFiles(p.boundary.Loose())
	}
	in.chooseRenderer(p.Env, &s, nil, l.entry != nil)
	sync, err := in.sync(ctx, p.Env, &capabilities{references: p.references}, s)
	if err == nil && l.cluster != nil {
		sync.Cluster = &Cluster{Name: l.cluster.Name, Fleet: l.cluster}
	}
	return sync, err
}

func (p Paths) report(sync *Sync, total int) {
	if p.Progress != nil {
		p.Progress(sync, total)
	}
}
