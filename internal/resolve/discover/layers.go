package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// ConfigName is the file whose Knvet object holds for every package below it.
const ConfigName = ".knvet.yaml"

// layers are the configs that hold for a sync, apart from its own. Later ones win.
type layers struct {
	// shared is what .knvet.yaml or --config says, and files are the ones that said it.
	shared settings.Settings
	files  []string
	// entryConfig is the own config of the sync's entry point, which describes their cluster.
	entryConfig *settings.Config
	// The package's own config comes here, unless --config has replaced it.
	replaced bool
	cluster  *settings.FleetCluster
	entry    *settings.EntryPoint
	flags    func(*settings.Settings) error
	// from refuses the paths that no config may name.
	from workspace.FS
}

// layersAt reads the configs that hold below a directory: that at the root of its checkout, and its own.
func (p Paths) layersAt(ctx context.Context, root root, dir string) (layers, error) {
	l := layers{shared: settings.Default(), flags: p.Flags, from: p.Env.Files, replaced: p.Config != ""}
	names := []string{p.Config}
	if !l.replaced {
		names = nil
		for _, top := range slices.Compact([]string{root.dir, workspace.RealPath(p.Env.Files, dir)}) {
			if name := filepath.Join(top, ConfigName); dir != "" && workspace.HasFile(p.Env.Files, name) {
				names = append(names, root.show(name))
				l.files = append(l.files, name)
			}
		}
	}
	for _, name := range names {
		config, err := settings.ReadConfig(ctx, p.Env.Files, name)
		if err == nil {
			err = l.shared.Load(*config)
		}
		if err != nil {
			return l, err
		}
	}
	return l, nil
}

// forCluster returns the layers of a sync that goes to another cluster than its parent. member may be nil.
func (l layers) forCluster(member *settings.FleetCluster) layers {
	l.cluster = member
	l.entry, l.entryConfig = nil, nil
	return l
}

// ownConfig returns the Knvet object at the top of a package, or nil.
func (l layers) ownConfig(ctx context.Context, from workspace.FS, in *Input) (*settings.Config, error) {
	if l.replaced {
		return nil, nil
	}
	// A fault in the other layers shows when all are laid together.
	outer, _ := l.settings(nil)
	return in.Config(ctx, from, l.files, outer.Exclude)
}

// settings lays all the layers over each other. own may be nil.
func (l layers) settings(own *settings.Config) (s settings.Settings, err error) {
	s = l.shared
	if l.entryConfig != nil {
		err = s.LoadCluster(*l.entryConfig)
	}
	if err == nil && own != nil {
		err = s.Load(*own)
	}
	if s.FleetCluster = l.cluster; err == nil && l.cluster != nil {
		err = s.LoadLayer(l.cluster.Layer)
	}
	if err == nil && l.entry != nil {
		err = s.LoadLayer(l.entry.Layer)
	}
	if err == nil && l.flags != nil {
		err = l.flags(&s)
	}
	if err == nil {
		err = checkPaths(l.from, s)
	}
	if len(l.shared.Fleet) > 0 {
		// With a fleet, the clusters setting selects from it and does not imply Config Sync.
		s.Clusters = nil
	}
	return s, err
}

// fleet returns the clusters to check, and whether the clusters setting left out all else.
func (l layers) fleet() (clusters []*settings.FleetCluster, filtered bool, err error) {
	s := l.shared
	if l.flags != nil {
		err = l.flags(&s)
	}
	if err != nil || len(s.Fleet) == 0 || len(s.Clusters) == 0 {
		return s.Fleet, false, err
	}
	var names []string
	for _, cluster := range s.Fleet {
		names = append(names, cluster.Name)
		if slices.Contains(s.Clusters, cluster.Name) {
			clusters = append(clusters, cluster)
		}
	}
	for _, name := range s.Clusters {
		if !slices.Contains(names, name) {
			return nil, false, fmt.Errorf("clusters: the fleet has no cluster %q; it has %s", name, strings.Join(names, ", "))
		}
	}
	return clusters, true, nil
}

// unreadConfigs returns a note for each file below a DIR that looks like a shared config, and is not read as one.
func (s *search) unreadConfigs() (notes []string) {
	tops := workspace.Scope{}
	for _, n := range s.tree.nodes {
		tops[n.dir] = true
	}
	for _, sc := range s.scopes {
		for _, file := range s.index.Below(sc.named) {
			dir, name := filepath.Dir(file.Absolute), filepath.Base(file.Absolute)
			switch {
			case tops[dir] || sc.filtered || sc.layers.replaced:
			case name == ".knvet.yml":
				notes = append(notes, file.Path+" is not read: name it "+ConfigName)
			case name == ConfigName && dir != sc.named && !sc.excludes(file.Absolute):
				notes = append(notes, file.Path+" is not read: that file counts at the root, at the top of DIR in DIR/..., and at the top of a sync")
			}
		}
	}
	return notes
}
