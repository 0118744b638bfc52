package flux

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/store"
)

// top is the kustomization that Flux writes into a Kustomization's path before it builds.
type top struct {
	// Kustomization is nil if the directory's own does not decode, or it has several. kustomize then says why.
	*kustomizer.Kustomization
	dir string
	// broken are the documents that Flux finds in the directory and cannot decode, and inputs their files.
	broken []*manifest.Document
	inputs []string
	// clash is what a generated kustomization fails of, which kustomize cannot place without an entry.
	clash *render.Finding
	// misread describes what Flux loses as it reads the directory's own kustomization.
	misread       []render.Finding
	noRemoteBases bool
	// refusesNumericKeys is set under an older Flux.
	refusesNumericKeys bool
}

// openTop reads the directory's kustomization, or else generates one.
func openTop(ctx context.Context, dir source.Directory) (*top, error) {
	t := &top{
		dir:           dir.Path,
		Kustomization: &kustomizer.Kustomization{File: kustomizer.KustomizationFile(dir.Files, dir.Path)},
	}
	t.TypeMeta = types.TypeMeta{APIVersion: types.KustomizationVersion, Kind: types.KustomizationKind}
	if t.File == nil {
		return t, t.generate(ctx, dir)
	}
	if dir.CountKustomizations() > 1 {
		t.Kustomization = nil
		return t, nil
	}
	read := readKustomizations.Get(store.From(ctx), t.File.Data, func() asRead { return readAsFlux(t.File.Data) })
	// What the file leaves out of its type stays as it is set above.
	if t.File.Err != nil || json.Unmarshal(read.JSON, &t.Kustomization.Kustomization) != nil {
		t.Kustomization = nil
		return t, nil
	}
	for _, f := range read.Misread {
		t.misread = append(t.misread, render.FindingAt(siteIn(t.File, f.At), f))
	}
	return t, nil
}

// asRead is a kustomization as Flux reads it.
type asRead struct {
	// JSON is empty if it does not decode.
	JSON    []byte
	Misread []diag.Finding
}

var readKustomizations = store.NewTable[[]byte, asRead]("kustomization as Flux reads it").Shared()

func readAsFlux(data []byte) asRead {
	root, _, parseErr := tree.Parse(firstDocument(data), tree.YAML11)
	k, decodeErr := kustomize.DecodeLoosely(data)
	text, encodeErr := json.Marshal(k)
	if cmp.Or(parseErr, decodeErr, encodeErr) != nil {
		return asRead{}
	}
	return asRead{text, misreadFields(root, k)}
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
func addPatchesAndImages(k *kustomizer.Kustomization, patches []patch, images []manifest.Field) {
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
func mergeImage(k *kustomizer.Kustomization, image types.Image) int {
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

// misreadFields finds what kustomize would refuse, and Flux drops or changes in silence.
func misreadFields(root *tree.Node, k types.Kustomization) (findings []diag.Finding) {
	warn := func(node *tree.Node, problem, help string) {
		findings = append(findings, diag.Finding{Rule: MisreadField, At: node.Start, Message: problem, Help: help})
	}
	for _, field := range root.Fields() {
		if _, err := kustomize.Decode([]byte(strconv.Quote(field.Key) + ": null")); err != nil {
			warn(&field, "a kustomization has no field "+field.Key+", and Flux drops it in silence",
				"correct its spelling or indentation, or delete it")
		}
	}
	for i, image := range root.Get("images").Items() {
		if tag := image.Get("newTag"); tag.IsSet() && i < len(k.Images) && tag.Text != k.Images[i].NewTag {
			warn(tag, "Flux reads the bare tag "+tag.Text+" as "+k.Images[i].NewTag, "put the tag in quotes")
		}
	}
	return findings
}

// firstDocument returns the part of a kustomization that is read.
func firstDocument(data []byte) []byte {
	file := &manifest.File{Data: data}
	for _, document := range file.Documents() {
		if root, _, err := tree.Parse(document.Data, tree.YAML11); root.IsSet() || err != nil {
			return file.Data[:document.Offset+len(document.Data)]
		}
	}
	return nil
}

// noteNothingListed warns of a kustomization that gives no object, unless it says so with an empty list.
func (t *top) noteNothingListed() {
	generators := len(t.ConfigMapGenerator) + len(t.SecretGenerator) + len(t.Generators) + len(t.HelmCharts)
	//nolint:staticcheck // Flux still builds bases.
	if t.File == nil || len(t.Resources)+len(t.Bases)+len(t.Components)+generators > 0 {
		return
	}
	if root, _, _ := tree.Parse(firstDocument(t.File.Data), tree.YAML11); root.Get("resources").Kind() == tree.List {
		return
	}
	t.misread = append(t.misread, render.FindingAt(siteIn(t.File, diag.Position{}), diag.Finding{
		Rule:    NoObjects,
		Message: "this kustomization lists nothing, so nothing was checked, and a sync that prunes deletes all its objects",
		Help:    "list the resources; if it is meant to be empty, write resources: []",
	}))
}
