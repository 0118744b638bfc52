// Package discover finds what is to be checked: the packages that arguments
// name, each with its settings and its applier.
package discover

import (
	"context"

	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Finder finds the syncs of a run, and reads them.
type Finder interface {
	Find(ctx context.Context) (*Repository, error)
}

// Repository is all that a run checks.
type Repository struct {
	// Files is where the syncs were read, and where the paths in their settings lead.
	Files workspace.FS
	Syncs []*Sync
	// Notes tell of what a search passed over.
	Notes []string
}

// Sync is what an applier applies as one unit.
type Sync struct {
	target.Choice
	Settings settings.Settings
	// Package has been parsed as the applier reads.
	Package *source.Package
}

// Paths is the Finder for a command's arguments.
type Paths struct {
	Args []string
	// Stdin reads what the argument - stands for.
	Stdin func() ([]byte, error)
	Env   render.Env
	// Config is the file that replaces each package's own config, if any.
	Config string
	// Flags lays the command's flags over a package's settings.
	Flags func(*settings.Settings) error
	// Progress is told of each sync that has been read, and of how many there are.
	Progress func(sync *Sync, total int)
}

// Find implements Finder.
func (p Paths) Find(ctx context.Context) (*Repository, error) {
	common, err := p.settingsWith(func() (*settings.Config, error) {
		if p.Config == "" {
			return nil, nil
		}
		return settings.ReadConfig(ctx, p.Env.Files, p.Config)
	})
	if err != nil {
		return nil, err
	}
	inputs, notes, err := inputsOf(p.Env.Files, p.Args, p.Stdin, common.Exclude)
	if err != nil {
		return nil, err
	}
	syncs := make([]*Sync, len(inputs))
	return &Repository{Files: p.Env.Files, Syncs: syncs, Notes: notes}, parallel.Each(ctx, len(inputs), func(i int) (err error) {
		s := common
		if p.Config == "" {
			if s, err = p.settingsWith(func() (*settings.Config, error) { return inputs[i].Config(ctx, p.Env.Files) }); err != nil {
				return err
			}
		}
		pkg, err := inputs[i].Open(ctx, p.Env, s)
		if err == nil {
			syncs[i], err = newSync(ctx, pkg, s)
		}
		if err == nil && p.Progress != nil {
			p.Progress(syncs[i], len(syncs))
		}
		return err
	})
}

// settingsWith lays the flags over a config, which may be nil.
func (p Paths) settingsWith(load func() (*settings.Config, error)) (settings.Settings, error) {
	s := settings.Default()
	config, err := load()
	if err == nil && config != nil {
		err = s.Load(*config)
	}
	if err == nil && p.Flags != nil {
		err = p.Flags(&s)
	}
	return s, err
}

// Items is the Finder for the package that a host hands to the function.
type Items struct {
	Package  *source.Package
	Settings settings.Settings
}

// Find implements Finder.
func (i Items) Find(ctx context.Context) (*Repository, error) {
	sync, err := newSync(ctx, i.Package, i.Settings)
	return &Repository{Files: workspace.Disk{}, Syncs: []*Sync{sync}}, err
}

// newSync parses a package as its applier does. Unless the settings name one, that
// takes a first parse to tell, and a second of the few documents that appliers read differently.
func newSync(ctx context.Context, pkg *source.Package, s settings.Settings) (_ *Sync, err error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	choice, set := target.SetApplier(s)
	if !set {
		if pkg, err = pkg.Parse(ctx, applier.ConfigSync.Parse); err != nil {
			return nil, err
		}
		choice = target.InferApplier(pkg.Documents)
	}
	pkg, err = pkg.Parse(ctx, choice.Applier.Parse)
	return &Sync{Choice: choice, Settings: s, Package: pkg}, err
}
