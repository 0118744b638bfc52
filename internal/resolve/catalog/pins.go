package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// PinsName is the file, at the root of a repository, that knvet crds pull writes.
const PinsName = ".knvet-crds"

// pinsFormat is the newest format that knvet reads. It adds retired versions and templates to format 1.
const pinsFormat = 2

const pinsHeader = "# Definitions of custom kinds, written by knvet crds pull. Commit this file.\n"

// Pins is what .knvet-crds holds. Users store that file: never change a field.
type Pins map[schema.GroupVersionKind]*Pin

// Pin is the definition of one kind at one version, and the commit that it was taken from.
type Pin struct {
	Provenance
	CRD *CRD
}

// Provenance is a file in a Git repository.
type Provenance struct {
	URL string `json:"url" yaml:"url"`
	// Ref is the branch or tag that led to the commit. It is empty for the default branch.
	Ref    string `json:"ref,omitempty" yaml:"ref,omitempty"`
	Commit string `json:"commit" yaml:"commit"`
	Path   string `json:"path" yaml:"path"`
}

// String gives the repository, and its tag or commit.
func (p Provenance) String() string {
	return p.URL + " at " + cmp.Or(p.Ref, p.Commit[:min(len(p.Commit), 12)])
}

// Add pins a CRD manifest that has a single version, in place of any earlier pin of that.
func (p Pins) Add(definition *tree.Node, from Provenance) error {
	crd := oneVersion(definition, from.origin())
	if crd.Kind.Group == "" || crd.Kind.Kind == "" || crd.Malformed || len(crd.Served) != 1 {
		return errors.New("the definition is no CRD that serves one version")
	}
	// A catalogue names each schema KIND_VERSION.json.
	crd.FromCatalog = strings.HasSuffix(from.Path, "_"+crd.Served[0]+".json")
	p[crd.Kind.WithVersion(crd.Served[0])] = &Pin{Provenance: from, CRD: crd}
	return nil
}

// AddTemplate pins a ConstraintTemplate for one version of its constraints. Their parameters are not held to it.
func (p Pins) AddTemplate(template *tree.Node, version string, from Provenance) error {
	crd := fromTemplate(nil, template.Get("spec", "crd", "spec"))
	if crd.Kind.Kind == "" || !crd.Serves(version) {
		return errors.New("a template needs a kind, and a version of Gatekeeper's constraints")
	}
	crd.Origin, crd.Served = from.origin(), []string{version}
	crd.Manifest, crd.LibraryTemplate = nil, template
	p[crd.Kind.WithVersion(version)] = &Pin{Provenance: from, CRD: crd}
	return nil
}

// retirement is the stored form of a version that a kind's CRD no longer serves.
type retirement struct {
	Group   string `json:"group" yaml:"group"`
	Kind    string `json:"kind" yaml:"kind"`
	Version string `json:"version" yaml:"version"`
	// Served lists the versions that the CRD does serve.
	Served []string `json:"served" yaml:"served,flow"`
}

// Retire pins that a kind's CRD serves other versions, and not this one.
func (p Pins) Retire(gvk schema.GroupVersionKind, served []string, from Provenance) {
	crd := &CRD{Kind: gvk.GroupKind(), Origin: from.origin(), Served: served, Retired: gvk.Version}
	p[gvk] = &Pin{Provenance: from, CRD: crd}
}

func (p Provenance) origin() string { return fmt.Sprintf("%s (%s)", PinsName, p) }

// addStored adds the pin that one document of the file holds.
func (p Pins) addStored(document *tree.Node) error {
	var from Provenance
	if err := document.Get("from").Decode(&from); err != nil {
		return err
	}
	if template := document.Get("template"); template.IsSet() {
		return p.AddTemplate(template, document.Get("version").Str(), from)
	}
	if !document.Get("retired").IsSet() {
		return p.Add(document.Get("definition"), from)
	}
	var r retirement
	if err := document.Get("retired").Decode(&r); err != nil {
		return err
	}
	if r.Group == "" || r.Kind == "" || r.Version == "" || len(r.Served) == 0 {
		return errors.New("a retired version needs a group, a kind, a version and the served versions")
	}
	p.Retire(schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}, r.Served, from)
	return nil
}

// ReadPins reads a file that Marshal wrote. One that does not exist has no pins.
func ReadPins(files workspace.FS, path string) (Pins, error) {
	file := &manifest.File{Path: path, Absolute: path}
	switch file.Load(files); {
	case errors.Is(file.Err, fs.ErrNotExist):
		return Pins{}, nil
	case file.Err != nil:
		return nil, fmt.Errorf("%s: %w", path, file.Err)
	}
	type parsed struct {
		root *tree.Node
		err  error
	}
	pins, documents := Pins{}, file.Documents()
	for i, document := range parallel.Map(documents, func(d *manifest.Document) (p parsed) {
		p.root, _, p.err = tree.Parse(d.Data, tree.YAML12)
		return p
	}) {
		switch format, err := document.root.Get("formatVersion").Int(), document.err; {
		case i == 0 && format > pinsFormat:
			return nil, fmt.Errorf("%s has formatVersion %d, and this knvet reads up to %d; upgrade knvet", path, format, pinsFormat)
		case i == 0 && format < 1:
			document.err = cmp.Or(err, errors.New("formatVersion is missing"))
		case i > 0 && err == nil:
			document.err = pins.addStored(document.root)
		}
		if document.err != nil {
			return nil, fmt.Errorf("%s: %w; restore the file, or delete it and run knvet crds pull", documents[i].Where(), document.err)
		}
	}
	return pins, nil
}

// Sorted lists the pinned kinds by group, kind and version.
func (p Pins) Sorted() []schema.GroupVersionKind {
	return slices.SortedFunc(maps.Keys(p), CompareKinds)
}

// CompareKinds orders by group, kind and version.
func CompareKinds(a, b schema.GroupVersionKind) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Version, b.Version))
}

// Marshal returns the file: a header and a YAML document for each pin. The same pins give the same bytes.
func (p Pins) Marshal() ([]byte, error) {
	// A file that needs nothing newer stays readable to the releases that know only format 1.
	format := 1
	var documents bytes.Buffer
	for _, gvk := range p.Sorted() {
		stored := storedPin{From: p[gvk].Provenance}
		switch crd := p[gvk].CRD; {
		case crd.LibraryTemplate != nil:
			stored.Version, stored.Template = gvk.Version, compactYAML(crd.LibraryTemplate)
		case crd.Retired != "":
			stored.Retired = &retirement{Group: gvk.Group, Kind: gvk.Kind, Version: gvk.Version, Served: crd.Served}
		default:
			stored.Definition = compactYAML(crd.Manifest())
		}
		if stored.Definition == nil {
			format = pinsFormat
		}
		documents.WriteString("---\n")
		encoder := yaml.NewEncoder(&documents)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(stored), encoder.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", gvk.Kind, err)
		}
	}
	return fmt.Appendf(nil, "%sformatVersion: %d\n%s", pinsHeader, format, &documents), nil
}

type storedPin struct {
	From       Provenance  `yaml:"from"`
	Definition *yaml.Node  `yaml:"definition,omitempty"`
	Retired    *retirement `yaml:"retired,omitempty"`
	Version    string      `yaml:"version,omitempty"`
	Template   *yaml.Node  `yaml:"template,omitempty"`
}
