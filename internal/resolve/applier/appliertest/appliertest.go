// Package appliertest resolves small packages for the appliers' tests.
package appliertest

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Resolve returns the sync that the files of a txtar archive make. The settings name the applier, or it is inferred.
func Resolve(t *testing.T, s settings.Settings, declaration follow.Declaration, archive string) *target.Sync {
	t.Helper()
	pkg := &source.Package{}
	for _, entry := range txtar.Parse([]byte(archive)).Files {
		file := &manifest.File{Name: entry.Name, Path: entry.Name}
		file.SetData(entry.Data)
		pkg.Documents = append(pkg.Documents, file.Documents()...)
	}
	choice, isSet := target.SetApplier(s)
	pkg, err := pkg.Parse(t.Context(), target.ApplierNamed(s.Applier).Parse)
	require.NoError(t, err)
	if !isSet {
		choice = target.InferApplier(pkg.Documents)
	}
	sync, err := target.Resolve(target.Input{
		Package: pkg, Settings: s, Choice: choice, Declaration: &declaration, Library: &catalog.Library{},
	})
	require.NoError(t, err)
	target.NewCluster("", []*target.Sync{sync})
	return sync
}

// ConfigMap returns a file with a ConfigMap, which has the given entries of a flow map in its metadata.
func ConfigMap(file, metadata string) string {
	return "-- " + file + " --\n{apiVersion: v1, kind: ConfigMap, metadata: {" + metadata + "}}\n"
}

// Sent lists the objects that the applier sends, as namespace/name.
func Sent(sync *target.Sync) (names []string) {
	for _, placed := range sync.Placed {
		if sync.Actuates(placed) {
			names = append(names, placed.Namespace+"/"+placed.Name)
		}
	}
	return names
}

// Pruned lists the names of the objects that are deleted when one sync becomes the other.
func Pruned(before, after *target.Sync) (names []string) {
	after.Base = &target.Base{Sync: before, Cluster: before.Cluster}
	for _, candidate := range after.Pruned() {
		names = append(names, candidate.Name)
	}
	return names
}
