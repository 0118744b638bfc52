// Package discover finds what is to be checked: the packages that arguments
// name and the syncs that they declare, each with its settings, its applier
// and its cluster.
package discover

import (
	"context"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/reference"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Finder finds the syncs of a run, and reads them.
type Finder interface {
	Find(ctx context.Context) (*Repository, error)
}

// Repository is all that a run checks.
type Repository struct {
	// Files is where the syncs were read, and where the paths in their settings lead.
	Files workspace.FS
	// References has loaded what the settings name, as far as reading the syncs needed it.
	References *reference.Loader
	// Root is that of the first argument, from the working directory. The function has none.
	Root  string
	Syncs []*Sync
	// Loose has one for each loose file.
	Loose []*Sync
	// OtherFiles counts the YAML files that nothing reads, and that hold no Kubernetes object.
	OtherFiles int
	// Notes describe what a search passed over.
	Notes []string
}

// Sync is what an applier applies as one unit.
type Sync struct {
	target.Choice
	Declaration *follow.Declaration
	Cluster     *Cluster
	Settings    settings.Settings
	// Package has been parsed as the applier reads.
	Package *source.Package
	// OtherPackages, if any, are the same for each of Settings.OtherVersions.
	OtherPackages []*source.Package
	// Index holds the files of its repository. It is nil unless a search found the sync.
	Index *scan.Index

	// followsNeighbours is set if only the other syncs of its repository suggest its applier.
	followsNeighbours bool
}

// Cluster is shared by the syncs that go to one.
type Cluster struct {
	Name string
	// Fleet is its entry in that setting, or nil.
	Fleet *settings.FleetCluster
}

// Items is the Finder for the package that a host hands to the function.
type Items struct {
	Package  *source.Package
	Settings settings.Settings
}

// Find implements Finder.
func (i Items) Find(ctx context.Context) (*Repository, error) {
	sync, err := newSync(ctx, i.Package, i.Settings)
	files := workspace.Disk{}
	return &Repository{Files: files, References: reference.NewLoader(files), Syncs: []*Sync{sync}}, err
}

// newSync parses a package as its applier does. Unless the settings name one, that
// takes a first parse to tell, and a second of the few documents that appliers read differently.
func newSync(ctx context.Context, pkg *source.Package, s settings.Settings) (_ *Sync, err error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	choice, set := target.SetApplier(s)
	if !set {
		if pkg, err = pkg.Parse(ctx, target.InferApplier(nil).Applier.Parse); err != nil {
			return nil, err
		}
		choice = target.InferApplier(pkg.Documents)
	}
	sync := &Sync{
		Choice:      choice,
		Settings:    s,
		Declaration: &follow.Declaration{Name: pkg.Path()},
		Cluster:     &Cluster{Name: pkg.Path()},
	}
	sync.Package, err = pkg.Parse(ctx, choice.Applier.Parse)
	return sync, err
}

func (s *Sync) objects() []*manifest.Object { return manifest.Objects(s.Package.Documents) }

// isUnbuilt reports whether the sync's objects are unknown.
func (s *Sync) isUnbuilt() bool { return s.Package.Unbuilt || s.Package.RenderFailure != nil }
