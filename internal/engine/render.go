package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/change"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// Rendering holds what the appliers would send.
type Rendering struct {
	// Objects are sorted by cluster and sync, and keep their order within a sync.
	Objects []diag.RenderedObject
	// Notes name what is missing from Objects. Failed is set if the cause of some of that is an error.
	Notes  []string
	Failed bool
}

// Render resolves what the paths find, and checks nothing. If syncs has names, it keeps only those syncs.
func Render(ctx context.Context, paths discover.Paths, syncs []string) (*Rendering, error) {
	side, clusters, err := resolveClusters(ctx, paths)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(target.FirstVersions(side.Targets), func(t *target.Sync) bool {
		return t.Declaration.Loose || t.Declaration.SwitchedOffBy != "" || !clusters.allowAny(clusterNames(t))
	})
	if err := names(syncs).check("--sync", syncNames(chosen)); err != nil {
		return nil, err
	}
	chosen = slices.DeleteFunc(chosen, func(t *target.Sync) bool { return !names(syncs).allow(t.Declaration.Name) })
	slices.SortStableFunc(chosen, func(a, b *target.Sync) int {
		return cmp.Or(cmp.Compare(a.Cluster.Name, b.Cluster.Name), cmp.Compare(a.Declaration.Name, b.Declaration.Name))
	})

	redactor := redact.New(store.From(ctx), side.Targets)
	rendering := &Rendering{Notes: slices.Clone(side.Repository.Notes)}
	rendering.Objects = slices.Concat(parallel.Map(chosen, func(t *target.Sync) []diag.RenderedObject {
		return objectsOf(t, clusters, redactor)
	})...)
	for _, t := range chosen {
		rendering.noteMissing(t)
	}
	if len(clusters)+len(syncs) == 0 {
		rendering.noteUnapplied(side.Targets)
	}
	for i, note := range rendering.Notes {
		rendering.Notes[i] = redactor.Hide(note)
	}
	return rendering, nil
}

// resolveClusters also returns the clusters to keep. Here the clusters flag may name any cluster that is found,
// whereas the setting chooses only among those of a fleet or of Config Sync.
func resolveClusters(ctx context.Context, paths discover.Paths) (change.Side, names, error) {
	flagged := settings.Default()
	if err := paths.Flags(&flagged); err != nil {
		return change.Side{}, nil, err
	}
	everywhere := paths
	everywhere.Flags = func(s *settings.Settings) error {
		configured := s.Clusters
		err := paths.Flags(s)
		s.Clusters = configured
		return err
	}
	side, err := resolve(ctx, everywhere)
	if err != nil {
		return side, nil, err
	}
	var found []string
	settingApplies := false
	for _, t := range side.Targets {
		found = append(found, clusterNames(t)...)
		settingApplies = settingApplies || t.Applier.Is(applier.ConfigSync) || t.Settings.FleetCluster != nil
	}
	if err = names(flagged.Clusters).check("--clusters", found); err != nil && settingApplies {
		side, err = resolve(ctx, paths)
		return side, nil, err
	}
	return side, flagged.Clusters, err
}

// clusterNames has the name of a sync's cluster, and those by which its selectors tell clusters apart.
func clusterNames(t *target.Sync) []string {
	return append(t.ClusterNames(t.Everywhere), t.Cluster.Name)
}

func syncNames(syncs []*target.Sync) (all []string) {
	for _, t := range syncs {
		all = append(all, t.Declaration.Name)
	}
	return all
}

// names are those that a flag gives. Each is a whole name, or what follows a space or a slash in it. None allows all.
type names []string

func (n names) allow(name string) bool {
	return len(n) == 0 || slices.ContainsFunc(n, func(given string) bool {
		return name == given || strings.HasSuffix(name, "/"+given) || strings.HasSuffix(name, " "+given)
	})
}

func (n names) allowAny(all []string) bool { return slices.ContainsFunc(all, n.allow) }

// check returns an error for a name that matches nothing.
func (n names) check(flag string, all []string) error {
	for _, given := range n {
		if (names{given}).allowAny(all) {
			continue
		}
		var short []string
		for _, name := range all {
			short = append(short, name, name[strings.LastIndexByte(name, ' ')+1:], name[strings.LastIndexByte(name, '/')+1:])
		}
		if meant, near := nearest.To(given, short); near {
			return fmt.Errorf("%s: nothing is named %q; did you mean %s?", flag, given, meant)
		}
		return fmt.Errorf("%s: nothing is named %q; knvet syncs lists the names", flag, given)
	}
	return nil
}

func objectsOf(t *target.Sync, clusters names, redactor *redact.Redactor) (objects []diag.RenderedObject) {
	for _, placed := range t.Placed {
		on := t.ClusterNames(placed.On)
		if len(on) == 0 {
			on = []string{t.Cluster.Name}
		} else if !clusters.allow(t.Cluster.Name) {
			on = slices.DeleteFunc(on, func(name string) bool { return !clusters.allow(name) })
		}
		if !t.Sends(placed.Object) || len(on) == 0 {
			continue
		}
		content := redactor.Object(placed.Object.Object).Object()
		if metadata, isMap := content["metadata"].(map[string]any); isMap && placed.Namespace != "" {
			metadata["namespace"] = redactor.Hide(placed.Namespace)
		}
		objects = append(objects, diag.RenderedObject{
			Clusters: on, Sync: t.Declaration.Name, Source: placed.Where(), Content: content,
		})
	}
	return objects
}

func (r *Rendering) noteUnapplied(targets []*target.Sync) {
	var unapplied []string
	for _, t := range target.FirstVersions(targets) {
		if t.Declaration.Loose || t.Declaration.SwitchedOffBy != "" {
			unapplied = append(unapplied, t.Declaration.Name)
		}
	}
	if len(unapplied) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("loose files and syncs that are switched off are left out (%d), such as %s",
			len(unapplied), unapplied[0]))
	}
}

func (r *Rendering) noteMissing(t *target.Sync) {
	note := func(why string) {
		name := t.Declaration.Name
		if t.Cluster.Name != name {
			name += " on cluster " + t.Cluster.Name
		}
		r.Notes = append(r.Notes, name+" is not rendered in full: "+why)
	}
	switch unchecked := t.WhyUnchecked(); {
	case unchecked != nil:
		note(unchecked.Why)
		r.Failed = r.Failed || t.Declaration.Unchecked == nil
	case len(t.Defects) > 0:
		note(t.Defects[0].Doc.Where() + " holds something that is no object")
		r.Failed = true
	case t.Unrendered > 0:
		note("it has a kustomization that " + t.Applier.Title + " does not build")
	}
}
