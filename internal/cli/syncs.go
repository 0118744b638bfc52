package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/support/store"
)

type syncsCommand struct {
	packageFlags
	output string
}

func newSyncs() *cobra.Command {
	syncs := &syncsCommand{}
	cmd := &cobra.Command{
		Use:   "syncs [PATH...]",
		Short: "Show the clusters and syncs that vet would check",
		Long: `Show the clusters and syncs that vet would check, each under the one that declares it.

Where knvet has to guess at clusters or entry points, it also prints the fleet
setting that would settle them.

It takes the paths and settings of vet. The default path is ./...`,
		Example: "  knvet syncs\n  knvet syncs --output json clusters/prod/...",
		RunE:    syncs.run,
	}
	syncs.addTo(cmd)
	cmd.Flags().StringVarP(&syncs.output, "output", "o", "text", "the output `format`: text, json")
	return cmd
}

func (c *syncsCommand) run(cmd *cobra.Command, args []string) error {
	if c.output != "text" && c.output != "json" {
		return fmt.Errorf("--output: %q is not one of text, json", c.output)
	}
	syncs, repository, err := c.find(cmd, c.orWholeRepository(args))
	if err != nil {
		return err
	}
	fleet := format.GuessedFleet(syncs, repository.Root)
	if out := cmd.OutOrStdout(); c.output == "json" {
		err = format.WriteSyncsJSON(out, syncs, fleet)
	} else {
		err = errors.Join(
			format.WriteSyncTree(out, syncs, optionsFor(out)),
			format.WriteFleet(out, fleet, repository.Root, optionsFor(out)),
		)
	}
	return errors.Join(err, printNotes(cmd.ErrOrStderr(), repository.Notes...))
}

func (c *syncsCommand) find(cmd *cobra.Command, args []string) ([]diag.Sync, *discover.Repository, error) {
	meter := startProgress(cmd.ErrOrStderr())
	defer meter.stop()
	finder := c.finder(cmd, args, workspace.Disk{})
	finder.Progress = meter.opened
	repository, err := finder.Find(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	targets, err := cluster.Resolve(cmd.Context(), repository)
	redactor := redact.New(store.From(cmd.Context()), targets)
	found := diag.Result{Syncs: cluster.Describe(targets), Summary: diag.Summary{Notes: repository.Notes}}
	redactor.Result(&found)
	repository.Notes = found.Summary.Notes
	return found.Syncs, repository, redactor.Error(err)
}
