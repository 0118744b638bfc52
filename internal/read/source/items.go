package source

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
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
		for dir != "" && !workspace.Within(dir, root) && root != path.Dir(root) {
			root = path.Dir(root)
		}
	}
	return root
}
