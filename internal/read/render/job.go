package render

import (
	"cmp"
	"context"

	"github.com/knvet/knvet/internal/support/child"
	"github.com/knvet/knvet/internal/support/store"
	"github.com/knvet/knvet/internal/support/worker"
)

// Job is the costly part of a render: a function from a recipe to plain data.
// It reads nothing itself and asks its caller instead, so its result can be stored with the answers' digests.
type Job[Recipe, Question, Answer, Result any] struct {
	work    worker.Job[Recipe, Question, Answer, Result]
	results store.TracedTable[limited[Recipe], Question, Answer, Result]
}

// limited is a recipe with its limits, since a render that passes under some may fail under others.
type limited[Recipe any] struct {
	Recipe Recipe
	Limits child.Limits
}

// NewJob returns a job whose results are stored. Call it to initialize a package's variable.
func NewJob[Recipe, Question, Answer, Result any](
	work worker.Job[Recipe, Question, Answer, Result],
) Job[Recipe, Question, Answer, Result] {
	results := store.NewTracedTable[limited[Recipe], Question, Answer, Result](work.Name())
	return Job[Recipe, Question, Answer, Result]{work, results}
}

// Run returns the stored result if the recipe and the answers are the same, and otherwise does the job.
// Its errors are those of worker.Job.
func (j Job[Recipe, Question, Answer, Result]) Run(
	ctx context.Context, runner Runner, recipe Recipe, answer func(Question) Answer,
) (Result, error) {
	work := func(ask func(Question) Answer) (Result, error) {
		return j.work.Run(ctx, runner.pool, runner.limits, recipe, ask)
	}
	return j.results.Get(runner.Store, limited[Recipe]{recipe, runner.limits}, answer, work)
}

// Runner is where jobs run, and where their results are kept.
type Runner struct {
	// Store may be nil.
	Store  *store.Store
	pool   *worker.Pool
	limits child.Limits
}

// Runner returns that of the run that ctx belongs to.
func (e Env) Runner(ctx context.Context) Runner {
	limits := child.Limits{Time: cmp.Or(e.Timeout, DefaultTimeout), Memory: MaxMemory}
	return Runner{store.From(ctx), Workers(ctx), limits}
}

type poolKey struct{}

// WithWorkers returns a context under which renders run in worker processes, and
// the function that ends those. Only a program that answers to worker.Argument may call it.
// Without it, renders take turns in the calling process, with no limit of time or memory.
func WithWorkers(ctx context.Context) (_ context.Context, stop func()) {
	pool := worker.NewPool()
	return context.WithValue(ctx, poolKey{}, pool), pool.Close
}

// Workers returns the pool of the context, or nil.
func Workers(ctx context.Context) *worker.Pool {
	pool, _ := ctx.Value(poolKey{}).(*worker.Pool)
	return pool
}
