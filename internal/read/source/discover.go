package source

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// discover returns the directories below root that are packages: each outermost
// kpt package and hierarchy, and each kustomization that no other includes.
// It also returns the YAML files that belong to none of them.
func discover(root directory) (packages []string, loose []*manifest.File) {
	files := slices.DeleteFunc(root.manifests(".", true, ignoreState{}), func(f *manifest.File) bool {
		return slices.ContainsFunc(strings.Split(f.Name, "/"), isHidden)
	})
	whole, owned := map[string]bool{}, map[string]bool{}
	var kustomizations []*manifest.File
	for _, file := range files {
		if IsKptfile(file) {
			whole[file.Dir()] = true
		} else if known.IsKustomization(file.Name) {
			kustomizations, owned[file.Dir()] = append(kustomizations, file), true
		} else if top, found := hierarchyOf(file); found {
			whole[top] = true
		}
	}
	for dir := range whole {
		if owned[dir] = true; dir == "." || !Below(path.Dir(dir), whole) {
			packages = append(packages, dir)
		}
	}
	tops, included := render.Tops(kustomizations)
	for _, top := range tops {
		if !Below(top.Dir(), whole) {
			packages = append(packages, top.Dir())
		}
	}
	slices.Sort(packages)
	return packages, slices.DeleteFunc(files, func(f *manifest.File) bool { return f.IsJSON() || Below(f.Dir(), owned) || included(f) })
}

// Below reports whether a slash-separated directory, or one of its parents, is among dirs.
func Below(dir string, dirs map[string]bool) bool {
	for !dirs[dir] && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return dirs[dir]
}

// hierarchyOf returns the top of the hierarchy whose Repo the file holds.
func hierarchyOf(file *manifest.File) (string, bool) {
	for dir := file.Dir(); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == known.SystemDir {
			file.Load()
			return path.Dir(dir), slices.ContainsFunc(file.Documents(), func(d *manifest.Document) bool {
				if bytes.Contains(d.Data, []byte(known.Repo.Kind)) {
					d.Read(HabitsOf(settings.ConfigSync), func(*manifest.Object, *tree.Node) {})
				}
				return HoldsRepo(d)
			})
		}
	}
	return "", false
}

// HoldsRepo reports whether a document that has been read declares a Repo. It
// goes by the text of one that has a fault, which must not change the format.
func HoldsRepo(d *manifest.Document) bool {
	return slices.ContainsFunc(d.Objects, func(o *manifest.Object) bool { return o.Is(known.Repo) }) ||
		len(d.Defects) > 0 && regexp.MustCompile(`kind\W+Repo\b`).Match(d.Data)
}
