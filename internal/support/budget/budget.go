// Package budget bounds the evaluation of a repository's own expressions: Flux's variables, the templates of an
// ApplicationSet, and Rego. They run within knvet itself, where nothing can stop a call that has begun. So each call
// is paid for beforehand, at its worst cost.
package budget

import (
	"errors"
	"sync/atomic"
	"time"
)

const (
	// MaxWork is the size of a budget, in bytes read or made.
	MaxWork = 128 << 20
	// Step is the work of a turn of a loop, and the least that a call costs.
	Step = 64
	// MaxTime stops what is slow in a way that no cost foresees. It allows for a busy machine.
	MaxTime = 5 * time.Second
)

// ErrExceeded says that a budget is used up.
var ErrExceeded = errors.New("the evaluation takes more time or memory than knvet gives it")

// Budget counts the work of an evaluation. The zero value is a full budget.
// Spend is safe for concurrent use, unless Timed is used too.
type Budget struct {
	work atomic.Int64
	// elapsed sums the calls of Timed that have ended, and started is set during one.
	elapsed time.Duration
	started time.Time
}

// Spend pays for some work, which may be infinite. Once it has failed, it always does.
func (b *Budget) Spend(work float64) error {
	outOfTime := !b.started.IsZero() && b.elapsed+time.Since(b.started) > MaxTime
	affordable := work <= MaxWork
	if outOfTime || !affordable {
		work = MaxWork + 1
	}
	if b.work.Add(int64(work)) > MaxWork {
		return ErrExceeded
	}
	return nil
}

// Spent returns the work so far.
func (b *Budget) Spent() float64 { return float64(b.work.Load()) }

// Timed counts the time that evaluate takes towards MaxTime.
func (b *Budget) Timed(evaluate func() error) error {
	b.started = time.Now()
	defer func() {
		b.elapsed += time.Since(b.started)
		b.started = time.Time{}
	}()
	return evaluate()
}
