//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/support/cachedir"
)

// cacheRuns are the costs of the runs that the cache bears on.
type cacheRuns struct{ first, second, change, changeWithEmptyCache cost }

// timeCache prints what later runs cost beside a first one. The change is whatever is not committed in the checkout.
func timeCache(scratch, repository string) error {
	checkout := filepath.Join(scratch, filepath.Base(repository))
	if err := os.CopyFS(checkout, os.DirFS(repository)); err != nil {
		return err
	}
	if exec.Command("git", "-C", checkout, "diff", "--quiet", "HEAD").Run() == nil {
		return fmt.Errorf("%s has no uncommitted change to time", repository)
	}
	rounds := make([]cacheRuns, max(*pairs, 1))
	for i := range rounds {
		if err := rounds[i].measure(checkout); err != nil {
			return fmt.Errorf("%s: %w", repository, err)
		}
	}
	slices.SortFunc(rounds, func(a, b cacheRuns) int { return cmp.Compare(a.first.cpu, b.first.cpu) })
	r := rounds[len(rounds)/2]
	share := func(c cost) float64 { return c.cpu.Seconds() / r.first.cpu.Seconds() }
	fmt.Printf("| %s | %.2f s | %.2f | %.2f | %.2f |\n",
		filepath.Base(repository), r.first.cpu.Seconds(), share(r.second), share(r.change), share(r.changeWithEmptyCache))
	return nil
}

func (r *cacheRuns) measure(checkout string) error {
	knvet, err := filepath.Abs(tool("knvet"))
	if err != nil {
		return err
	}
	run := func(program string, args ...string) error {
		cmd := exec.Command(program, args...)
		cmd.Dir = checkout
		return cmd.Run()
	}
	vet := func(into *cost, flags ...string) (err error) {
		args := slices.Concat([]string{"vet"}, flags, []string{"./..."})
		*into, err = measure(func() error { return withFindings(run(knvet, args...)) })
		return err
	}
	ofChange := []string{"--base", "HEAD", "--only-new"}
	return cmp.Or(
		run("git", "stash"), emptyCache(), vet(&r.first), vet(&r.second),
		run("git", "stash", "pop"), vet(&r.change, ofChange...), emptyCache(), vet(&r.changeWithEmptyCache, ofChange...),
	)
}

// emptyCache deletes the stored results, so that the next run is a first one.
func emptyCache() error {
	results, err := cachedir.Results.Path()
	if err != nil {
		return err
	}
	return os.RemoveAll(results)
}
