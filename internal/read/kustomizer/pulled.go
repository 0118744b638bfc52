package kustomizer

import (
	"errors"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

// findPulled tells the next build what the cache has of some remote bases and files, and lets it read those.
func (b *build) findPulled(cache *remote.Cache, refs []remote.Ref) {
	for _, ref := range refs {
		if b.NoRemoteBases && ref.Kind == remote.Git {
			b.request.Pulled[ref] = kustomize.Pulled{Forbidden: true}
			continue
		}
		path, err := cache.Find(ref)
		answer := kustomize.Pulled{Path: path}
		if notFound, isAnswer := errors.AsType[*remote.NotFoundError](err); isAnswer {
			answer.NotOnServer = notFound.Problem
		} else if err == nil {
			b.pulled[path] = true
		}
		b.request.Pulled[ref] = answer
	}
}

// whyNotPulled returns the cause of the first thing that a build went on without, or nil.
func whyNotPulled(cache *remote.Cache, refs []remote.Ref) *diag.Unchecked {
	for _, ref := range refs {
		_, err := cache.Find(ref)
		if missing, isMissing := errors.AsType[*remote.MissingError](err); isMissing {
			return missing.Unchecked()
		}
	}
	return nil
}

// inPulled returns the Env for a render that reads only a pulled repository.
func inPulled(e render.Env, top string) render.Env {
	files := workspace.NewBoundary(workspace.Disk{})
	files.AddRepository(top)
	e = e.WithFiles(files)
	e.Root = top
	return e
}
