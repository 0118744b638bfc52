package discover

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// scope is the DIR of one DIR/... argument.
type scope struct {
	root
	layers layers
	// settings are those of a package with no config of its own.
	settings settings.Settings
	// fleet holds the clusters to check. filtered is set if the clusters setting has left out all else.
	fleet    []*settings.FleetCluster
	filtered bool
	// testData holds the packages and loose files that are passed over as such.
	testData []string
}

func (p Paths) newScope(ctx context.Context, dir string) (_ *scope, err error) {
	sc := &scope{root: rootOf(p.Env.Files, dir)}
	if sc.layers, err = p.layersAt(ctx, sc.root, dir); err != nil {
		return nil, err
	}
	if sc.settings, err = sc.layers.settings(nil); err != nil {
		return nil, err
	}
	sc.fleet, sc.filtered, err = sc.layers.fleet()
	return sc, err
}

// excludes reports whether the exclude setting matches a path.
func (sc *scope) excludes(path string) bool {
	if len(sc.settings.Exclude) == 0 {
		return false
	}
	name, _ := filepath.Rel(sc.named, path)
	return source.MatchAny(sc.settings.Exclude, filepath.ToSlash(name), path)
}

// leavesOut reports whether the clusters setting leaves out a cluster of the fleet, which may be nil.
func (sc *scope) leavesOut(cluster *settings.FleetCluster) bool {
	return sc.filtered && cluster != nil && !slices.Contains(sc.fleet, cluster)
}
