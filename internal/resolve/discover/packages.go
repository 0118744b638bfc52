package discover

import (
	"bytes"
	"path"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// findPackages returns the directories below root that are packages: each outermost
// kpt package and hierarchy, and each kustomization that no other includes.
// It also returns the YAML files that belong to none of them.
func findPackages(root source.Directory) (packages []string, loose []*manifest.File) {
	files := slices.DeleteFunc(root.Manifests(), func(f *manifest.File) bool {
		return f.IsHidden()
	})
	whole, owned := map[string]bool{}, map[string]bool{}
	var kustomizations []*manifest.File
	for _, file := range files {
		if file.IsKptfile() {
			whole[file.Dir()] = true
		} else if known.IsKustomization(file.Name) {
			kustomizations, owned[file.Dir()] = append(kustomizations, file), true
		} else if top, found := hierarchyOf(root.Files, file); found {
			whole[top] = true
		}
	}
	for dir := range whole {
		if owned[dir] = true; dir == "." || !source.Below(path.Dir(dir), whole) {
			packages = append(packages, dir)
		}
	}
	tops, included := render.Tops(root.Files, kustomizations)
	for _, top := range tops {
		if !source.Below(top.Dir(), whole) {
			packages = append(packages, top.Dir())
		}
	}
	slices.Sort(packages)
	return packages, slices.DeleteFunc(files, func(f *manifest.File) bool { return f.IsJSON() || source.Below(f.Dir(), owned) || included(f) })
}

// hierarchyOf returns the top of the hierarchy whose Repo the file holds.
func hierarchyOf(files workspace.FS, file *manifest.File) (string, bool) {
	for dir := file.Dir(); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == known.SystemDir {
			file.Load(files)
			return path.Dir(dir), slices.ContainsFunc(file.Documents(), func(d *manifest.Document) bool {
				return bytes.Contains(d.Data, []byte(known.Repo.Kind)) && source.HoldsRepo(d.Parse(applier.ConfigSync.Parse))
			})
		}
	}
	return "", false
}
