package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

// withoutIgnored hides the untracked files that Git ignores, which reach no applier.
// It keeps each DIR, and the dependencies that helm has put into a chart.
func withoutIgnored(files workspace.FS, scopes []*scope) workspace.FS {
	isDependencyDir := func(path string) bool {
		return filepath.Base(path) == "charts" && helm.IsChart(files, filepath.Dir(path))
	}
	return checkout.WithoutIgnored(files, func(path string) bool {
		isNamed := slices.ContainsFunc(scopes, func(sc *scope) bool { return workspace.Within(sc.named, path) })
		return isNamed || isDependencyDir(path) || isDependencyDir(filepath.Dir(path))
	})
}

// excludedByAll reports whether a search may leave a file unread.
func excludedByAll(scopes []*scope, file *manifest.File) bool {
	isWanted := func(sc *scope) bool { return !sc.excludes(file.Absolute) }
	return !isReadIfExcluded(file) && !slices.ContainsFunc(scopes, isWanted)
}

// isReadIfExcluded is true for a kustomization, which shows what is a base, and for
// what is named as knvet's config, which is excluded to keep an applier from sending it.
func isReadIfExcluded(file *manifest.File) bool {
	return known.IsKustomization(file.Name) || strings.Contains(strings.ToLower(filepath.Base(file.Name)), "knvet")
}
