package render

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Tops returns the kustomizations to build so that each is built at least once:
// those that no other includes, and one of each cycle. A component cannot be
// built alone. included tells the files that some kustomization names.
func Tops(files workspace.FS, kustomizations []*manifest.File) (tops []*manifest.File, included func(*manifest.File) bool) {
	edges, named := map[string][]string{}, map[string]bool{}
	var buildable []*manifest.File
	for _, file := range kustomizations {
		file.Load(files)
		root, _, _ := tree.Parse(file.Data, tree.YAML11)
		dir := dirOf(files, file)
		for _, list := range []string{"resources", "bases", "components", "generators", "transformers", "validators"} {
			for _, entry := range root.Get(list).Items() {
				path := resolve(files, dir, entry.Text)
				edges[dir], named[path] = append(edges[dir], path), true
			}
		}
		if root.Get("kind").Str() != types.ComponentKind {
			buildable = append(buildable, file)
		}
	}
	reached := map[string]bool{}
	var reach func(dir string)
	reach = func(dir string) {
		if !reached[dir] {
			reached[dir] = true
			for _, next := range edges[dir] {
				reach(next)
			}
		}
	}
	outermost := slices.DeleteFunc(slices.Clone(buildable), func(file *manifest.File) bool { return named[dirOf(files, file)] })
	for _, file := range slices.Concat(outermost, buildable) {
		if dir := dirOf(files, file); !reached[dir] {
			tops = append(tops, file)
			reach(dir)
		}
	}
	return tops, func(file *manifest.File) bool { return named[resolve(files, "", file.Absolute)] }
}

func dirOf(files workspace.FS, file *manifest.File) string {
	return resolve(files, "", filepath.Dir(file.Absolute))
}

// resolve returns the absolute path that an entry of a kustomization in dir leads to, through any links.
func resolve(files workspace.FS, dir, entry string) string {
	if !filepath.IsAbs(entry) {
		entry = filepath.Join(dir, entry)
	}
	if resolved, err := files.EvalSymlinks(entry); err == nil {
		return resolved
	}
	return entry
}
