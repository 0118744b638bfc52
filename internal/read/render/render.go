// Package render turns templates and overlays into manifests, and traces each
// object back to the file that it came from.
package render

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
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
	Allow Permissions
	// Timeout is how long one render may take.
	Timeout time.Duration
	Cluster Cluster
}

// Cluster is what a chart can ask about the cluster that it is rendered for.
type Cluster struct {
	// Version is nil if nothing states it.
	Version *release.Version
	// Kinds are those that it serves beyond the release's defaults.
	Kinds []schema.GroupVersionKind
}

// Output is what a renderer made, or why it could not.
type Output struct {
	// Documents are not yet parsed.
	Documents []*manifest.Document
	Failure   *Failure
	// Unchecked is set if the files may be sound, but knvet cannot render them.
	Unchecked *diag.Unchecked
	// Inputs are the absolute paths of the files that it read.
	Inputs []string
}

// Permissions let a render run other programs or use the network. They come
// from flags alone, so that no package can grant them to itself.
type Permissions struct{ Helm, Exec, Remote bool }

// PermissionError says that a file asks for what no flag allows.
type PermissionError struct {
	File *manifest.File
	// Asks completes a sentence about the file: "runs Helm".
	Asks, Flag string
}

func (e *PermissionError) Error() string {
	return fmt.Sprintf("%s %s; allow that with %s", e.File.Path, e.Asks, e.Flag)
}
