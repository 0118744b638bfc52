package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/pull"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/change"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
)

// maxRounds is how long a chain may be of things that each name the next.
const maxRounds = 20

type pullCommand struct {
	packageFlags
	base    string
	fetcher *pull.Fetcher
}

func newPull() *cobra.Command {
	c := &pullCommand{}
	cmd := &cobra.Command{
		Use:   "pull [PATH...]",
		Short: "Fetch the charts, bases and repositories that the syncs need",
		Long: `Fetch the charts, bases and repositories that the syncs need.

It writes only to the cache, where vet finds them unasked and offline. It uses
your Helm, Docker and git logins. It takes the paths and settings of vet, and
the default path is ./...

Exit status: 0, or 2 if something could not be fetched.`,
		Example: "  knvet pull && knvet vet ./...\n  knvet pull --base origin/main",
		RunE:    c.run,
	}
	c.addTo(cmd)
	cmd.Flags().StringVar(&c.base, "base", "", "also fetch what the base of a change since this Git `ref` needs")
	return cmd
}

func (c *pullCommand) run(cmd *cobra.Command, args []string) (err error) {
	if len(args)+len(c.paths) == 0 {
		args = []string{"./..."}
	}
	c.enableRemote = true
	if c.fetcher, err = c.newFetcher(func(o pull.Outcome) { showProgress(cmd.ErrOrStderr(), o) }); err != nil {
		return err
	}
	paths := c.finder(cmd, args, workspace.NewCache(workspace.Disk{}))
	paths.Stdin = sync.OnceValues(paths.Stdin)
	repository, err := c.pullAll(cmd, paths)
	if err != nil {
		return err
	}
	ofHead := c.fetcher.Wait()
	if cmd.Flags().Changed("base") {
		if err := c.pullBase(cmd, paths); err != nil {
			return err
		}
	}
	targets, err := cluster.Resolve(cmd.Context(), repository)
	if err != nil {
		return err
	}
	c.fetcher.Prune()
	all := c.fetcher.Wait()
	failed := reportFailures(cmd.ErrOrStderr(), all, ofHead)
	c.summarize(cmd.OutOrStdout(), all, targets, paths.Args)
	if failed > 0 {
		return fmt.Errorf("%d of %d could not be fetched", failed, len(all))
	}
	return nil
}

// pullAll reads the syncs and fetches what they ask for, until that changes nothing.
func (c *pullCommand) pullAll(cmd *cobra.Command, paths discover.Paths) (*discover.Repository, error) {
	for range maxRounds {
		before := countChanged(c.fetcher.Wait())
		paths.Env.Remote = c.fetcher.Cache(func(ref remote.Ref) error {
			c.fetcher.Start(cmd.Context(), ref)
			return nil
		})
		repository, err := paths.Find(cmd.Context())
		if countChanged(c.fetcher.Wait()) == before || cmd.Context().Err() != nil {
			return repository, errors.Join(err, cmd.Context().Err())
		}
	}
	return nil, fmt.Errorf("what was fetched still names more after %d rounds", maxRounds)
}

func countChanged(outcomes []pull.Outcome) (count int) {
	for _, outcome := range outcomes {
		if outcome.Changed {
			count++
		}
	}
	return count
}

func (c *pullCommand) pullBase(cmd *cobra.Command, paths discover.Paths) error {
	base, err := c.openBase(cmd, paths, c.base)
	if err != nil {
		return err
	}
	base.ReadAll()
	earlier, err := change.PathsInBase(paths, base)
	if err == nil && len(earlier.Args) > 0 {
		if _, err := c.pullAll(cmd, earlier); err != nil {
			// The change may be the one that repairs it.
			say(cmd.ErrOrStderr(), "note: the base cannot be read, so vet will not compare with it")
		}
	}
	if closeErr := base.Close(); closeErr != nil {
		return fmt.Errorf("--base: %w", closeErr)
	}
	return errors.Join(err, cmd.Context().Err())
}

func showProgress(stderr io.Writer, o pull.Outcome) {
	switch {
	case o.Err != nil || !o.Changed:
	case o.Resolved == "" || o.Resolved == o.Ref.Version || o.Resolved == o.Ref.Revision:
		say(stderr, "pulled %s %s", o.Ref.Kind, o.Ref)
	default:
		say(stderr, "pulled %s %s (%.20s)", o.Ref.Kind, o.Ref, o.Resolved)
	}
}

// reportFailures names what could not be fetched. What only the base names, and
// the server lacks, is no failure: the change may be the one that corrects it.
func reportFailures(stderr io.Writer, all, ofHead []pull.Outcome) (failed int) {
	isOfHead := map[remote.Ref]bool{}
	for _, o := range ofHead {
		isOfHead[o.Ref] = true
	}
	for _, o := range all {
		_, isAnswer := errors.AsType[*remote.NotFoundError](o.Err)
		switch {
		case o.Err == nil || isAnswer && o.Ref.MayBeRepository:
		case isAnswer && !isOfHead[o.Ref]:
			say(stderr, "note: in the base, %v", o.Err)
		case isAnswer:
			say(stderr, "could not fetch %s %s: %v; knvet vet shows the line", o.Ref.Kind, o.Ref, o.Err)
			failed++
		default:
			say(stderr, "could not fetch %s %s: %v", o.Ref.Kind, o.Ref, o.Err)
			failed++
		}
	}
	return failed
}

// summarize says what is still unchecked, and the next command.
func (c *pullCommand) summarize(stdout io.Writer, outcomes []pull.Outcome, targets []*target.Sync, args []string) {
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o pull.Outcome) bool { return o.Err != nil })
	fetched := countChanged(outcomes)
	say(stdout, "%d pulled, %d already in the cache", fetched, len(outcomes)-fetched)
	byCause := map[string]int{}
	for _, sync := range cluster.Describe(targets) {
		if sync.Unchecked != "" {
			byCause[sync.Unchecked]++
		}
	}
	for _, why := range slices.Sorted(maps.Keys(byCause)) {
		say(stdout, "still unchecked: %s: %s", format.Count(byCause[why], "sync"), why)
	}
	undefined := 0
	for _, kind := range customKinds(targets) {
		if kind.Definition == "" {
			undefined += kind.Objects
		}
	}
	if undefined > 0 {
		say(stdout, "still unchecked: %s without a CRD; knvet crds pull fetches those", format.Count(undefined, "object"))
	}
	next := "knvet vet"
	if c.base != "" {
		next += " --base " + c.base
	}
	for _, arg := range args {
		next += " " + arg
	}
	say(stdout, "next: %s", next)
}
