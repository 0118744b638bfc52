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
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// building serialises builds, since kustomize takes its OpenAPI schema, its
// transport and its stderr from globals.
var building sync.Mutex

// Render implements Renderer.
func (k Kustomize) Render(_ context.Context, env Env) (*Output, error) {
	b, err := newBuild(k, env)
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
	from      workspace.FS
	bound     string
	rootOnly  bool
	// given stands in for files, and inputs are the documents among them.
	given  map[string][]byte
	inputs map[string]*manifest.Document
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

func newBuild(k Kustomize, env Env) (_ *build, err error) {
	b := &build{
		FileSystem: filesys.MakeFsOnDisk(), from: env.Files, dir: k.Dir, root: workspace.RealPath(env.Files, k.Dir), allow: env.Allow,
		files: map[string]*manifest.File{}, plugins: map[string]bool{}, rootOnly: k.RootOnly,
		given: map[string][]byte{}, inputs: map[string]*manifest.Document{},
	}
	if bound := cmp.Or(k.Within, env.Root); bound != "" && !env.Allow.Remote && !env.Allow.Helm {
		b.bound = workspace.RealPath(env.Files, bound)
	}
	if k.Top == nil {
		return b, nil
	}
	top := k.Top.Kustomization
	top.Resources = nil
	for i, document := range k.Input {
		if name := fmt.Sprintf(".input-%d.yaml", i); len(document.Parse(manifest.ParseOptions{}).Objects) > 0 {
			path := filepath.Join(b.root, name)
			top.Resources, b.given[path], b.inputs[path] = append(top.Resources, name), document.Data, document
		}
	}
	top.Resources = append(top.Resources, k.Top.Resources...)
	name := "kustomization.yaml"
	if file := KustomizationFile(env.Files, k.Dir); file != nil {
		name = file.Name
	}
	b.given[filepath.Join(b.root, name)], err = yaml.Marshal(top)
	return b, err
}

// CleanedAbs implements filesys.FileSystem.
func (b *build) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if b.given[path] == nil {
		var err error
		if path, err = b.from.EvalSymlinks(path); err != nil {
			return "", "", err
		}
	}
	if workspace.IsDir(b.from, path) {
		return filesys.ConfirmedDir(path), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}

// Exists implements filesys.FileSystem.
func (b *build) Exists(path string) bool {
	_, err := b.from.Stat(path)
	return err == nil
}

func (b *build) load(path string) ([]byte, error) {
	if data := b.given[path]; data != nil {
		return data, nil
	}
	if inside, err := filepath.Rel(b.bound, workspace.RealPath(b.from, path)); b.bound != "" && (err != nil || !filepath.IsLocal(inside)) {
		return nil, fmt.Errorf("%s lies outside the repository", path)
	}
	return b.from.ReadFile(path)
}

func (b *build) run() (resources resmap.ResMap, err error) {
	options := krusty.MakeDefaultOptions()
	if !b.rootOnly {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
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
	saved, err := b.load(path)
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
