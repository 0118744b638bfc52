package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/baseline"
	"github.com/knvet/knvet/internal/report/fix"
	"github.com/knvet/knvet/internal/report/format"
)

type vetCommand struct {
	packageFlags
	output                  string
	fix, diff               bool
	baseline, writeBaseline string
	base                    string
	onlyNew                 bool
	status                  *int

	// repairs are seen by each check that follows them, before they are written.
	repairs fix.Plan
}

func newVet(status *int) *cobra.Command {
	vet := &vetCommand{status: status}
	cmd := &cobra.Command{
		Use:   "vet [PATH...]",
		Short: "Check directories, files or stdin",
		Long: `Check directories, files, or - for stdin. The default is the working directory.

Each directory is a package of its own, and files given together are one. A
directory with a kustomization is built first.

DIR/... checks a repository: the packages below DIR, and each sync of Config
Sync, Flux or Argo CD that they or loose files declare, as its applier would
apply it. knvet syncs shows what that finds.`,
		Example: `  knvet vet ./...
  knvet vet --kubernetes-version 1.33 --crds crds shop
  knvet vet --base origin/main --only-new ./...
  knvet vet --fix shop
  knvet vet --write-baseline .knvet-baseline ./...
  helm template chart | knvet vet --applier server -`,
		RunE: vet.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return vet.reportFailure(cmd, explainFlagError(cmd, err)) })
	vet.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&vet.output, "output", "o", format.Formats[0].Name, "the output `format`: "+strings.Join(formatNames(), ", "))
	flags.BoolVar(&vet.fix, "fix", false, "make the safe repairs in the files, and report what remains")
	flags.BoolVar(&vet.diff, "diff", false, "print what --fix would change, and change nothing")
	flags.StringVar(&vet.baseline, "baseline", "", "report only the findings that this `file` does not record")
	flags.StringVar(&vet.writeBaseline, "write-baseline", "", "record today's findings in this `file`, such as .knvet-baseline")
	flags.StringVar(&vet.base, "base", "", "check the change since this Git `ref`, which is taken to be what the clusters run")
	flags.BoolVar(&vet.onlyNew, "only-new", false, "with --base, hide the findings that the base has too")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func formatNames() (names []string) {
	for _, chosen := range format.Formats {
		names = append(names, chosen.Name)
	}
	return names
}

func (v *vetCommand) chooseFormat() (format.Format, error) {
	i := slices.Index(formatNames(), v.output)
	switch {
	case i < 0:
		return format.Format{}, fmt.Errorf("--output: %q is not one of %s", v.output, strings.Join(formatNames(), ", "))
	case v.diff && (i > 0 || v.writeBaseline != ""):
		return format.Format{}, errors.New("--diff prints a diff and writes nothing, so it goes with neither --output nor --write-baseline")
	case v.onlyNew && v.writeBaseline != "":
		return format.Format{}, errors.New("--write-baseline records every finding, so it does not go with --only-new")
	case v.baseline != "" && v.writeBaseline != "":
		return format.Format{}, errors.New("--write-baseline records every finding, so it does not go with --baseline")
	}
	return format.Formats[i], nil
}

func (v *vetCommand) run(cmd *cobra.Command, args []string) error {
	chosen, err := v.chooseFormat()
	if err != nil {
		return v.reportFailure(cmd, err)
	}
	v.repairs.Within = workspace.NewScope(workspace.Disk{}, checkedPaths(slices.Concat(args, v.paths)))
	check, err := v.checker(cmd, args)
	if err != nil {
		return v.reportFailure(cmd, err)
	}
	result, err := check()
	if err != nil {
		return v.reportFailure(cmd, err)
	}
	switch {
	case v.diff:
		return v.preview(cmd, result, check)
	case v.fix:
		result, err = v.repair(result, check)
	case chosen.OffersFixes:
		fix.Offer(result.Findings, v.repairs.Within)
	}
	if err == nil && v.writeBaseline != "" {
		err = v.record(result)
	}
	if err != nil {
		return v.reportFailure(cmd, err)
	}
	*v.status = result.ExitStatus()
	if err := chosen.Write(cmd.OutOrStdout(), result, optionsFor(cmd.OutOrStdout())); err != nil || chosen.HasSummary {
		return err
	}
	return printNotes(cmd.ErrOrStderr(), result.Summary.Notes...)
}

// reportFailure leaves a report for the CI step that expects one, and returns the failure.
func (v *vetCommand) reportFailure(cmd *cobra.Command, failure error) error {
	if i := slices.Index(formatNames(), v.output); i >= 0 {
		return errors.Join(failure, format.Formats[i].WriteFailure(cmd.OutOrStdout(), failure, optionsFor(cmd.OutOrStdout())))
	}
	return failure
}

// checker returns the function that checks the packages, with the repairs made so far, against the baseline.
func (v *vetCommand) checker(cmd *cobra.Command, args []string) (check func() (*diag.Result, error), err error) {
	var accepted *baseline.Baseline
	if v.baseline != "" {
		if accepted, err = baseline.Read(v.baseline); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
	}
	// Stdin can be read only once, and --fix checks again after each round of repairs.
	stdin := sync.OnceValues(v.finder(cmd, args, nil).Stdin)
	return func() (*diag.Result, error) {
		meter := startProgress(cmd.ErrOrStderr())
		defer meter.stop()
		finder := v.finder(cmd, args, v.repairs.Overlay(v.withoutBaseline(workspace.Disk{})))
		finder.Stdin, finder.Progress = stdin, meter.opened
		result, err := v.runEngine(cmd, finder)
		if err != nil {
			return nil, err
		}
		switch {
		case accepted == nil:
		case v.onlyNew:
			// What the baseline records is hidden already, and not gone.
			accepted.Hide(result, nil)
		default:
			accepted.Hide(result, checkedPaths(slices.Concat(args, v.paths)))
		}
		return result, nil
	}, nil
}

func checkedPaths(args []string) []string {
	if len(args) == 0 {
		return []string{"."}
	}
	for i, arg := range args {
		args[i] = cmp.Or(strings.TrimSuffix(arg, "..."), ".")
	}
	return args
}

// withoutBaseline keeps a baseline that is named like a manifest from being read as one.
func (v *vetCommand) withoutBaseline(files workspace.FS) workspace.FS {
	if name := cmp.Or(v.baseline, v.writeBaseline); source.IsManifestName(name) {
		return workspace.Overlay{FS: files, Files: map[string][]byte{workspace.RealPath(files, name): {}}}
	}
	return files
}

// record writes the baseline, and leaves in the result what no baseline may hide.
func (v *vetCommand) record(result *diag.Result) error {
	recorded := baseline.New(v.writeBaseline, result.Findings)
	if err := recorded.Write(); err != nil {
		return fmt.Errorf("--write-baseline: %w", err)
	}
	recorded.Hide(result, nil)
	notes := &result.Summary.Notes
	*notes = append(*notes, fmt.Sprintf("recorded %s; pass --baseline %s to fail only on new ones", format.Count(result.Summary.Baselined, "finding"), v.writeBaseline))
	if slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(v.writeBaseline)) {
		*notes = append(*notes, "inside a package, Config Sync and kpt would take a file with that ending for a manifest; .knvet-baseline is a safe name")
	}
	return nil
}

func printNotes(stderr io.Writer, notes ...string) error {
	for _, note := range notes {
		if _, err := fmt.Fprintln(stderr, "note:", format.Sanitize(note)); err != nil {
			return err
		}
	}
	return nil
}
