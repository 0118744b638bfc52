// Package worker runs jobs, such as renders, in processes of the same program. They run in parallel there, and one
// that hangs, swells or overflows its stack can be ended alone.
package worker

import (
	"context"
	"encoding/gob"
	"sync"

	"github.com/knvet/knvet/internal/support/child"
)

// Handler does one job. It has no files or network of its own, and calls ask for whatever the request lacks.
type Handler[Request, Question, Answer, Result any] func(request Request, ask func(Question) Answer) Result

// Job is a kind of work. Its four types cross a pipe, so they are plain data.
type Job[Request, Question, Answer, Result any] struct {
	name       string
	newHandler func() Handler[Request, Question, Answer, Result]
}

// jobs holds, by name, what a worker calls once to get the function that serves each job of that kind.
var jobs = map[string]func(*pipes) func(){}

// Define adds a kind of job. Call it to initialize a package's variable, so that every worker knows the name.
// A worker keeps the handler that newHandler gives, and with it any cache.
func Define[Request, Question, Answer, Result any](
	name string, newHandler func() Handler[Request, Question, Answer, Result],
) Job[Request, Question, Answer, Result] {
	jobs[name] = func(parent *pipes) func() {
		handle := newHandler()
		ask := func(question Question) Answer {
			parent.send(report[Question, Result]{Question: question})
			return receive[Answer](parent)
		}
		return func() {
			result := handle(receive[Request](parent), ask)
			parent.send(report[Question, Result]{Done: true, Result: result})
		}
	}
	return Job[Request, Question, Answer, Result]{name, newHandler}
}

// Name returns the name that the job was defined with.
func (j Job[Request, Question, Answer, Result]) Name() string { return j.name }

// order precedes each request.
type order struct {
	Job string
	// Memory is the most that the job may take.
	Memory int64
}

// message wraps a request or an answer, since gob cannot send every type by itself.
type message[T any] struct{ Value T }

// report is a message from a worker: a question, or at last the result.
type report[Question, Result any] struct {
	Done     bool
	Question Question
	Result   Result
}

// inProcess is held during a job without a pool, since the libraries that jobs use have global state.
var inProcess sync.Mutex

// Run does a job in one of the pool's workers, and answers its questions. If the worker must be ended, the error is
// a *child.LimitError or that of ctx. If it ends by itself, the error is a CrashError.
//
// With a nil pool, jobs take turns in the calling process, with no limit of time or memory.
func (j Job[Request, Question, Answer, Result]) Run(
	ctx context.Context, pool *Pool, limits child.Limits, request Request, answer func(Question) Answer,
) (result Result, err error) {
	if pool == nil {
		inProcess.Lock()
		defer inProcess.Unlock()
		return j.newHandler()(request, answer), ctx.Err()
	}
	var done Result
	err = pool.use(ctx, limits, func(to *gob.Encoder, from *gob.Decoder) error {
		if err := to.Encode(order{j.name, limits.Memory}); err != nil {
			return err
		}
		var next any = message[Request]{request}
		for {
			if err := to.Encode(next); err != nil {
				return err
			}
			var r report[Question, Result]
			if err := from.Decode(&r); err != nil || r.Done {
				done = r.Result
				return err
			}
			next = message[Answer]{answer(r.Question)}
		}
	})
	if err != nil {
		return result, err
	}
	return done, nil
}
