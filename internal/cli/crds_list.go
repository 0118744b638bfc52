package cli

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/report/format"
)

func newCRDsList() *cobra.Command {
	var (
		flags  packageFlags
		output string
	)
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "Show each custom kind, its count of objects and where its definition comes from",
		Long: `Show each custom kind, its count of objects and where its definition comes from.

The default is ./... Give it the paths and settings that vet will get.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if output != "table" && output != "text" && output != "json" {
				return fmt.Errorf("--output: %q is not one of table, json", output)
			}
			_, targets, err := flags.resolveAll(cmd, args)
			switch {
			case err != nil:
				return err
			case output == "json":
				return format.WriteJSON(cmd.OutOrStdout(), customKinds(targets))
			default:
				return writeKindTable(cmd.OutOrStdout(), customKinds(targets))
			}
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "table", "the output `format`: table, json")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"table", "json"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func writeKindTable(w io.Writer, kinds []customKind) error {
	if len(kinds) == 0 {
		_, err := fmt.Fprintln(w, "no custom kinds")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// The table holds every line until Flush.
	_, _ = fmt.Fprintln(table, "KIND\tAPIVERSION\tOBJECTS\tDEFINITION")
	for _, kind := range kinds {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%s\n",
			format.Sanitize(kind.Kind), format.Sanitize(kind.APIVersion), kind.Objects, format.Sanitize(cmp.Or(kind.Definition, "none")))
	}
	return table.Flush()
}
