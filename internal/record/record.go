// Package record reads from a cluster what the checks of some packages need to
// know, and makes a ClusterSnapshot of it. It sends no request that writes.
package record

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Recording is a ClusterSnapshot, and what its maker should know of it.
type Recording struct {
	YAML    []byte
	Objects int
	Notes   []string
}

// Progress is told how many of the reads that are known so far are done. It is never called concurrently.
type Progress func(done, total int)

// Snapshot records the cluster for the packages. What it may not read is no error, but a part of the record.
func Snapshot(
	ctx context.Context, config *rest.Config, packages []*target.Sync, progress Progress,
) (*Recording, error) {
	r, err := newReader(ctx, config, progress)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cluster at %s: %w", config.Host, err)
	}
	n := &needs{reader: r, followed: map[*target.Cluster]bool{}}
	// The second round follows references in what the first has read.
	for _, round := range []func(*target.Sync){n.ofPackage, n.ofLiveObjects} {
		for _, t := range packages {
			round(t)
		}
		if err := r.read(ctx); err != nil {
			return nil, fmt.Errorf("cannot read the cluster at %s: %w", config.Host, err)
		}
	}
	for id, object := range r.objects {
		// A CRD that leaves still defines the objects that stay.
		if r.uses[id] == forPruning && id.GroupKind != known.CRD {
			keepMetadata(object)
		}
		withhold(object, r.uses[id] == asParam)
	}
	text, err := snapshot.Marshal(r.header, slices.Collect(maps.Values(r.objects)))
	if err != nil {
		return nil, err
	}
	if _, _, err := tree.Parse(text, tree.YAML11); err != nil {
		return nil, fmt.Errorf("vet could not read a snapshot of these %d objects: %w; record one for each package, or for fewer at a time", len(r.objects), err)
	}
	return &Recording{YAML: text, Objects: len(r.objects), Notes: n.notes()}, nil
}

func (n *needs) notes() (notes []string) {
	for _, area := range n.header.Unread {
		notes = append(notes, fmt.Sprintf("could not read %s objects (%s); vet will report them as unchecked", area.GroupKind(), area.Reason))
	}
	if n.unplaced {
		notes = append(notes, "objects that name no namespace are left out; give --namespace, here and to vet")
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}
