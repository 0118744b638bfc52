package cli

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/report/format"
)

func newRules() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:               "rules",
		Short:             "List the rules",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch output {
			case "table", "text":
				return writeRuleTable(cmd.OutOrStdout())
			case "json":
				return format.WriteJSON(cmd.OutOrStdout(), listRules())
			default:
				return fmt.Errorf("--output: %q is not one of table, json", output)
			}
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "table", "the output `format`: table, json")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"table", "json"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func writeRuleTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// The table holds every line until Flush.
	_, _ = fmt.Fprintln(table, "RULE\tCODE\tSEVERITY\tSUMMARY")
	for _, rule := range analysis.All() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", rule.ID, cmp.Or(rule.Code, "-"), rule.Severity, rule.Summary())
	}
	return table.Flush()
}

// listedRule is part of the command's contract.
type listedRule struct {
	ID       diag.RuleID   `json:"id"`
	Code     diag.Code     `json:"code,omitempty"`
	Aliases  []diag.Code   `json:"aliases,omitempty"`
	Severity diag.Severity `json:"severity"`
	Summary  string        `json:"summary"`
	Doc      string        `json:"doc"`
}

func listRules() (list []listedRule) {
	for _, rule := range analysis.All() {
		codes := rule.Codes()
		list = append(list, listedRule{rule.ID, rule.Code, codes[min(len(codes), 1):], rule.Severity, rule.Summary(), rule.Doc})
	}
	return list
}
