// Package kustomizer renders a kustomization. Package kustomize does the build, in a worker. This one reads the
// files for it, words its failures and warnings, and traces each field to the line that set it.
package kustomizer

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Renderer builds the kustomization in a directory.
type Renderer struct {
	Dir string
	// Top stands in for the kustomization of Dir, which need not have one. It may be nil.
	Top *Kustomization
	// Input are objects that come before the top's resources, as a chart's do under
	// a post-renderer. Findings in what the build leaves as it is point where they did.
	Input []*manifest.Document
	// RootOnly is kustomize's default load restriction: a kustomization may
	// load files only from its own directory. Bases may lie anywhere.
	// It also refuses a top that is empty, as kustomize does by default.
	RootOnly bool
	// NoRemoteBases is the flag of that name of kustomize-controller.
	NoRemoteBases bool
	// NumericKeys is set if the applier takes a key that is a number for text.
	NumericKeys bool
	// NoPlugins is set if the applier has none, not even KSOPS, for which knvet otherwise stands in.
	NoPlugins bool
	// Within is the directory that the build may not leave, in place of Env.Root.
	Within string
}

// Kustomization is a kustomization that an applier generates or edits.
type Kustomization struct {
	types.Kustomization
	// File is the one that was edited, or nil. An entry that SetBy was not told
	// of is looked for there by its position, so add to lists at their end.
	File *manifest.File

	setters []setter
}

type setter struct {
	entry  diag.Path
	object *manifest.Object
	field  diag.Path
}

// SetBy says that an entry of the kustomization, such as patches[2] or namespace, is written at a
// field of an object. What lies below the entry is looked for below the field, as far as that goes.
// An empty entry stands for all that is written nowhere else, such as generated resources.
func (k *Kustomization) SetBy(entry diag.Path, object *manifest.Object, field diag.Path) {
	k.setters = append(k.setters, setter{entry, object, field})
}

// setterOf returns the last setter of the longest entry that holds the path, or nil.
func (k *Kustomization) setterOf(path diag.Path) (best *setter) {
	for i, s := range k.setters {
		if path.HasPrefix(s.entry) && (best == nil || len(s.entry) >= len(best.entry)) {
			best = &k.setters[i]
		}
	}
	return best
}

// KustomizationFile returns the kustomization of a directory with its content, or nil if it has none.
func KustomizationFile(files workspace.FS, dir string) *manifest.File {
	for _, name := range known.KustomizationNames {
		if file := render.FileAt(dir, name); workspace.HasFile(files, file.Absolute) {
			file.Load(files)
			return file
		}
	}
	return nil
}
