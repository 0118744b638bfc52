package settings

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
)

// ReadConfig reads the file that --config names.
func ReadConfig(ctx context.Context, files workspace.FS, name string) (*Config, error) {
	documents, err := source.ReadReference(ctx, files, name)
	if err != nil {
		return nil, err
	}
	objects := manifest.Objects(documents)
	if i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.Kind == Kind }); i >= 0 {
		return new(ConfigOf(objects[i])), nil
	}
	if len(objects) == 1 && objects[0].Is(known.ConfigMap) {
		return new(ConfigOf(objects[0])), nil
	}
	return nil, fmt.Errorf("%s holds no config: it needs apiVersion %s and kind %s", name, APIVersion, Kind)
}

// ConfigOf returns the config that an object is.
func ConfigOf(object *manifest.Object) Config {
	file := object.Doc.File
	config := Config{Object: object.Tree(), Source: object, File: file.Path, Line: object.Doc.Line}
	if file.Absolute != "" {
		config.Dir = filepath.Dir(file.Path)
	}
	return config
}
