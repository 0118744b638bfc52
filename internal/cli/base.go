package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/engine"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// runEngine checks the paths by themselves or, with --base, as a change.
func (v *vetCommand) runEngine(cmd *cobra.Command, paths discover.Paths) (*diag.Result, error) {
	// Plugins write files during the run.
	if !v.allow.Exec {
		paths.Env.Files = workspace.NewCache(paths.Env.Files)
	}
	switch hasBase := cmd.Flags().Changed("base"); {
	case !hasBase && v.onlyNew:
		return nil, errors.New("--only-new needs --base, such as --base origin/main")
	case !hasBase:
		return engine.Run(cmd.Context(), paths)
	}
	return v.compare(cmd, paths, v.base, engine.Comparison{OnlyNew: v.onlyNew, Baseline: v.baseline})
}

// compare runs a comparison with the base that ref names.
func (f *packageFlags) compare(
	cmd *cobra.Command, paths discover.Paths, ref string, comparison engine.Comparison,
) (*diag.Result, error) {
	base, err := f.openBase(cmd, paths, ref)
	if err != nil {
		return nil, err
	}
	comparison.Base = base
	result, err := comparison.Run(cmd.Context(), paths)
	if closeErr := base.Close(); closeErr != nil {
		return nil, fmt.Errorf("--base: %w", closeErr)
	}
	return result, err
}

// openBase returns the revision that ref names. The caller closes it.
func (f *packageFlags) openBase(cmd *cobra.Command, paths discover.Paths, ref string) (*revision.Revision, error) {
	if slices.Contains(paths.Args, "-") {
		return nil, errors.New("--base: stdin has no history; name files or directories")
	}
	// Flags hold for both sides, so what they name must be there on both.
	flagged := settings.Default()
	if err := f.apply(&flagged); err != nil {
		return nil, err
	}
	borrowed := flagged.References()
	if f.config != "" {
		borrowed = append(borrowed, f.config)
	}
	base, err := revision.Open(cmd.Context(), paths.Env.Files, revision.Options{
		Path: checkedPaths(slices.Clone(paths.Args))[0], Ref: ref, Borrowed: borrowed, MayFetch: f.enableRemote,
	})
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	return base, nil
}
