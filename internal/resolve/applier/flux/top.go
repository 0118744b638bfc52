package flux

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// top is the kustomization that Flux writes into a Kustomization's path before it builds.
type top struct {
	// Kustomization is nil if the directory's own does not decode, or it has several. kustomize then says why.
	*render.Kustomization
	dir string
	// broken are the documents that Flux finds in the directory and cannot decode, and inputs their files.
	broken []*manifest.Document
	inputs []string
	// clash is what a generated kustomization fails of, which kustomize cannot place without an entry.
	clash *render.Finding
	// misread describes what Flux loses as it reads the directory's own kustomization.
	misread []render.Finding
}

// openTop reads the directory's kustomization, or else generates one.
func openTop(ctx context.Context, dir source.Directory) (*top, error) {
	t := &top{dir: dir.Path, Kustomization: &render.Kustomization{File: render.KustomizationFile(dir.Files, dir.Path)}}
	t.TypeMeta = types.TypeMeta{APIVersion: types.KustomizationVersion, Kind: types.KustomizationKind}
	if t.File == nil {
		return t, t.generate(ctx, dir)
	}
	if dir.CountKustomizations() > 1 {
		t.Kustomization = nil
		return t, nil
	}
	root, _, err := tree.Parse(firstDocument(t.File), tree.YAML11)
	written, decodeErr := kustomize.DecodeLoosely(t.File.Data)
	if cmp.Or(err, t.File.Err, decodeErr) != nil {
		t.Kustomization = nil
		return t, nil
	}
	written.APIVersion, written.Kind = cmp.Or(written.APIVersion, t.APIVersion), cmp.Or(written.Kind, t.Kind)
	t.Kustomization.Kustomization = written
	t.noteMisread(root)
	return t, nil
}

// customize adds what the Kustomization's spec asks for.
func (t *top) customize(b *build, files workspace.FS) *render.Finding {
	t.SetBy(nil, b.Object, atPath)
	set := func(entry string, value *string, from manifest.Field) {
		if from.Str() != "" {
			*value = from.Str()
			t.SetBy(diag.At(entry), b.Object, from.Path)
		}
	}
	set("namespace", &t.Namespace, b.spec.TargetNamespace)
	set("namePrefix", &t.NamePrefix, b.spec.NamePrefix)
	set("nameSuffix", &t.NameSuffix, b.spec.NameSuffix)
	addPatchesAndImages(t.Kustomization, b.spec.Patches, b.spec.Images)
	for _, entry := range b.spec.Components {
		if notLocal.MatchString(entry.Text) {
			return failureAt(b.Site(entry.Path), "Flux takes a component only by a relative path",
				"give the way to it from spec.path")
		}
		if _, err := files.Stat(filepath.Join(t.dir, entry.Text)); err == nil || !b.spec.IgnoreMissingComponents {
			t.SetBy(diag.At("components").Index(len(t.Components)), b.Object, entry.Path)
			t.Components = append(t.Components, entry.Text)
		}
	}
	return nil
}

var notLocal = regexp.MustCompile(`(?i)^(/|git::|gh:|git@|github\.com[:/]|(ssh|https?)://|file:///)`)

// addPatchesAndImages takes them from a Kustomization's spec or a post-renderer.
// An entry of the wrong shape is left to the check of the object that holds it.
func addPatchesAndImages(k *render.Kustomization, patches []patch, images []manifest.Field) {
	for _, entry := range patches {
		if patch := (types.Patch{}); entry.Self.Decode(&patch) == nil {
			k.SetBy(diag.At("patches").Index(len(k.Patches)), entry.Self.Owner, entry.Self.Path)
			k.Patches = append(k.Patches, types.Patch{Patch: patch.Patch, Target: patch.Target})
		}
	}
	for _, entry := range images {
		if image := (types.Image{}); entry.Decode(&image) == nil {
			k.SetBy(diag.At("images").Index(mergeImage(k, image)), entry.Owner, entry.Path)
		}
	}
}

// mergeImage returns the index of the entry. Flux changes one of the same name, and takes tag and digest as one.
func mergeImage(k *render.Kustomization, image types.Image) int {
	i := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name })
	if i < 0 {
		i, k.Images = len(k.Images), append(k.Images, types.Image{Name: image.Name})
	}
	if image.NewName != "" {
		k.Images[i].NewName = image.NewName
	}
	if image.NewTag != "" || image.Digest != "" {
		k.Images[i].NewTag, k.Images[i].Digest = image.NewTag, image.Digest
	}
	return i
}

// noteMisread finds what kustomize would refuse, and Flux drops or changes in silence.
func (t *top) noteMisread(root *tree.Node) {
	warn := func(node *tree.Node, problem, help string) {
		t.misread = append(t.misread, render.FindingAt(siteIn(t.File, node.Start), diag.Finding{
			Rule:    MisreadField,
			Message: problem,
			Help:    help,
		}))
	}
	for _, field := range root.Fields() {
		if _, err := kustomize.Decode([]byte(strconv.Quote(field.Key) + ": null")); err != nil {
			warn(&field, "a kustomization has no field "+field.Key+", and Flux drops it in silence", "correct its spelling or indentation, or delete it")
		}
	}
	for i, image := range root.Get("images").Items() {
		if tag := image.Get("newTag"); tag.IsSet() && i < len(t.Images) && tag.Text != t.Images[i].NewTag {
			warn(tag, "Flux reads the bare tag "+tag.Text+" as "+t.Images[i].NewTag, "put the tag in quotes")
		}
	}
}

// firstDocument returns the part of a kustomization that is read.
func firstDocument(file *manifest.File) []byte {
	for _, document := range file.Documents() {
		if root, _, err := tree.Parse(document.Data, tree.YAML11); root.IsSet() || err != nil {
			return file.Data[:document.Offset+len(document.Data)]
		}
	}
	return nil
}
