package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth providers that kubectl has, such as oidc.
	"k8s.io/client-go/tools/clientcmd"
	klog "k8s.io/klog/v2"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/record"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// requestTimeout keeps a server that does not answer from stalling a job for ever.
const requestTimeout = 30 * time.Second

type snapshotCommand struct {
	packageFlags
	output, kubeconfig string
	overrides          clientcmd.ConfigOverrides
}

func newSnapshot() *cobra.Command {
	snapshot := &snapshotCommand{}
	cmd := &cobra.Command{
		Use:   "snapshot [PATH...]",
		Short: "Record what packages need to know of a cluster",
		Long: `Record what packages need to know of a cluster, as a ClusterSnapshot.

With it, vet can tell what the apply would adopt, skip, prune or fail to update.
Name the file with --live, or keep it in the package. It holds no Secret's value,
and withholds other texts that look like credentials.
The command only reads. Give it the paths and settings that vet will get.`,
		Example: `  knvet snapshot --context prod -o prod.yaml shop
  knvet vet --live prod.yaml shop`,
		RunE: snapshot.run,
	}
	snapshot.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&snapshot.output, "output", "o", "-", "the `file` to write, or - for stdout")
	flags.StringVar(&snapshot.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "the kubeconfig `file` to use")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	// The setting of that name takes its place.
	names.ContextOverrideFlags.Namespace.LongName = ""
	names.Timeout.Default, names.Timeout.Description = requestTimeout.String(), "how long to wait for one answer, such as 2m; 0 waits for ever"
	clientcmd.BindOverrideFlags(&snapshot.overrides, flags, names)
	return cmd
}

func (c *snapshotCommand) run(cmd *cobra.Command, args []string) error {
	if info, err := os.Stat(c.output); c.output != "-" && err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--output: %s is not a regular file", c.output)
	}
	packages, notes, err := c.resolve(cmd, args)
	if err != nil {
		return err
	}
	recording, err := c.record(cmd, packages)
	if err != nil {
		return err
	}
	notes = append(notes, recording.Notes...)
	if c.output == "-" {
		_, err = cmd.OutOrStdout().Write(recording.YAML)
	} else if err = maybe.WriteFile(c.output, recording.YAML, 0o666); err == nil {
		notes = append(notes, fmt.Sprintf("wrote %s; live objects: %d", c.output, recording.Objects))
	}
	for _, note := range notes {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "knvet:", format.Sanitize(note))
	}
	return err
}

func (c *snapshotCommand) resolve(
	cmd *cobra.Command, args []string,
) (packages []*target.Sync, notes []string, err error) {
	finder := c.finder(cmd, args, workspace.Disk{})
	finder.Flags = func(s *settings.Settings) error {
		err := c.apply(s)
		// The snapshot that the settings name may be the one to make, and its release one that knvet does not know.
		s.Live, s.OtherVersions, s.KubernetesVersion = "", nil, cmp.Or(s.KubernetesVersion, new(release.Newest.Version()))
		return err
	}
	repository, err := finder.Find(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	if err := keepOneCluster(repository, c.overrides.CurrentContext); err != nil {
		return nil, nil, err
	}
	if packages, err = cluster.Resolve(cmd.Context(), repository); err != nil {
		return nil, nil, err
	}
	notes = repository.Notes
	for _, t := range packages {
		if len(t.Defects) > 0 || t.Unrendered > 0 || t.Package.RenderFailure != nil {
			notes = append(notes, t.Package.Path()+" could not be read in full, so the snapshot may lack some of its objects; knvet vet says why")
		}
	}
	return packages, notes, nil
}

// keepOneCluster leaves out loose files, and of a fleet all but one cluster: the only one, or that named as the context.
func keepOneCluster(repository *discover.Repository, context string) error {
	repository.Loose = nil
	var names []string
	for _, sync := range repository.Syncs {
		if sync.Cluster.Fleet != nil && !slices.Contains(names, sync.Cluster.Name) {
			names = append(names, sync.Cluster.Name)
		}
	}
	switch {
	case len(names) == 0:
		return nil
	case len(names) == 1:
		context = names[0]
	case !slices.Contains(names, context):
		return fmt.Errorf("a snapshot records one cluster; choose among %s with --clusters", strings.Join(names, ", "))
	}
	repository.Syncs = slices.DeleteFunc(repository.Syncs, func(sync *discover.Sync) bool { return sync.Cluster.Name != context })
	return nil
}

func (c *snapshotCommand) record(cmd *cobra.Command, packages []*target.Sync) (*record.Recording, error) {
	// client-go logs the errors that it also returns.
	klog.SetLogger(logr.Discard())
	files := clientcmd.NewDefaultClientConfigLoadingRules()
	files.ExplicitPath, files.MigrationRules = c.kubeconfig, nil
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(files, &c.overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: give --kubeconfig, or set KUBECONFIG")
	}
	if err != nil {
		return nil, err
	}
	terminal := io.Discard
	if isTerminal(cmd.ErrOrStderr()) {
		terminal = cmd.ErrOrStderr()
	}
	const clearLine = "\r\x1b[K"
	defer func() { _, _ = fmt.Fprint(terminal, clearLine) }()
	_, _ = fmt.Fprint(terminal, "connecting to the cluster")
	return record.Snapshot(cmd.Context(), config, packages, func(done, total int) {
		_, _ = fmt.Fprintf(terminal, "%sreading the cluster: %d of %d", clearLine, done, total)
	})
}
