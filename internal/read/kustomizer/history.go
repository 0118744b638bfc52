package kustomizer

import (
	"context"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/store"
)

// A history is an object as each step of a build left it. Recording that slows a build, so it is a second recipe,
// which is asked for only to place a finding. It has the files and the plugins' outputs of the first.
var histories = store.NewTable[historyRecipe, history]("history").Shared()

type historyRecipe struct {
	// Build is the digest of a buildInputs.
	Build  store.Digest
	Object int
}

type buildInputs struct {
	Request kustomize.Request
	Paths   []string
	Files   []kustomize.File
}

type history struct {
	Versions []packedVersion
	// Transient is set if the build's result is.
	Transient bool
}

// IsTransient implements store.Transient.
func (h history) IsTransient() bool { return h.Transient || len(h.Versions) == 0 }

type packedVersion struct {
	Step   kustomize.Step
	Object tree.Packed
}

type version struct {
	step kustomize.Step
	root *tree.Node
}

// versionsOf returns those of an object of the output, or none if the build does not repeat itself.
// The caller holds b.locating.
func (b *build) versionsOf(object int) (versions []version) {
	if b.digest == (store.Digest{}) {
		b.digest = store.DigestOf(buildInputs{b.request, b.result.Reads, b.Open(b.result.Reads, false)})
	}
	stored := histories.Get(b.runner.Store, historyRecipe{b.digest, object}, func() history {
		h := history{Transient: b.result.Transient}
		for _, v := range b.recordedVersions(object) {
			root, _, _ := tree.ParseJSON(v.JSON)
			h.Versions = append(h.Versions, packedVersion{v.Step, root.Pack()})
		}
		return h
	})
	for _, v := range stored.Versions {
		versions = append(versions, version{v.Step, v.Object.Unpack()})
	}
	return versions
}

// recordedVersions leaves out the large objects for as long as none of them is asked for.
func (b *build) recordedVersions(object int) []kustomize.Version {
	if len(b.result.Objects[object].JSON) <= kustomize.SmallObject {
		if objects := b.record(kustomize.SmallHistory); objects == nil {
			return nil
		} else if len(objects[object].History) > 0 {
			return objects[object].History
		}
	}
	if objects := b.record(kustomize.FullHistory); objects != nil {
		return objects[object].History
	}
	return nil
}

// record returns the objects of the build with their histories, or nil.
func (b *build) record(scope kustomize.History) []kustomize.Object {
	if objects, tried := b.recorded[scope]; tried {
		return objects
	}
	request := b.request
	request.History = scope
	b.recorded[scope] = nil
	// The end of the run closes the pool of workers, which ends this job too.
	result, err := b.run(context.Background(), request)
	if err == nil && len(result.Objects) == len(b.result.Objects) {
		b.recorded[scope] = result.Objects
	}
	return b.recorded[scope]
}
