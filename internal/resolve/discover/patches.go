package discover

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

var patchWord = regexp.MustCompile(`(?i)(^|[^a-z])patch(es)?[^a-z]`)

// kustomizationAbove returns the directory of the nearest one, or "".
func (s *survey) kustomizationAbove(file *manifest.File) string {
	for dir := range workspace.Upward(filepath.Dir(file.Absolute)) {
		if s.index.Kustomization(dir) != nil {
			return dir
		}
	}
	return ""
}

// isUnusedPatch reports whether a file that nothing reads is a patch for certain:
// by a directive in it, or by the word in its path below a kustomization.
func (s *survey) isUnusedPatch(file *manifest.File) bool {
	dir := s.kustomizationAbove(file)
	return bytes.Contains(file.Data, []byte("$patch:")) || (dir != "" && patchWord.MatchString(file.Absolute[len(dir):]))
}

// mayBePatch reports whether an object that nothing reads is a patch, if it turns out to lack a required field.
func (s *survey) mayBePatch(o *manifest.Object) bool {
	file := o.Doc.File
	hasNamesake := len(s.index.Named(o.GroupKind(), o.Name)) > 1
	return patchWord.MatchString(file.Name) || s.kustomizationAbove(file) != "" || hasNamesake
}

// patchEntry is a patch or an image of a kustomization, by where it is written.
type patchEntry struct {
	file string
	line int
	at   diag.Position
}

// patchSource is what gives patches to the syncs that use it: a file that they read, or the object that declares them.
type patchSource struct{ file, kind, name string }

// dropSharedPatchWarnings removes the warning of each patch that matches nothing in one sync, and something in another.
func dropSharedPatchWarnings(syncs []*Sync) {
	users := map[patchSource]int{}
	unmatchedIn := map[patchEntry]int{}
	for _, sync := range syncs {
		if sync.isUnbuilt() {
			continue
		}
		for source := range patchSourcesOf(sync) {
			users[source]++
		}
		for entry := range unmatchedEntriesOf(sync) {
			unmatchedIn[entry]++
		}
	}
	for _, sync := range syncs {
		matchesElsewhere := func(w render.Finding) bool {
			return isUnmatched(w) && unmatchedIn[entryOf(w)] < users[patchSourceOf(sync, w)]
		}
		sync.Package.RenderWarnings = slices.DeleteFunc(slices.Clone(sync.Package.RenderWarnings), matchesElsewhere)
	}
}

func isUnmatched(w render.Finding) bool {
	return w.Rule == kustomizer.UnmatchedPatch || w.Rule == kustomizer.UnmatchedImage
}

func entryOf(w render.Finding) patchEntry { return patchEntry{w.Doc.File.Absolute, w.Doc.Line, w.At} }

func unmatchedEntriesOf(sync *Sync) map[patchEntry]bool {
	entries := map[patchEntry]bool{}
	for _, w := range sync.Package.RenderWarnings {
		if isUnmatched(w) {
			entries[entryOf(w)] = true
		}
	}
	return entries
}

func patchSourcesOf(sync *Sync) map[patchSource]bool {
	sources := map[patchSource]bool{}
	for _, path := range sync.Package.Inputs {
		sources[patchSource{file: path}] = true
	}
	if o := sync.Declaration.Object; o != nil {
		sources[patchSource{o.Doc.File.Absolute, o.Kind, o.Name}] = true
	}
	return sources
}

// patchSourceOf returns no source for a patch that another sync has added to the declaration.
func patchSourceOf(sync *Sync, w render.Finding) patchSource {
	file := w.Doc.File.Absolute
	if o := sync.Declaration.Object; o != nil && o.Doc.File.Absolute == file {
		return patchSource{file, o.Kind, o.Name}
	}
	if slices.Contains(sync.Package.Inputs, file) {
		return patchSource{file: file}
	}
	return patchSource{}
}
