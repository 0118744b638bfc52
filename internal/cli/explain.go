package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/explain"
	"github.com/knvet/knvet/internal/read/workspace"
)

func newExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [CODE|RULE|TEXT]",
		Short: "Give the cause and cure of a code, a rule or a pasted error",
		Long: `Give the cause of a fault, an example with its repair, and what knvet needs to
catch it beforehand. It takes a KNV code in any spelling, a rule id, or the text
of an error from Flux, Argo CD, Helm, kustomize, Config Sync, kpt, kubectl or
the API server. With no argument, or -, it reads the text from stdin.`,
		Example: `  knvet explain KNV1052
  knvet explain unknown-field
  knvet explain "inventory policy prevented actuation"
  nomos status | knvet explain`,
		ValidArgsFunction: completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			query := strings.Join(args, " ")
			if query == "-" || len(args) == 0 && !isTerminal(cmd.InOrStdin()) {
				piped, err := workspace.ReadStream(cmd.InOrStdin())
				if err != nil {
					return fmt.Errorf("stdin: %w", err)
				}
				query = string(piped)
			}
			topics, err := explain.Find(query)
			if err != nil {
				return err
			}
			return explain.Write(cmd.OutOrStdout(), topics, optionsFor(cmd.OutOrStdout()))
		},
	}
	// The words of a pasted error may start with a dash.
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// completeTopics offers each code in the spelling that has been started.
func completeTopics(_ *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, topic := range explain.All() {
		spellings := []string{topic.Name, strings.ToLower(topic.Name), strings.TrimPrefix(topic.Name, "KNV")}
		if i := slices.IndexFunc(spellings, func(s string) bool { return strings.HasPrefix(s, typed) }); i >= 0 {
			offers = append(offers, cobra.CompletionWithDesc(spellings[i], topic.Title))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
