package render

import (
	"context"
	"sync"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/kustomize/worker"
)

// session is what the builds of one run share.
type session struct {
	pool *worker.Pool
	// contents maps the hash of a file to its bytes, so that a file that many builds read is held once.
	contents sync.Map
}

type sessionKey struct{}

// WithWorkers returns a context under which kustomize builds run in worker processes, and
// the function that ends those. Only a program that answers to worker.Argument may call it.
// Without it, builds take turns in the calling process, with no limit of time or memory.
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

// inProcess is held during a build without workers.
var inProcess sync.Mutex

func (s *session) build(ctx context.Context, env Env, request kustomize.Request, files kustomize.Files) (*kustomize.Result, error) {
	if s.pool != nil {
		return s.pool.Build(ctx, request, files, env.limits())
	}
	inProcess.Lock()
	defer inProcess.Unlock()
	return kustomize.NewBuilder().Build(request, files), ctx.Err()
}
