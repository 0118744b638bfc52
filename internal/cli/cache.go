package cli

import (
	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/support/store"
)

const noCacheFlag = "no-cache"

// chooseStore leaves the store on disk to the commands that read packages, unless the user declines it.
func chooseStore(cmd *cobra.Command, _ []string) {
	ctx := cmd.Context()
	switch declined, err := cmd.Flags().GetBool(noCacheFlag); {
	case err != nil:
		// This command has no such flag. The function is among those, and uses no disk.
		cmd.SetContext(store.With(ctx, nil))
	case declined || store.From(ctx) == nil:
		cmd.SetContext(store.With(ctx, store.New()))
	default:
		store.From(ctx).Preload()
	}
}
