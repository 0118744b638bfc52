package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/settings"
)

func commandsPage() string {
	all := withSubcommands(cli.Commands())
	// syncs has no flag of its own but --output, so its others are those of every command that reads a repository.
	syncs := all[slices.IndexFunc(all, func(c *cobra.Command) bool { return c.Name() == "syncs" })]
	isCommon := func(f *pflag.Flag) bool { return f.Name != "output" && syncs.Flags().Lookup(f.Name) != nil }
	isSetting := func(f *pflag.Flag) bool {
		return slices.ContainsFunc(settings.Definitions, func(d settings.Definition) bool { return d.Name == f.Name })
	}

	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- make docs writes this page from internal/cli. -->\n\n" +
		"`knvet COMMAND --help` prints the same. Each command that takes paths has a flag for " +
		"[every setting](settings.md#every-setting), and these:\n")
	page.WriteString(flagTable(syncs, func(f *pflag.Flag) bool { return isCommon(f) && !isSetting(f) }))
	for _, command := range all {
		fmt.Fprintf(&page, "\n## %s\n\n`%s`\n\n", command.CommandPath(), command.UseLine())
		description := command.Long
		if description == "" {
			description = command.Short + "."
		}
		page.WriteString(format.Markdown(description) + "\n")
		page.WriteString(flagTable(command, func(f *pflag.Flag) bool { return !isCommon(f) }))
	}
	return page.String()
}

func withSubcommands(command *cobra.Command) (all []*cobra.Command) {
	if command.Runnable() && !command.Hidden {
		all = append(all, command)
	}
	for _, child := range command.Commands() {
		all = append(all, withSubcommands(child)...)
	}
	return all
}

// flagTable is empty if no flag is wanted.
func flagTable(command *cobra.Command, isWanted func(*pflag.Flag) bool) string {
	var rows strings.Builder
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden || !isWanted(f) {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		spelling := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			spelling = "-" + f.Shorthand + ", " + spelling
		}
		if !slices.Contains([]string{"", "false", "[]"}, f.DefValue) {
			usage += "; the default is " + f.DefValue
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", spelling, format.Markdown(usage))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}
