package flux

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
)

// generate lists each YAML file below the directory, and each subdirectory that has a kustomization.
// A file that is no manifest fails the sync. It is set aside here, so that the others can be checked.
func (t *top) generate(ctx context.Context, root source.Directory) error {
	var manifests []*manifest.File
	t.Resources, manifests = scan(root, ".")
	documents, err := source.Documents(ctx, root.Files, manifests)
	if err != nil {
		return err
	}
	if documents, err = manifest.ParseAll(ctx, documents, profile.Parse); err != nil {
		return err
	}
	broken := map[string]bool{}
	for _, document := range documents {
		if isBroken(document) {
			broken["./"+document.File.Name] = true
			t.broken, t.inputs = append(t.broken, document), append(t.inputs, document.File.Absolute)
		}
	}
	t.Resources = slices.DeleteFunc(t.Resources, func(name string) bool { return broken[name] })
	t.clash = firstClash(documents)
	return nil
}

// firstClash finds an object that kustomize cannot tell from the others: it has no name, or that of an earlier one.
func firstClash(documents []*manifest.Document) *render.Finding {
	seen := map[diag.Resource]*manifest.Object{}
	for _, o := range manifest.Objects(documents) {
		id := *o.Ref()
		switch earlier := seen[id]; {
		case o.Name == "" && !o.Metadata.Get("name").IsSet():
			return failureAt(o.Site(diag.At("metadata", "generateName")), "this "+o.Kind+" has no metadata.name", "give it one; Flux does not take generateName")
		case earlier != nil:
			return failureAt(o.Site(diag.AtName), fmt.Sprintf("%s is among the resources twice; it is also in %s", o, earlier.Doc.File.Path), "delete or rename one of the two")
		}
		seen[id] = o
	}
	return nil
}

// scan passes over links, which an artifact does not hold.
func scan(root source.Directory, dir string) (resources []string, manifests []*manifest.File) {
	entries, _ := root.Files.ReadDir(filepath.Join(root.Absolute, dir))
	for _, entry := range entries {
		file := root.File(path.Join(dir, entry.Name()))
		switch {
		case source.MatchAny(root.Exclude, file.Name, file.Absolute):
		case entry.Type().IsRegular() && profile.ReadsFile(file):
			file.Explicit = true
			resources, manifests = append(resources, "./"+file.Name), append(manifests, file)
		case !entry.IsDir():
		case slices.ContainsFunc(known.KustomizationNames, func(name string) bool { return root.Has(path.Join(file.Name, name)) }):
			resources = append(resources, "./"+file.Name)
		default:
			names, below := scan(root, file.Name)
			resources, manifests = append(resources, names...), append(manifests, below...)
		}
	}
	return resources, manifests
}

// isBroken is false for an empty map or list, which kustomize passes over.
func isBroken(d *manifest.Document) bool {
	if len(d.Defects) == 0 {
		return false
	}
	root, _, err := tree.Parse(d.Data, tree.YAML12)
	return err != nil || root.Kind() < tree.List || len(root.Children) > 0
}
