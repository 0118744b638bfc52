// Package parallel spreads independent work over the machine's cores.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1 and stops starting calls once one has failed
// or ctx is done.
// It returns the error of the lowest index, so the outcome does not depend on
// scheduling. A panic in work becomes an error.
func Each(ctx context.Context, n int, work func(i int) error) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	failures := make([]error, n)
	workUntilDone := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			failures[i] = ctx.Err()
			if failures[i] == nil {
				failures[i] = Guard(func() error { return work(i) })
			}
			if failures[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	// The caller works too, since a new goroutine must first grow its stack.
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(workUntilDone)
	}
	workUntilDone()
	workers.Wait()
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return nil
}

// Map returns the results of work on each item, in order. A panic in work is
// raised again in the caller, where it can be recovered.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	if err := Each(context.Background(), len(items), func(i int) error {
		results[i] = work(items[i])
		return nil
	}); err != nil {
		panic(err)
	}
	return results
}

// Guard calls work and turns a panic into an error.
func Guard(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case PanicError:
			err = cause
		default:
			err = PanicError(fmt.Sprint(cause))
		}
	}()
	return work()
}

// PanicError is a recovered panic.
type PanicError string

func (e PanicError) Error() string { return "internal fault: " + string(e) }

// Do is Map for work that returns nothing.
func Do[T any](items []T, work func(T)) {
	Map(items, func(item T) struct{} {
		work(item)
		return struct{}{}
	})
}
