package render

import (
	"context"
	"sync"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/support/worker"
)

// session is what the builds of one run share.
type session struct {
	pool *worker.Pool
	// contents maps the hash of a file to its bytes, so that a file that many builds read is held once.
	contents sync.Map
}

type sessionKey struct{}

// WithWorkers returns a context under which renders run in worker processes, and
// the function that ends those. Only a program that answers to worker.Argument may call it.
// Without it, renders take turns in the calling process, with no limit of time or memory.
func WithWorkers(ctx context.Context) (_ context.Context, stop func()) {
	s := &session{pool: worker.NewPool()}
	return context.WithValue(ctx, sessionKey{}, s), s.pool.Close
}

func sessionOf(ctx context.Context) *session {
	if s, found := ctx.Value(sessionKey{}).(*session); found {
		return s
	}
	return &session{}
}

// Workers returns the pool of the context, or nil.
func Workers(ctx context.Context) *worker.Pool { return sessionOf(ctx).pool }

func (s *session) build(
	ctx context.Context, env Env, request kustomize.Request, files kustomize.Files,
) (*kustomize.Result, error) {
	return kustomize.Job.Run(ctx, s.pool, env.Limits(), request, func(q kustomize.Question) []kustomize.File {
		return files.Open(q.Paths, q.WithData)
	})
}
