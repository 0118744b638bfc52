package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/kube/release"
)

// The linker sets these for a release. Otherwise they come from what go build records.
var version, commit string

func buildIdentity() (buildVersion, buildCommit string) {
	if info, known := debug.ReadBuildInfo(); known {
		if info.Main.Version != "(devel)" {
			buildVersion = info.Main.Version
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				buildCommit = setting.Value[:min(len(setting.Value), 12)]
			}
		}
	}
	return cmp.Or(version, buildVersion, "devel"), cmp.Or(commit, buildCommit, "unknown")
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, the commit and the Kubernetes releases known",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			buildVersion, buildCommit := buildIdentity()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "knvet %s\ncommit %s\nKubernetes %s to %s\n", buildVersion, buildCommit, release.Oldest, release.Newest)
			return err
		},
	}
}
