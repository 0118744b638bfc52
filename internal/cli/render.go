package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/engine"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
)

type renderCommand struct {
	packageFlags
	syncs  []string
	status *int
}

func newRender(status *int) *cobra.Command {
	render := &renderCommand{status: status}
	cmd := &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print the objects as their appliers would send them",
		Long: `Print the objects as their appliers would send them, each under a comment that
names its cluster, sync and source. A Secret's values are hidden.

It takes the paths and settings of vet. The default path is ./...
--clusters and --sync take the names that knvet syncs shows.

It exits 1 if an error keeps some objects from being rendered.`,
		Example: "  knvet render\n  knvet render --clusters prod --sync flux-system/apps",
		RunE:    render.run,
	}
	render.addTo(cmd)
	cmd.Flags().StringSliceVar(&render.syncs, "sync", nil, "print only the syncs with these `names`")
	return cmd
}

func (c *renderCommand) run(cmd *cobra.Command, args []string) error {
	rendering, err := c.render(cmd, args)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	err = format.WriteObjects(out, rendering.Objects, optionsFor(out))
	notes := rendering.Notes
	if rendering.Failed {
		*c.status = diag.ExitFindings
		notes = append(notes, "knvet vet shows the errors")
	}
	return errors.Join(err, printNotes(cmd.ErrOrStderr(), notes...))
}

func (c *renderCommand) render(cmd *cobra.Command, args []string) (*engine.Rendering, error) {
	meter := startProgress(cmd.ErrOrStderr())
	defer meter.stop()
	finder := c.finder(cmd, c.orWholeRepository(args), workspace.Disk{})
	finder.Progress = meter.opened
	return engine.Render(cmd.Context(), finder, c.syncs)
}
