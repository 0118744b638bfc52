// Package cluster works out what each cluster would receive from its syncs.
package cluster

import (
	"context"

	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Resolve returns a target for each sync of the repository.
func Resolve(ctx context.Context, repository *discover.Repository) ([]*target.Target, error) {
	shared := &references{files: repository.Files}
	targets := make([]*target.Target, len(repository.Syncs))
	return targets, parallel.Each(ctx, len(targets), func(i int) (err error) {
		sync := repository.Syncs[i]
		in := target.Input{Package: sync.Package, Settings: sync.Settings, Choice: sync.Choice}
		if in.Library, err = shared.library(ctx, sync.Settings.CRDs); err != nil {
			return err
		}
		if in.Live, err = shared.snapshot(ctx, sync.Settings.Live); err != nil {
			return err
		}
		in.Declaration = &target.Declaration{Name: sync.Package.Path()}
		if targets[i], err = target.Resolve(in); err == nil {
			target.NewCluster(sync.Package.Path(), targets[i:i+1])
		}
		return err
	})
}
