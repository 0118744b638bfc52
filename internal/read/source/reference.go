package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// ReadReference reads a file or directory that the settings name, such as CRDs
// or a snapshot. A document that does not parse is an error, and one that is
// no object is passed over.
func ReadReference(ctx context.Context, from workspace.FS, name string) ([]*manifest.Document, error) {
	files, err := ReferenceFiles(from, name)
	if err != nil {
		return nil, err
	}
	return ParseReferences(ctx, from, files)
}

// ParseReferences is ReadReference for some of the ReferenceFiles.
func ParseReferences(ctx context.Context, from workspace.FS, files []*manifest.File) ([]*manifest.Document, error) {
	documents, err := Documents(ctx, from, files)
	if err != nil {
		return nil, err
	}
	if documents, err = manifest.ParseAll(ctx, documents, manifest.ParseOptions{ItemsInherit: true}); err != nil {
		return nil, err
	}
	for _, document := range documents {
		for _, defect := range document.Defects {
			if syntax, isSyntax := errors.AsType[*tree.SyntaxError](defect.Err); isSyntax {
				return nil, fmt.Errorf("%s: %w; %s", document.Where(), syntax, document.SyntaxHelp(syntax))
			}
			if defect.Cause == manifest.Unparsable {
				return nil, fmt.Errorf("%s: %w", document.Where(), defect.Err)
			}
		}
	}
	return documents, nil
}

// ReferenceFiles lists what ReadReference would read.
func ReferenceFiles(from workspace.FS, name string) ([]*manifest.File, error) {
	info, err := from.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, workspace.WithoutPath(err))
	}
	if !info.IsDir() {
		file, err := NamedFile(name, info)
		return []*manifest.File{file}, err
	}
	return slices.DeleteFunc(NewDirectory(from, name, nil).Manifests(), func(f *manifest.File) bool {
		return !f.Explicit && (f.IsKptfile() || f.IsHidden()) || known.IsKustomization(f.Name)
	}), nil
}
