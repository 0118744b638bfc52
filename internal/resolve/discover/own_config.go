package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/setters"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Config returns the Knvet object at the top of the package, with the settings of the
// Kptfile's knvet validator laid over it, or nil. It passes over the shared files.
func (in *Input) Config(
	ctx context.Context, from workspace.FS, shared []string, exclude []source.Glob,
) (*settings.Config, error) {
	if in.list != nil {
		if in.list.Config.Get("kind").Str() != settings.Kind {
			return nil, nil
		}
		return &settings.Config{Object: in.list.Config, File: "functionConfig"}, nil
	}
	if in.dir != "" {
		top := source.NewDirectory(from, in.dir, nil)
		in.files = slices.DeleteFunc(top.TopManifests(), func(f *manifest.File) bool {
			return source.MatchAny(exclude, f.Name, f.Absolute) && !isReadIfExcluded(f)
		})
	}
	if err := source.Load(ctx, from, in.files); err != nil {
		return nil, err
	}
	own, err := knvetObjectIn(from, in.files, shared)
	if ofValidator := validatorConfig(from, in.files, shared); ofValidator != nil {
		if own == nil || own.File != ofValidator.File {
			ofValidator.Under = own
		}
		return ofValidator, err
	}
	return own, err
}

func knvetObjectIn(from workspace.FS, files []*manifest.File, shared []string) (*settings.Config, error) {
	var configs []*manifest.Object
	for _, file := range files {
		if found := source.ObjectsOfKind(file, known.Knvet.Kind); len(found) > 0 && !isShared(from, file, shared) {
			configs = append(configs, found...)
		}
	}
	switch len(configs) {
	case 0:
		return nil, nil
	case 1:
		return new(settings.ConfigOf(configs[0])), nil
	default:
		return nil, fmt.Errorf("%s and %s both hold a %s config; choose one with --config",
			configs[0].Doc.Where(), configs[1].Doc.Where(), settings.Kind)
	}
}

// validatorConfig returns what a Kptfile among the files gives knvet as a validator, or nil.
func validatorConfig(from workspace.FS, files []*manifest.File, shared []string) *settings.Config {
	i := slices.IndexFunc(files, (*manifest.File).IsKptfile)
	if i < 0 {
		return nil
	}
	config := setters.ValidatorConfig(from, files[i], files, "knvet")
	if config == nil || isShared(from, config.Doc.File, shared) {
		return nil
	}
	return new(settings.ConfigOf(config))
}

func isShared(from workspace.FS, file *manifest.File, shared []string) bool {
	return slices.Contains(shared, filepath.Join(workspace.RealPath(from, filepath.Dir(file.Absolute)), filepath.Base(file.Absolute)))
}
