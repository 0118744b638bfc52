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

// pinsFormat is the newest format that knvet reads, and the one it writes.
const pinsFormat = 1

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
	crd := oneVersion(definition, fmt.Sprintf("%s (%s)", PinsName, from))
	if crd.Kind.Group == "" || crd.Kind.Kind == "" || crd.Malformed || len(crd.Served) != 1 {
		return errors.New("the definition is no CRD that serves one version")
	}
	// A catalogue names each schema KIND_VERSION.json.
	crd.FromCatalog = strings.HasSuffix(from.Path, "_"+crd.Served[0]+".json")
	p[crd.Kind.WithVersion(crd.Served[0])] = &Pin{Provenance: from, CRD: crd}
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
		var from Provenance
		switch format, err := document.root.Get("formatVersion").Int(), document.err; {
		case i == 0 && format > pinsFormat:
			return nil, fmt.Errorf("%s has formatVersion %d, and this knvet reads up to %d; upgrade knvet", path, format, pinsFormat)
		case i == 0 && format < 1:
			document.err = cmp.Or(err, errors.New("formatVersion is missing"))
		case i > 0 && err == nil:
			document.err = cmp.Or(document.root.Get("from").Decode(&from), pins.Add(document.root.Get("definition"), from))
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
	text := bytes.NewBufferString(fmt.Sprintf("%sformatVersion: %d\n", pinsHeader, pinsFormat))
	for _, gvk := range p.Sorted() {
		text.WriteString("---\n")
		encoder := yaml.NewEncoder(text)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(struct {
			From       Provenance `yaml:"from"`
			Definition *yaml.Node `yaml:"definition"`
		}{p[gvk].Provenance, compactYAML(p[gvk].CRD.Manifest())}), encoder.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", gvk.Kind, err)
		}
	}
	return text.Bytes(), nil
}
