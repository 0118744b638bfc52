// Package render holds what all renderers share: their interface, their environment and output,
// and the running and storing of their jobs.
package render

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/store"
)

// Renderer makes a package's documents from its files.
type Renderer interface {
	// Render puts a fault of the files in the output. Its error is for a
	// PermissionError, a limit passed, or a run that was cancelled.
	Render(ctx context.Context, env Env) (*Output, error)
}

// Env is what every renderer of a run works with.
type Env struct {
	Files workspace.FS
	// Root is the directory that no render may read outside of. If it is empty, there is none.
	Root  string
	Allow Permissions
	// Remote holds what has been pulled. It may be nil.
	Remote *remote.Cache
	// Gaps are what the checkout lacks of its repository. It may be nil.
	Gaps *checkout.Gaps
	// Memo holds what renders share of these Files. It may be nil.
	Memo *memo.Scope
	// Timeout is how long one render may take: DefaultTimeout if it is 0.
	Timeout time.Duration
	// Charts gives the renderer of a kustomization's chart. If it is nil, none is rendered.
	Charts func(Chart) Renderer
	// Excluded, if set, reports whether the settings leave out a file that a renderer finds in a directory.
	Excluded func(*manifest.File) bool
	// Cluster is called only by a render that depends on the cluster. It may be nil.
	Cluster func() Cluster
}

// WithFiles returns the environment of renders that see other files, and so share nothing with those of e.
func (e Env) WithFiles(files workspace.FS) Env {
	e.Files, e.Memo = files, &memo.Scope{}
	return e
}

// Chart is a chart that a kustomization names.
type Chart struct {
	ChartConfig
	// Dir is that of the kustomization, as the user is shown it.
	Dir string
	// Entry has the fields of the config, and knows where each is written.
	Entry *manifest.Object
}

// ChartConfig is all that a kustomization says of a chart.
type ChartConfig struct {
	types.HelmGlobals
	types.HelmChart
}

// Cluster is what a chart can ask about the cluster that it is rendered for.
type Cluster struct {
	// Version is nil if nothing states it.
	Version *release.Version
	// APIs are the built-in versions that it serves beyond the release's defaults.
	APIs release.APIs
	// CustomKinds returns what its CRDs serve in a group. It may be nil.
	CustomKinds func(group string) []schema.GroupVersionKind
}

// DefaultTimeout is the default of the setting build-timeout.
const DefaultTimeout = 2 * time.Minute

// MaxMemory is the most that one render may take, in bytes.
const MaxMemory = 2 << 30

// Output is what a renderer made, or why it could not.
type Output struct {
	// Documents are not yet parsed.
	Documents []*manifest.Document
	Failure   *Finding
	// Unchecked is set if the files may be sound, but knvet cannot render them.
	Unchecked *diag.Unchecked
	// Inputs are the absolute paths of the files that it read, also if it failed.
	Inputs []string
	// Warnings describe what builds, though not as its author meant.
	Warnings []Finding
	// Chart is set for a release whose chart was loaded.
	Chart *ChartInfo
	// Outside lists the files that a kustomization loads from outside its own directory.
	Outside []OutsideFile
	// OwnPlugins are the entries of kustomizations that would run knvet, and that the build left out.
	OwnPlugins []manifest.Site
}

// ChartInfo identifies the chart of a release.
type ChartInfo struct {
	Name, Version string
	// VersionSite and Digest, which stands for all its content, are set for a chart in a directory.
	VersionSite manifest.Site
	Digest      store.Digest
}

// Finding is a fault that a render shows, at a position in a document. It names the rule that reports it,
// which for a failure may be left to kustomize-build.
type Finding struct {
	diag.Finding
	Doc *manifest.Document
	// Missing is the path, as its entry gives it, of a file that a build did not find.
	Missing string
}

// FindingAt places a finding at a site.
func FindingAt(site manifest.Site, f diag.Finding) Finding {
	f.At = site.At
	return Finding{Finding: f, Doc: site.Doc}
}

// OutsideFile is a file that kustomize refuses under its default load restriction.
type OutsideFile struct {
	// Site is the entry that loads it, and Name the path as written there.
	manifest.Site
	Name string
}

// Permissions let a render render charts and run other programs. They come
// from flags alone, so that no package can grant them to itself.
type Permissions struct{ Helm, Exec bool }

// PermissionError says that a file asks for what no flag allows.
type PermissionError struct {
	File *manifest.File
	// Asks completes a sentence about the file: "renders a chart".
	Asks string
	Flag Flag
}

// Flag is one that gives a permission.
type Flag string

// The flags.
const (
	EnableHelm Flag = "--enable-helm"
	EnableExec Flag = "--enable-exec"
)

func (e *PermissionError) Error() string {
	return fmt.Sprintf("%s %s; allow that with %s", e.File.Path, e.Asks, e.Flag)
}

// Unchecked says the same of a sync, where the run goes on.
func (e *PermissionError) Unchecked() *diag.Unchecked {
	return &diag.Unchecked{Why: "it " + e.Asks, Help: "allow that with " + string(e.Flag)}
}

// FileAt returns a file of a directory, not yet loaded, that a renderer reads whatever its name.
func FileAt(dir, name string) *manifest.File {
	shown := filepath.Join(dir, name)
	absolute := workspace.Abs(shown)
	return &manifest.File{Name: name, Path: remote.Shown(filepath.ToSlash(shown)), Absolute: absolute, Explicit: true}
}

// InCheckout runs a renderer. A failure is no fault of the repository if the
// render looked for a file in an absent submodule, or in what a sparse checkout leaves out.
func InCheckout(ctx context.Context, env Env, renderer Renderer) (*Output, error) {
	if env.Gaps == nil {
		return renderer.Render(ctx, env)
	}
	watcher := env.Gaps.Watch(env.Files)
	// It shows the same files, so the memo stays.
	env.Files = watcher
	output, err := renderer.Render(ctx, env)
	if err == nil && output.Failure != nil && watcher.Gap() != nil {
		output.Failure, output.Unchecked = nil, watcher.Gap()
	}
	return output, err
}
