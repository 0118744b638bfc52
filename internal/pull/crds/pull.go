// Package crds fetches the definitions of custom kinds from Git repositories, for knvet crds pull.
package crds

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/pull"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// maxFetches is how many repositories are fetched at once.
const maxFetches = 4

// Request says what to pull.
type Request struct {
	// Pins are those so far. They are all kept, unless Update replaces them.
	Pins catalog.Pins
	// Missing are the kinds that lack a definition.
	Missing []schema.GroupVersionKind
	Update  bool
	// Sources come before those that knvet knows.
	Sources []settings.CRDSource
	// AllowsLocal is set if the user gave them, and not the repository, so that they may be paths.
	AllowsLocal bool
	Fetcher     *pull.Fetcher
	// Progress is told of each repository as its fetch starts, one call at a time.
	Progress func(url string, kinds int)
}

// Result is the outcome of a pull.
type Result struct {
	Pins catalog.Pins
	// NotFound lists the missing kinds that are still missing.
	NotFound []schema.GroupVersionKind
	Failures []Failure
}

// Failure is a repository that could not be read.
type Failure struct {
	URL string
	Err error
	// Harmless is set if knvet chose the repository itself, and a later one had all that was asked of it.
	Harmless bool

	asked []schema.GroupVersionKind
}

// Run looks in the user's sources, the makers' repositories and the public
// catalogue, in that order. Its only error is that ctx is done.
func Run(ctx context.Context, request Request) (*Result, error) {
	p := &puller{Request: request, found: catalog.Pins{}, retired: catalog.Pins{}}
	p.wanted = slices.Clone(request.Missing)
	if request.Update {
		p.wanted = append(p.wanted, request.Pins.Sorted()...)
	}
	for _, source := range request.Sources {
		p.ask(ctx, repository{CRDSource: source, configured: true})
	}
	p.pinRetired()
	p.ask(ctx, makers()...)
	p.pinRetired()
	p.ask(ctx, publicCatalogue())

	result := &Result{Pins: catalog.Pins{}, Failures: p.failures}
	maps.Copy(result.Pins, request.Pins)
	maps.Copy(result.Pins, p.found)
	result.NotFound = slices.DeleteFunc(slices.Clone(request.Missing), func(gvk schema.GroupVersionKind) bool { return p.found[gvk] != nil })
	for i, failure := range result.Failures {
		result.Failures[i].Harmless = failure.Harmless && !slices.ContainsFunc(failure.asked, func(gvk schema.GroupVersionKind) bool { return p.found[gvk] == nil })
	}
	return result, ctx.Err()
}

type puller struct {
	Request
	wanted []schema.GroupVersionKind
	found  catalog.Pins
	// retired holds the versions that some source no longer serves. Another of the same rank still may.
	retired  catalog.Pins
	failures []Failure
}

// pinRetired keeps weaker sources from being asked for a version that a stronger one has retired.
func (p *puller) pinRetired() {
	var wanted []schema.GroupVersionKind
	for _, gvk := range p.wanted {
		if pin := p.retired[gvk]; pin != nil {
			p.found[gvk] = pin
		} else {
			wanted = append(wanted, gvk)
		}
	}
	p.wanted = wanted
}

// ask fetches from several repositories at once. The first that has a kind wins.
func (p *puller) ask(ctx context.Context, repositories ...repository) {
	var searches []*search
	for _, r := range repositories {
		wanted := slices.DeleteFunc(slices.Clone(p.wanted), func(gvk schema.GroupVersionKind) bool { return !r.mayDefine(gvk) })
		if len(wanted) > 0 {
			searches = append(searches, &search{repository: r, wanted: wanted, from: p.pinnedCommit(r)})
		}
	}
	errs := make([]error, len(searches))
	var (
		fetches   errgroup.Group
		reporting sync.Mutex
	)
	fetches.SetLimit(maxFetches)
	for i, s := range searches {
		fetches.Go(func() error {
			reporting.Lock()
			p.Progress(s.from.URL, len(s.wanted))
			reporting.Unlock()
			errs[i] = s.run(ctx, p.Request)
			return nil
		})
	}
	_ = fetches.Wait()
	for i, s := range searches {
		if errs[i] != nil {
			p.failures = append(p.failures, Failure{URL: s.from.URL, Err: errs[i], Harmless: !s.configured, asked: s.wanted})
		} else {
			s.addRetired(p.retired)
		}
		p.wanted = slices.DeleteFunc(p.wanted, func(gvk schema.GroupVersionKind) bool {
			if errs[i] != nil {
				// A weaker source must not replace what this one gave before.
				return p.Pins[gvk] != nil && p.Pins[gvk].URL == s.from.URL
			}
			if s.found[gvk] != nil {
				p.found[gvk] = s.found[gvk]
			}
			return s.found[gvk] != nil
		})
	}
}

// webLogin leaves the user of an SSH address, which is part of the pins that users have stored.
var webLogin = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`)

// pinnedCommit returns the commit that earlier pins took from the repository, so that its kinds stay of one release.
func (p *puller) pinnedCommit(r repository) catalog.Provenance {
	url := webLogin.ReplaceAllString(r.URL, "$1")
	for _, gvk := range p.Pins.Sorted() {
		from := p.Pins[gvk].Provenance
		if !p.Update && from.URL == url && (from.Ref == r.Ref || r.released) && pull.IsCommitID(from.Commit) {
			return catalog.Provenance{URL: url, Ref: from.Ref, Commit: from.Commit}
		}
	}
	return catalog.Provenance{URL: url}
}
