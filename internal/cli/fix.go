package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/report/format"
)

// settle repairs in memory until nothing more can be, since one fault may hide
// another. It ends, as each repair leaves one field or bare scalar fewer.
func (v *vetCommand) settle(result *diag.Result, check func() (*diag.Result, error)) (_ *diag.Result, err error) {
	for err == nil && v.repairs.Add(result.Findings) {
		result, err = check()
	}
	return result, err
}

// repair writes the repairs, and returns what remains.
func (v *vetCommand) repair(result *diag.Result, check func() (*diag.Result, error)) (*diag.Result, error) {
	result, err := v.settle(result, check)
	if err != nil {
		return nil, err
	}
	if result.Summary.Fixed = v.repairs.Fixes; v.repairs.Fixes > 0 {
		result.Summary.Notes = append(slices.Clone(result.Summary.Notes), "fixed "+v.tally())
	}
	result.Summary.Notes = slices.Concat(result.Summary.Notes, v.repairs.Notes())
	return result, v.repairs.Write()
}

// preview prints the repairs. The exit status is that of the files as they are.
func (v *vetCommand) preview(cmd *cobra.Command, result *diag.Result, check func() (*diag.Result, error)) error {
	*v.status = result.ExitStatus()
	remaining, err := v.settle(result, check)
	if err != nil {
		return err
	}
	lines, masked := v.repairs.Diff(result.Secrets)
	if err := format.WriteDiff(cmd.OutOrStdout(), lines, optionsFor(cmd.OutOrStdout())); err != nil {
		return err
	}
	notes := append(slices.Concat(result.Summary.Notes, v.repairs.Notes()), fmt.Sprintf("--fix would repair %s, and leave %s", v.tally(), format.Count(len(remaining.Findings), "finding")))
	if masked {
		notes = append(notes, "text that may be a Secret's is hidden, so this diff will not apply as a patch")
	}
	return printNotes(cmd.ErrOrStderr(), notes...)
}

func (v *vetCommand) tally() string {
	return format.Count(v.repairs.Fixes, "field") + " in " + format.Count(v.repairs.Files(), "file")
}
