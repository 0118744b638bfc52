package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/engine"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
)

type diffCommand struct {
	packageFlags
	base string
}

func newDiff() *cobra.Command {
	diff := &diffCommand{}
	cmd := &cobra.Command{
		Use:   "diff --base REF [PATH...]",
		Short: "Show what a change does to each cluster",
		Long: `Show what the change since a Git ref creates, replaces, updates and deletes on
each cluster, with the old and the new value of each changed field. Below that
come the findings that the change brings. A Secret's values are hidden.

It takes the paths and settings of vet. The default path is ./...

It exits 0 whatever it finds; knvet vet --base is the check.`,
		Example: "  knvet diff --base origin/main\n  knvet diff --base HEAD clusters/prod/...",
		RunE:    diff.run,
	}
	diff.addTo(cmd)
	cmd.Flags().StringVar(&diff.base, "base", "", "show the change since this Git `ref`")
	return cmd
}

func (c *diffCommand) run(cmd *cobra.Command, args []string) error {
	if !cmd.Flags().Changed("base") {
		return errors.New("diff needs --base, such as --base origin/main")
	}
	result, err := c.find(cmd, args)
	if err != nil {
		return err
	}
	return format.WriteChanges(cmd.OutOrStdout(), result, optionsFor(cmd.OutOrStdout()))
}

func (c *diffCommand) find(cmd *cobra.Command, args []string) (*diag.Result, error) {
	meter := startProgress(cmd.ErrOrStderr())
	defer meter.stop()
	finder := c.finder(cmd, c.orWholeRepository(args), workspace.Disk{})
	finder.Progress = meter.opened
	return c.compare(cmd, finder, c.base, engine.Comparison{OnlyNew: true})
}
