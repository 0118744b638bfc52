package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// ReadReference reads a file or directory that the settings name, such as CRDs
// or a snapshot. A document that does not parse is an error, and one that is
// no object is passed over. visit is called from several goroutines.
func ReadReference(name string, visit func(*manifest.Object, *tree.Node)) ([]*manifest.Document, error) {
	files, err := referenceFiles(name)
	if err != nil {
		return nil, err
	}
	documents, err := documentsOf(files)
	if err != nil {
		return nil, err
	}
	if err := ParseAll(documents, HabitsOf(settings.Server), visit); err != nil {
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

func referenceFiles(name string) ([]*manifest.File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, manifest.WithoutPath(err))
	}
	if !info.IsDir() {
		file, err := namedFile(name, info)
		return []*manifest.File{file}, err
	}
	root, err := newDirectory(name, nil)
	return slices.DeleteFunc(root.manifests(".", true, ignoreState{}), func(f *manifest.File) bool {
		return !Reads(settings.Server, f) || known.IsKustomization(f.Name)
	}), err
}

// ReadConfig reads the file that --config names.
func ReadConfig(name string) (*settings.Config, error) {
	documents, err := ReadReference(name, func(*manifest.Object, *tree.Node) {})
	if err != nil {
		return nil, err
	}
	objects := manifest.Objects(documents)
	if i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.Kind == settings.Kind }); i >= 0 {
		return new(configOf(objects[i])), nil
	}
	if len(objects) == 1 && objects[0].Is(known.ConfigMap) {
		return new(configOf(objects[0])), nil
	}
	return nil, fmt.Errorf("%s holds no config: it needs apiVersion %s and kind %s", name, settings.APIVersion, settings.Kind)
}

func configOf(object *manifest.Object) settings.Config {
	file := object.Doc.File
	config := settings.Config{Object: object.Tree(), File: file.Path, Line: object.Doc.Line}
	if file.Absolute != "" {
		config.Dir = filepath.Dir(file.Path)
	}
	return config
}
