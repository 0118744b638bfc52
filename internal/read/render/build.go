package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// building serialises builds, since kustomize takes its OpenAPI schema, its
// transport and its stderr from globals.
var building sync.Mutex

// Kustomize builds the kustomization in a directory.
type Kustomize struct{ Dir string }

// Render implements Renderer.
func (k Kustomize) Render(_ context.Context, env Env) (*Output, error) {
	b, err := newBuild(k.Dir, env.Allow)
	if err != nil {
		return nil, err
	}
	documents, failure, err := b.render()
	return &Output{Documents: documents, Failure: failure, Inputs: slices.Sorted(maps.Keys(b.files))}, err
}

func (b *build) render() ([]*manifest.Document, *Failure, error) {
	resources, cause := b.run()
	if b.refusal != nil {
		return nil, nil, b.refusal
	}
	// kustomize passes on only the text of most errors.
	if cause != nil && strings.Contains(cause.Error(), exec.ErrNotFound.Error()) {
		program := regexp.MustCompile(`"[^"]*": ` + regexp.QuoteMeta(exec.ErrNotFound.Error())).FindString(strings.ReplaceAll(cause.Error(), `\`, ""))
		return nil, nil, fmt.Errorf("building %s: %s", b.dir, program)
	}
	if cause != nil {
		return nil, b.explain(cause), nil
	}
	documents, err := b.trace(resources)
	if err != nil {
		return nil, b.explain(err), nil
	}
	return append(documents, b.references()...), nil, nil
}

// build is the file system that kustomize reads through, so that knvet sees
// each file first.
type build struct {
	filesys.FileSystem
	// dir is as the user gave it, and root is absolute with links resolved.
	dir, root string
	allow     Permissions
	// top is the kustomization being built.
	top *manifest.File
	// read holds what has been read, in order, and files the same by absolute path.
	read  []*manifest.File
	files map[string]*manifest.File
	// plugins marks the files and directories that configure generators, transformers or validators.
	plugins      map[string]bool
	customSchema bool
	// refusal ends the run, and flaw is the first fault that knvet itself noticed.
	refusal error
	flaw    *Failure
}

func newBuild(dir string, allow Permissions) (*build, error) {
	disk := filesys.MakeFsOnDisk()
	root, _, err := disk.CleanedAbs(dir)
	return &build{
		FileSystem: disk, dir: dir, root: root.String(), allow: allow,
		files: map[string]*manifest.File{}, plugins: map[string]bool{},
	}, err
}

func (b *build) run() (resources resmap.ResMap, err error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	if b.allow.Exec {
		options.PluginConfig = types.MakePluginConfig(types.PluginRestrictionsNone, types.BploUseStaticallyLinked)
		options.PluginConfig.FnpLoadingOptions.EnableExec = true
	}
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: b.allow.Helm, Command: "helm"}

	building.Lock()
	defer building.Unlock()
	defer func(transport http.RoundTripper, stderr *os.File) {
		http.DefaultTransport, os.Stderr = transport, stderr
	}(http.DefaultTransport, os.Stderr)
	if !b.allow.Remote {
		http.DefaultTransport = offline{b}
	}
	if !b.allow.Exec {
		// All that kustomize itself writes there is advice on deprecated fields. Writes to a nil file are dropped.
		os.Stderr = nil
	}
	err = parallel.Guard(func() (err error) {
		resources, err = krusty.MakeKustomizer(options).Run(b, b.root)
		return err
	})
	if b.customSchema {
		openapi.ResetOpenAPI()
	}
	return resources, err
}

// ReadFile implements filesys.FileSystem.
func (b *build) ReadFile(path string) ([]byte, error) {
	if b.refusal != nil {
		return nil, b.refusal
	}
	saved, err := workspace.Disk{}.ReadFile(path)
	if err != nil {
		b.refuseLimit(path, err)
		return nil, err
	}
	file := cmp.Or(b.files[path], b.file(path))
	file.SetData(saved)
	if b.files[path] == nil {
		b.read, b.files[path] = append(b.read, file), file
	}
	edited, err := b.inspect(file)
	if edited != nil {
		return edited, err
	}
	return saved, err
}

// refuseLimit ends the run if err says that a limit was passed.
func (b *build) refuseLimit(path string, err error) {
	if limit, past := errors.AsType[tree.LimitError](err); past && b.refusal == nil {
		b.refusal = fmt.Errorf("%s: %w", b.file(path).Path, limit)
	}
}

// file names a path as the user would, from the directory that they gave.
func (b *build) file(absolute string) *manifest.File {
	name, err := filepath.Rel(b.root, absolute)
	if err != nil {
		name = absolute
	}
	return &manifest.File{
		Name: filepath.ToSlash(name), Path: filepath.ToSlash(filepath.Join(b.dir, name)), Absolute: absolute, Explicit: true,
	}
}
