package discover

import (
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/nearest"
)

// isFork reports whether a source is this repository under another owner or host.
func (s *sources) isFork(named follow.Source, address checkout.Address) bool {
	return slices.ContainsFunc(s.remotes, address.SameName) && s.fits(named, s.root.dir)
}

// isMirror reports whether a source is this repository under another name. Since
// only the paths show that, all of them must.
func (s *sources) isMirror(named follow.Source, address checkout.Address) bool {
	isMisspelt := slices.ContainsFunc(s.remotes, func(remote checkout.Address) bool {
		return nearest.IsTypo(remote.Name(), address.Name())
	})
	// The URLs of source objects are not known in advance, so another of them may name a remote.
	hasSourceObject := named.Key != named.URL
	if s.isRemoteNamed || hasSourceObject || isMisspelt || !s.holdsPackage(named.Path) {
		return false
	}
	return s.hasAllPackages.Get(keyOf(named), func() bool {
		paths := s.paths[keyOf(named)]
		for path := range paths {
			if !s.holdsPackage(path) {
				return false
			}
		}
		return len(paths) > 0
	})
}

// holdsPackage reports whether this repository has a chart or a kustomization at a path.
func (s *sources) holdsPackage(path string) bool {
	holds := func(name string) bool { return workspace.HasFile(s.files, filepath.Join(s.root.dir, path, name)) }
	return holds(helm.MetadataName) || slices.ContainsFunc(known.KustomizationNames, holds)
}
