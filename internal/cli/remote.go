package cli

import (
	"cmp"
	"context"

	"github.com/knvet/knvet/internal/pull"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// newFetcher takes its deadline from the flag alone, so that no repository can lift it.
func (f *packageFlags) newFetcher(progress func(pull.Outcome)) (*pull.Fetcher, error) {
	flagged := settings.Default()
	if err := f.apply(&flagged); err != nil {
		return nil, err
	}
	return pull.New(pull.Options{Timeout: cmp.Or(flagged.BuildTimeout, render.DefaultTimeout), Progress: progress})
}

// remoteCache returns what has been pulled. With --enable-remote, it fetches each thing as it is asked for.
func (f *packageFlags) remoteCache(ctx context.Context) *remote.Cache {
	switch {
	case f.pulled != nil:
	case !f.enableRemote:
		f.pulled = remote.Open()
	default:
		fetcher, err := f.newFetcher(nil)
		if err != nil {
			return &remote.Cache{Want: func(remote.Ref) error { return err }}
		}
		f.pulled = fetcher.Cache(func(ref remote.Ref) error { return fetcher.Start(ctx, ref)() })
	}
	return f.pulled
}
