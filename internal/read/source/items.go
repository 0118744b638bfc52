package source

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
)

// placeItems gives each item of a ResourceList the file that its host names.
func (p *Package) placeItems() {
	root := outermostPackage(p.Documents)
	files := map[string]*manifest.File{}
	for _, item := range p.Documents {
		marks := item.Marks
		if marks.Path == "" {
			continue
		}
		// kpt fn render gives paths from the item's own package, which may be a subpackage.
		name := path.Join(strings.TrimPrefix(filepath.ToSlash(marks.PackagePath), root), filepath.ToSlash(marks.Path))
		name = strings.TrimPrefix(name, "/")
		if files[name] == nil {
			files[name] = &manifest.File{Name: name, Path: name, Explicit: marks.Kustomize || !IsManifestName(name)}
		}
		item.File, item.Index = files[name], marks.Index
	}
}

// outermostPackage returns the deepest directory that holds every item's package.
func outermostPackage(items []*manifest.Document) string {
	root := ""
	for _, item := range items {
		dir := filepath.ToSlash(item.Marks.PackagePath)
		if root == "" {
			root = dir
		}
		for dir != "" && !Within(dir, root) && root != path.Dir(root) {
			root = path.Dir(root)
		}
	}
	return root
}

// Within reports whether a slash-separated name is dir or lies below it.
func Within(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return dir == "." || found && (rest == "" || rest[0] == '/')
}

// Below reports whether a slash-separated directory, or one of its parents, is among dirs.
func Below(dir string, dirs map[string]bool) bool {
	for !dirs[dir] && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return dirs[dir]
}
