package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/engine"
	"github.com/knvet/knvet/internal/report"
)

type vetCommand struct {
	packageFlags
	output string
	status *int
}

func newVet(status *int) *cobra.Command {
	vet := &vetCommand{status: status}
	cmd := &cobra.Command{
		Use:   "vet [PATH...]",
		Short: "Check directories, files or stdin",
		Long: `Check directories, files, or - for stdin. The default is the working directory.

Each directory is a package of its own, and files given together are one. A
directory with a kustomization is built first. DIR/... checks, each by itself,
every outermost kpt package and hierarchy below DIR, and every kustomization
that no other includes.`,
		Example: `  knvet vet ./...
  knvet vet --kubernetes-version 1.33 --crds crds shop
  helm template chart | knvet vet --applier server -`,
		RunE: vet.run,
	}
	vet.addTo(cmd)
	cmd.Flags().StringVarP(&vet.output, "output", "o", report.Formats[0].Name, "the output `format`: "+strings.Join(formatNames(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func formatNames() (names []string) {
	for _, format := range report.Formats {
		names = append(names, format.Name)
	}
	return names
}

func (v *vetCommand) run(cmd *cobra.Command, args []string) error {
	format := slices.Index(formatNames(), v.output)
	if format < 0 {
		return fmt.Errorf("--output: %q is not one of %s", v.output, strings.Join(formatNames(), ", "))
	}
	jobs, notes, err := v.jobs(cmd, args)
	if err != nil {
		return err
	}
	result, err := engine.Run(jobs...)
	if err != nil {
		return err
	}
	result.Summary.Notes = append(result.Summary.Notes, notes...)
	*v.status = result.ExitStatus()
	colour := isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return report.Formats[format].Write(cmd.OutOrStdout(), result, report.Options{Colour: colour})
}
