// Package cluster works out what each cluster would receive from its syncs.
package cluster

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/reference"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Resolve returns a target for each sync and loose file of the repository, and
// for each version that it is tried on. Targets of one sync share their Declaration.
func Resolve(ctx context.Context, repository *discover.Repository) ([]*target.Sync, error) {
	syncs := slices.Concat(repository.Syncs, repository.Loose)
	r := &resolver{references: repository.References, definitions: newDefinitions(repository.Syncs)}
	// The function has no root, and so no .knvet-crds.
	if repository.Root != "" {
		pins, err := catalog.ReadPins(repository.Files, filepath.Join(repository.Root, catalog.PinsName))
		if err != nil {
			return nil, err
		}
		r.pins = pins
	}
	var all []*target.Sync
	for round := 0; len(syncs) > 0; round++ {
		targets, err := r.resolveAll(ctx, syncs, round)
		if err != nil {
			return nil, err
		}
		goesOn := map[*discover.Cluster]bool{}
		for i, sync := range syncs {
			// A sync with fewer versions than another of its cluster is resolved again only for that one to see.
			if round <= len(sync.Settings.OtherVersions) {
				all = append(all, targets[i])
			}
			goesOn[sync.Cluster] = goesOn[sync.Cluster] || round < len(sync.Settings.OtherVersions)
		}
		syncs = slices.DeleteFunc(syncs, func(sync *discover.Sync) bool { return !goesOn[sync.Cluster] })
	}
	return all, nil
}

type resolver struct {
	references *reference.Loader
	pins       catalog.Pins
	*definitions
}

// resolveAll resolves each sync for the version that has the given place in its list.
func (r *resolver) resolveAll(ctx context.Context, syncs []*discover.Sync, round int) ([]*target.Sync, error) {
	targets := make([]*target.Sync, len(syncs))
	if err := parallel.Each(ctx, len(syncs), func(i int) (err error) {
		targets[i], err = r.resolve(ctx, syncs[i], round)
		return err
	}); err != nil {
		return nil, err
	}
	markSelectedElsewhere(targets)
	members := map[*discover.Cluster][]*target.Sync{}
	for i, sync := range syncs {
		members[sync.Cluster] = append(members[sync.Cluster], targets[i])
	}
	for cluster, targets := range members {
		target.NewCluster(cluster.Name, targets)
	}
	target.FindUnapplied(targets)
	return targets, nil
}

func (r *resolver) resolve(ctx context.Context, sync *discover.Sync, round int) (_ *target.Sync, err error) {
	in := target.Input{
		Package: sync.Package, Settings: sync.Settings, Choice: sync.Choice, Declaration: sync.Declaration, Index: sync.Index,
		ClusterCRDs: r.ofCluster(sync.Cluster), Pins: r.pins, RepositoryCRDs: r.ofRepository(sync),
	}
	if others := sync.Settings.OtherVersions; round > 0 && len(others) > 0 {
		in.Settings.KubernetesVersion = &others[min(round, len(others))-1]
		if len(sync.OtherPackages) > 0 {
			in.Package = sync.OtherPackages[min(round, len(others))-1]
		}
	}
	if in.Library, err = r.references.Library(ctx, sync.Settings.CRDs); err != nil {
		return nil, err
	}
	if in.Live, err = r.references.Snapshot(ctx, sync.Settings.Live); err != nil {
		return nil, err
	}
	return target.Resolve(in)
}
