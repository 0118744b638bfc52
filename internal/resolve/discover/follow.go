package discover

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

const (
	// maxRepeats is how often a sync's own descendants may apply its directory again, under other names.
	maxRepeats = 1
	// maxRounds is how often a declaration is followed anew because something that it asked for has turned up.
	maxRounds = 3
)

// syncKey is equal for two declarations of one sync, which is then followed once. That also ends a cycle.
type syncKey struct {
	cluster             *cluster
	name, dir, clusters string
}

func (k syncKey) clusterNames() []string { return settings.SplitList(k.clusters) }

// followAll follows declarations, and those that their syncs hold in turn.
func (s *search) followAll(ctx context.Context, declarations []*declaration) error {
	for round := 0; len(declarations) > 0; round++ {
		if err := s.followWaves(ctx, declarations); err != nil || round == maxRounds {
			return err
		}
		declarations = s.takeStale()
	}
	return nil
}

// followWaves reads first the syncs that lack the least, since they may supply what the others lack.
func (s *search) followWaves(ctx context.Context, waiting []*declaration) error {
	for len(waiting) > 0 {
		fewest, total := math.MaxInt, 0
		for _, d := range waiting {
			if d.counted == nil || d.nodes == nil && d.isStale() {
				d.follow()
			}
			fewest = min(fewest, d.unknowns())
			total += len(d.syncs)
			if err := s.checkSyncLimit(total); err != nil {
				return err
			}
		}
		var nodes []*node
		var syncs []follow.Sync
		waiting = slices.DeleteFunc(waiting, func(d *declaration) bool {
			if d.unknowns() > fewest {
				return false
			}
			d.nodes = nil
			for _, sync := range d.syncs {
				if n := s.newNode(d, &sync); n != nil {
					d.nodes, nodes, syncs = append(d.nodes, n), append(nodes, n), append(syncs, sync)
				}
			}
			if fewest > 0 {
				s.unsettled = append(s.unsettled, d)
			}
			return true
		})
		declared, err := s.readAll(ctx, nodes, func(i int) error { return s.readDeclared(ctx, nodes[i], syncs[i]) })
		if err != nil {
			return err
		}
		waiting = append(waiting, declared...)
	}
	return nil
}

// takeStale follows anew the declarations whose answers have changed, and voids their syncs.
func (s *search) takeStale() (stale []*declaration) {
	s.unsettled = slices.DeleteFunc(s.unsettled, func(d *declaration) bool {
		if d.parent.isVoid() {
			return true
		}
		if len(d.nodes) == 0 && len(d.syncs) > 0 || !d.isStale() {
			return false
		}
		// This comes first, since its own syncs may hold what it asks for.
		d.follow()
		stale = append(stale, d)
		return true
	})
	for _, d := range stale {
		for _, n := range d.nodes {
			n.dropped = true
		}
	}
	if len(stale) > 0 {
		for _, c := range s.clusters {
			c.forget()
		}
	}
	return slices.DeleteFunc(stale, func(d *declaration) bool { return d.parent.isVoid() })
}

// newNode completes a sync's declaration. It returns nil for one that is excluded, or has been followed already.
func (s *search) newNode(d *declaration, sync *follow.Sync) *node {
	parent := d.parent
	sync.Object, sync.Parent = d.object, parent.Declaration
	sync.Name = cmp.Or(sync.Name, known.ID{GroupKind: d.object.GroupKind(), Namespace: d.object.Namespace, Name: d.object.Name}.String())
	n := &node{entry: parent.entry, parent: parent, cluster: s.destinationOf(parent, sync.Destination), layers: parent.layers}
	if n.cluster != parent.cluster {
		n.layers.cluster, n.layers.entry, n.layers.entryConfig = n.cluster.Fleet, nil, nil
	}
	if sc := n.entry.scope; sc.isChoice && n.cluster != parent.cluster && n.cluster.Fleet != nil && !slices.Contains(sc.fleet, n.cluster.Fleet) {
		return nil
	}
	if sync.Dir != "" {
		n.dir = workspace.RealPath(s.env.Files, sync.Dir)
	}
	n.layers.entry = cmp.Or(s.listed[listing{n.cluster.Fleet, n.dir}], n.layers.entry)
	n.key = syncKey{n.cluster, sync.Name, n.dir, strings.Join(d.clusters, ",")}
	if earlier := s.followed[n.key]; earlier != nil && !earlier.isVoid() || n.dir != "" && n.entry.scope.excludes(n.dir) {
		return nil
	}
	s.followed[n.key] = n
	if repeats(n, d.object) > maxRepeats {
		sync.Unchecked = &diag.Unchecked{
			Why:  "it applies the directory that declares it, and each time under a new name, which would never end",
			Help: "move the declaration out of that directory, or keep its name from being changed",
		}
	}
	return n
}

// repeats counts the syncs above n that apply its directory, and are declared in the same file.
func repeats(n *node, object *manifest.Object) (count int) {
	for above := n.parent; above.parent != nil; above = above.parent {
		if n.dir != "" && above.dir == n.dir && above.Declaration.Object.Doc.File.Absolute == object.Doc.File.Absolute {
			count++
		}
	}
	return count
}
