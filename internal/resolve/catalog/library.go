package catalog

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Library is the CRDs and schema catalogues that the crds setting names.
type Library struct {
	// Shadowed lists the CRDs that differ from an earlier one of the same kind.
	Shadowed []Shadow
	// Useless lists the paths that hold files and define nothing.
	Useless []string

	paths []libraryPath
}

// libraryPath is what one path of the setting defines.
type libraryPath struct {
	crds    []*CRD
	schemas *schemaFiles
	pins    Pins
}

// Shadow is a CRD that loses to another.
type Shadow struct{ Loser, Winner *CRD }

// LoadLibrary reads the CRDs in files and directories, and lists the JSON schemas
// there. No schema of either sort is looked at until an object needs it.
func LoadLibrary(ctx context.Context, files workspace.FS, paths []string) (*Library, error) {
	library, first := &Library{}, map[schema.GroupKind]*CRD{}
	for _, path := range paths {
		found, err := loadPath(ctx, files, path)
		if err != nil {
			return nil, fmt.Errorf("crds: %w", err)
		}
		for _, crd := range found.crds {
			if winner := first[crd.Kind]; winner == nil {
				first[crd.Kind] = crd
			} else if !reflect.DeepEqual(crd.spec(), winner.spec()) {
				library.Shadowed = append(library.Shadowed, Shadow{Loser: crd, Winner: winner})
			}
		}
		if len(found.crds)+len(found.pins) == 0 && !found.schemas.definesAny() && holdsFiles(files, path) {
			library.Useless = append(library.Useless, path)
		}
		library.paths = append(library.paths, found)
	}
	return library, nil
}

func loadPath(ctx context.Context, from workspace.FS, path string) (libraryPath, error) {
	files, err := source.ReferenceFiles(from, path)
	if err != nil {
		return libraryPath{}, err
	}
	if isPinsFile(from, path) {
		schemas, _ := findSchemas(from, nil)
		pins, err := ReadPins(from, path)
		return libraryPath{schemas: schemas, pins: pins}, err
	}
	schemas, others := findSchemas(from, files)
	documents, err := source.ParseReferences(ctx, from, others)
	if err != nil {
		return libraryPath{}, err
	}
	crds := parallel.Map(manifest.Objects(documents), NewCRD)
	crds = slices.DeleteFunc(crds, func(crd *CRD) bool { return crd == nil })
	return libraryPath{crds: crds, schemas: schemas}, nil
}

// isPinsFile goes by the name, or by the header of a copy under another name.
func isPinsFile(from workspace.FS, path string) bool {
	file := &manifest.File{Absolute: path}
	file.Load(from)
	hasHeader := bytes.HasPrefix(file.Data, []byte(strings.TrimSpace(pinsHeader)))
	return file.Err == nil && (filepath.Base(path) == PinsName || hasHeader)
}

// holdsFiles does not count a placeholder such as .gitkeep.
func holdsFiles(files workspace.FS, path string) bool {
	entries, err := files.ReadDir(path)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), ".") && (!entry.IsDir() || holdsFiles(files, filepath.Join(path, entry.Name())))
	})
}

func (c *CRD) spec() any { return c.Source.Tree().Get("spec").Plain() }

// Definitions returns every CRD, and the schemas of the wanted kinds, strongest first.
func (l *Library) Definitions(wanted []schema.GroupVersionKind) (crds []*CRD, err error) {
	for _, path := range l.paths {
		crds = append(crds, path.crds...)
		for _, gvk := range wanted {
			crd, err := path.schemas.find(gvk)
			if err != nil {
				return nil, fmt.Errorf("crds: %w", err)
			}
			crds = append(crds, crd)
			if pin := path.pins[gvk]; pin != nil {
				crds = append(crds, pin.CRD)
			}
		}
	}
	return crds, nil
}

// SchemasIn lists the JSON schemas of a group. Their kinds are in lower case, as the files' names are.
func (l *Library) SchemasIn(group string) (kinds []schema.GroupVersionKind) {
	for _, path := range l.paths {
		kinds = slices.AppendSeq(kinds, maps.Keys(path.schemas.byGroup[group]))
	}
	return kinds
}
