package source

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/render"
)

// discover returns the directories below root that are packages: each outermost
// kpt package and hierarchy, and each kustomization that no other includes.
// It also returns the YAML files that belong to none of them.
func discover(root directory) (packages []string, loose []*manifest.File) {
	files := slices.DeleteFunc(root.manifests(".", true, ignoreState{}), func(f *manifest.File) bool {
		return f.IsJSON() || slices.ContainsFunc(strings.Split(f.Name, "/"), isHidden)
	})
	whole, kustomizations, included := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if IsKptfile(file) {
			whole[file.Dir()] = true
		} else if top, found := hierarchyOf(file); found {
			whole[top] = true
		} else if known.IsKustomization(file.Name) {
			paths, component := render.Includes(file)
			kustomizations[file.Dir()] = !component
			for _, name := range paths {
				included[filepath.ToSlash(name)] = true
			}
		}
	}
	candidates := maps.Clone(kustomizations)
	maps.Copy(candidates, whole)
	for dir, buildable := range candidates {
		nested := dir != "." && below(path.Dir(dir), whole)
		if buildable && !nested && !included[filepath.ToSlash(root.file(dir).Absolute)] {
			packages = append(packages, dir)
		}
	}
	slices.Sort(packages)
	return packages, slices.DeleteFunc(files, func(f *manifest.File) bool {
		return below(f.Dir(), candidates) || included[filepath.ToSlash(f.Absolute)]
	})
}

// below reports whether dir or one of its parents is a key of dirs.
func below(dir string, dirs map[string]bool) bool {
	for ; ; dir = path.Dir(dir) {
		if _, found := dirs[dir]; found || dir == "." {
			return found
		}
	}
}

// hierarchyOf returns the top of the hierarchy whose Repo the file holds.
func hierarchyOf(file *manifest.File) (string, bool) {
	for dir := file.Dir(); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == known.SystemDir {
			file.Load()
			return path.Dir(dir), slices.ContainsFunc(objectsOfKind(file, known.Repo.Kind), func(o *manifest.Object) bool {
				return o.Is(known.Repo)
			})
		}
	}
	return "", false
}
