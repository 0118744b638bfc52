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
)

const (
	// maxRepeats is how often a sync's own descendants may apply its directory again, under other names.
	maxRepeats = 1
	// maxRetries is how often a declaration is followed again because an object that it lacked has been found.
	maxRetries = 3
)

// follow reads the syncs of the declarations, and those that these declare in turn.
//
// A declaration may need an object that another sync applies, such as its source or its variables.
// If that is found only later, the declaration's syncs are discarded and it is followed again.
func (s *search) follow(ctx context.Context, declarations []*declaration) error {
	for retries := 0; len(declarations) > 0; retries++ {
		if err := s.followOnce(ctx, declarations); err != nil || retries == maxRetries {
			return err
		}
		declarations = s.takeOutdated()
	}
	return nil
}

// followOnce reads first the syncs that lack the least, since they may supply what the others lack.
func (s *search) followOnce(ctx context.Context, waiting []*declaration) error {
	for len(waiting) > 0 {
		fewest, err := s.evaluateAll(waiting)
		if err != nil {
			return err
		}
		ready, rest := partition(waiting, func(d *declaration) bool { return d.openQuestions() == fewest })
		declared, err := s.readSyncsOf(ctx, ready)
		if err != nil {
			return err
		}
		provisional, _ := partition(ready, (*declaration).isProvisional)
		s.provisional = append(s.provisional, provisional...)
		waiting = slices.Concat(rest, declared)
	}
	return nil
}

// evaluateAll brings the declarations up to date, and returns the fewest open questions that any has.
func (s *search) evaluateAll(declarations []*declaration) (fewest int, err error) {
	fewest = math.MaxInt
	syncs := 0
	for _, d := range declarations {
		if !d.isEvaluated() || (d.nodes == nil && d.isOutdated()) {
			d.evaluate()
		}
		fewest = min(fewest, d.openQuestions())
		syncs += len(d.syncs)
		if err := s.checkSyncLimit(syncs); err != nil {
			return 0, err
		}
	}
	return fewest, nil
}

// readSyncsOf reads the syncs of the declarations, and returns what those declare.
func (s *search) readSyncsOf(ctx context.Context, declarations []*declaration) ([]*declaration, error) {
	var nodes []*node
	var syncs []follow.Sync
	for _, d := range declarations {
		d.nodes = nil
		for _, sync := range d.syncs {
			if n := s.newNode(d, &sync); n != nil {
				d.nodes = append(d.nodes, n)
				nodes = append(nodes, n)
				syncs = append(syncs, sync)
			}
		}
	}
	return s.readNodes(ctx, nodes, func(i int) error { return s.readDeclared(ctx, nodes[i], syncs[i]) })
}

// takeOutdated returns the provisional declarations that would now get other answers, and discards their syncs.
func (s *search) takeOutdated() []*declaration {
	isDiscarded := func(d *declaration) bool { return d.parent.isDiscarded() }
	var outdated []*declaration
	outdated, s.provisional = partition(slices.DeleteFunc(s.provisional, isDiscarded), func(d *declaration) bool {
		isRepeat := len(d.nodes) == 0 && len(d.syncs) > 0
		return !isRepeat && d.isOutdated()
	})
	var nodes []*node
	for _, d := range outdated {
		// This comes before its syncs are discarded, since they may hold what it asks for.
		d.evaluate()
		nodes = append(nodes, d.nodes...)
	}
	s.tree.discard(nodes)
	return slices.DeleteFunc(outdated, isDiscarded)
}

// newNode completes a sync's declaration. It returns nil for one that is left out, or has been followed already.
func (s *search) newNode(d *declaration, sync *follow.Sync) *node {
	parent, sc := d.parent, d.parent.entry.scope
	id := known.ID{GroupKind: d.object.GroupKind(), Namespace: d.object.Namespace, Name: d.object.Name}
	sync.Name = cmp.Or(sync.Name, id.String())
	sync.Object = d.object
	sync.Parent = parent.Declaration

	n := &node{entry: parent.entry, parent: parent, layers: parent.layers}
	n.cluster = s.tree.destinationOf(parent, sync.Destination)
	if n.cluster != parent.cluster {
		if sc.leavesOut(n.cluster.Fleet) {
			return nil
		}
		n.layers = n.layers.forCluster(n.cluster.Fleet)
	}
	if sync.Dir != "" {
		n.dir = workspace.RealPath(s.env.Files, sync.Dir)
		if sc.excludes(n.dir) {
			return nil
		}
	}
	n.layers.entry = cmp.Or(s.listed[listing{n.cluster.Fleet, n.dir}], n.layers.entry)
	n.key = syncKey{n.cluster, sync.Name, d.object.Name, n.dir, strings.Join(d.clusters, ",")}
	if s.tree.has(n.key) {
		return nil
	}
	s.tree.byKey[n.key] = n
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
