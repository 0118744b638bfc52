package target

import (
	"bytes"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Input is what Resolve starts from. The package has been parsed as the applier reads.
type Input struct {
	Package  *source.Package
	Settings settings.Settings
	Choice   Choice
	Library  *catalog.Library
	// Pins is what .knvet-crds holds.
	Pins catalog.Pins
	// ClusterCRDs has those that the cluster's syncs apply, and RepositoryCRDs any other in the repository.
	ClusterCRDs, RepositoryCRDs catalog.Finder
	Declaration                 *follow.Declaration
	// Index is nil unless a repository is searched.
	Index *scan.Index
	// Live is the snapshot that the settings name, or nil.
	Live *snapshot.Snapshot
}

// Resolve returns the target. It fails only on a limit or on input that contradicts the settings.
func Resolve(in Input) (*Sync, error) {
	t := &Sync{Choice: in.Choice, Settings: in.Settings, Package: in.Package, Library: in.Library, Live: in.Live}
	t.Declaration, t.index = in.Declaration, in.Index
	t.lazy = &lazyPlan{}
	t.ServerSide = t.Applier.ServerSide
	if t.Settings.ServerSide != nil && !t.Applier.AlwaysServerSide {
		t.ServerSide = *t.Settings.ServerSide
	}
	for _, step := range []func() error{t.chooseLayout, t.collect, t.findSnapshot, t.chooseVersion} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	t.Catalog = &catalog.Catalog{Release: t.Version.Minor, APIs: t.Settings.APIs}
	t.Layout.Select(t)
	if err := t.lookUpTypes(in); err != nil {
		return nil, err
	}
	t.Live = t.Live.InNamespace(t.Settings.Namespace, t.isNamespaced)
	return t, t.place()
}

func (t *Sync) place() error {
	t.Placed, t.byID = make([]PlacedObject, 0, len(t.Declared)), make(map[known.ID][]int32, len(t.Declared))
	return t.Layout.Place(t)
}

func (t *Sync) chooseLayout() (err error) {
	t.Layout, err = t.Applier.Layout(t.Package, t.Settings)
	return err
}

// collect gathers what the applier reads.
func (t *Sync) collect() error {
	t.byKind = map[schema.GroupKind][]*Object{}
	unrendered := t.unrenderedDirs()
	for _, document := range t.Package.Documents {
		switch {
		case document.File.IsKptfile() && t.Applier.Setters != applier.SettersRun:
			// Only kpt reads it, but it tells of the package.
			document = &manifest.Document{File: document.File, Objects: document.Objects}
		case !t.WouldRead(document.File):
			continue
		case len(unrendered) > 0 && workspace.Scope(unrendered).Has(document.File.Dir()):
			t.Unrendered += len(document.Objects)
			continue
		}
		if err := document.PastLimit(); err != nil {
			return err
		}
		t.Documents = append(t.Documents, document)
		local := !t.Applier.SendsLocalConfig && isLocalDocument(document)
		if !local {
			t.Defects = append(t.Defects, document.Defects...)
		}
		for _, header := range document.Objects {
			t.add(&Object{Object: header, Local: local || t.isLocal(header)})
		}
	}
	return nil
}

func (t *Sync) add(object *Object) {
	object.findUnknown()
	t.All = append(t.All, object)
	if !object.Local {
		t.Declared = append(t.Declared, object)
		t.byKind[object.GroupKind()] = append(t.byKind[object.GroupKind()], object)
	}
}

// WouldRead reports whether the applier would read a manifest at the file's place.
func (t *Sync) WouldRead(file *manifest.File) bool {
	return t.Applier.Reads(file) && t.Layout.Reads(file)
}

// unrenderedDirs returns the directories of the kustomizations that the applier
// would not build. Bases and patches read as manifests would only bury that one fault.
func (t *Sync) unrenderedDirs() map[string]bool {
	dirs := map[string]bool{}
	for _, file := range t.Package.Kustomizations {
		if t.Applier.MisreadsNestedKustomizations && t.Applier.Reads(file) {
			dirs[file.Dir()] = true
		}
	}
	return dirs
}

// isLocalDocument reports whether a List, or something that lacks only its apiVersion, is marked as local config.
func isLocalDocument(d *manifest.Document) bool {
	unversioned := len(d.Defects) == 1 && d.Defects[0].Cause == manifest.NoAPIVersion
	if !d.IsList && !unversioned || !bytes.Contains(d.Data, []byte(known.LocalConfig)) {
		return false
	}
	root, _, _ := tree.Parse(d.Data, tree.YAML11)
	mark := root.Get("metadata", "annotations", known.LocalConfig)
	return mark.Kind() == tree.String && mark.Text != "false"
}

func (t *Sync) isLocal(o *manifest.Object) bool {
	if o.Is(known.Kptfile) || o.Is(known.Knvet) || o.Is(known.ClusterSnapshot) || t.Applier.Skips.Of(o) {
		return true
	}
	// A build leaves local config out, and gives only the files' own documents for reference.
	if t.Applier.SendsLocalConfig && (!o.Doc.Rendered || o.Doc.Line == 0) {
		return false
	}
	// Config Sync looks for the annotation before it unwraps a List.
	return IsMarkedLocal(o) && (!o.Doc.IsList || t.Applier.LocalConfig != applier.LocalConfigByDocument)
}

// IsMarkedLocal reports whether the object has the local-config annotation, with any value but false.
func IsMarkedLocal(o *manifest.Object) bool {
	mark := o.Annotations.Get(known.LocalConfig)
	return mark.IsSet() && mark.Text != "false" && (mark.Kind() != tree.Bool || mark.Bool())
}

// findSnapshot takes the package's own ClusterSnapshot, unless the settings name one.
func (t *Sync) findSnapshot() (err error) {
	var items []*manifest.Object
	for _, document := range t.Package.Documents {
		for _, object := range document.Objects {
			if object.Is(known.ClusterSnapshot) && t.Applier.Reads(document.File) {
				items = append(items, object)
			}
		}
	}
	if t.Live == nil && len(items) > 0 {
		t.Live, err = snapshot.New(items)
	}
	return err
}

func (t *Sync) chooseVersion() error {
	t.Version = ChooseVersion(t.Settings, t.Live)
	t.Features = t.Version.Minor.With(t.Settings.FeatureGates)
	if err := t.Version.Check(); err != nil {
		return fmt.Errorf("the snapshot's server version: %w; set kubernetes-version", err)
	}
	return nil
}

// ChooseVersion returns the version that the settings give, or else the snapshot's, or else the newest.
func ChooseVersion(s settings.Settings, live *snapshot.Snapshot) release.Version {
	switch {
	case s.KubernetesVersion != nil:
		return *s.KubernetesVersion
	case live != nil && live.Version != nil:
		return *live.Version
	default:
		return release.Newest.Version()
	}
}
