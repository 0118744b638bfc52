// Package pull fetches charts, files, Git repositories and OCI artifacts into the cache that read/remote reads.
// What it is asked for, and all that a server sends, is untrusted.
package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
)

const (
	// maxAtOnce is how many things are fetched in parallel.
	maxAtOnce = 8
	// maxRefs ends a chain of repositories that name ever more of them.
	maxRefs = 5000
)

var errTooMany = fmt.Errorf("one run fetches at most %d things", maxRefs)

// Options configure a Fetcher.
type Options struct {
	// Timeout is how long one thing may take, with its retries.
	Timeout time.Duration
	// Progress is told of each outcome, one call at a time. It may be nil.
	Progress func(Outcome)
}

// Outcome is what became of one Ref.
type Outcome struct {
	Ref remote.Ref
	// Resolved is the version, tag or commit that it led to.
	Resolved string
	// Changed is set if the cache now answers otherwise.
	Changed bool
	// Err is a *remote.NotFoundError if the server says that there is no such thing.
	Err error
}

// Fetcher fetches each Ref once.
type Fetcher struct {
	options Options
	cache   cache
	logins  *logins
	indexes memo.Results[string, *index]
	slots   chan struct{}
	running sync.WaitGroup

	mutex    sync.Mutex
	started  map[remote.Ref]func() error
	outcomes []Outcome
}

// New returns a Fetcher that writes to the user's cache.
func New(options Options) (*Fetcher, error) {
	c, err := openCache()
	if err != nil {
		return nil, fmt.Errorf("the cache cannot be written: %w", err)
	}
	return &Fetcher{
		options: options, cache: c, logins: newLogins(),
		slots: make(chan struct{}, maxAtOnce), started: map[remote.Ref]func() error{},
	}, nil
}

// Cache returns a fresh view of what has been pulled, which tells want of each Ref that it is asked for.
func (f *Fetcher) Cache(want func(remote.Ref) error) *remote.Cache {
	return &remote.Cache{Dir: f.cache.Dir, Want: want}
}

// Start fetches a Ref in the background, unless that has begun already. It returns a function that waits for it.
func (f *Fetcher) Start(ctx context.Context, ref remote.Ref) (wait func() error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.started[ref] != nil {
		return f.started[ref]
	}
	isOneTooMany := len(f.started) >= maxRefs
	wait = sync.OnceValue(func() error {
		outcome := Outcome{Ref: ref, Err: errTooMany}
		if !isOneTooMany {
			outcome = f.fetch(ctx, ref)
		}
		f.report(outcome)
		return outcome.Err
	})
	f.started[ref] = wait
	f.running.Go(func() { _ = wait() })
	return wait
}

// Wait waits for all that has been started, and returns the outcomes so far, by address.
func (f *Fetcher) Wait() []Outcome {
	f.running.Wait()
	return slices.SortedFunc(slices.Values(f.outcomes), func(a, b Outcome) int {
		return cmp.Compare(a.Ref.String(), b.Ref.String())
	})
}

func (f *Fetcher) report(outcome Outcome) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.outcomes = append(f.outcomes, outcome)
	if f.options.Progress != nil {
		f.options.Progress(outcome)
	}
}

func (f *Fetcher) fetch(ctx context.Context, ref remote.Ref) Outcome {
	f.slots <- struct{}{}
	defer func() { <-f.slots }()
	before := remote.ReadRecord(f.cache.RecordPath(ref))
	record, intact := before, f.cache.Has(before)
	outcome := Outcome{Ref: ref}
	if !intact || !isPinned(ref) {
		outcome.Err = within(ctx, f.options.Timeout, func(ctx context.Context) (err error) {
			record, err = f.download(ctx, ref)
			return err
		})
	}
	notFound, isAnswer := errors.AsType[*remote.NotFoundError](outcome.Err)
	switch {
	case isAnswer:
		record = remote.Record{NotFound: notFound}
		outcome.Changed = before.NotFound == nil
	case outcome.Err != nil:
		return outcome
	default:
		outcome.Resolved, outcome.Changed = record.Resolved, !intact || record.Content != before.Content
	}
	if err := f.cache.putRecord(ref, record); err != nil {
		return Outcome{Ref: ref, Err: err}
	}
	return outcome
}

// within runs work under a deadline.
func within(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := parallel.Guard(func() error { return work(limited) })
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it did not arrive within the --build-timeout of %s", timeout)
	}
	return err
}

func (f *Fetcher) download(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	switch {
	case ref.Kind == remote.Git:
		return f.repository(ctx, ref)
	case ref.Kind == remote.File:
		return f.file(ctx, ref)
	case ref.Kind == remote.Artifact:
		return f.artifact(ctx, ref)
	case strings.HasPrefix(ref.URL, ociScheme):
		return f.chartInRegistry(ctx, ref)
	default:
		return f.chartInRepository(ctx, ref)
	}
}

// isPinned reports whether a Ref is taken to lead to the same thing for ever.
func isPinned(ref remote.Ref) bool {
	switch {
	case ref.Kind == remote.Git:
		return IsCommitID(ref.Revision)
	case ref.Digest != "":
		return true
	default:
		return ref.Kind == remote.Chart && isExactVersion(cmp.Or(ref.Revision, ref.Version))
	}
}
