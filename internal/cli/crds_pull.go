package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/pull/crds"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

type crdsPullCommand struct {
	packageFlags
	update bool
}

func newCRDsPull() *cobra.Command {
	c := &crdsPullCommand{}
	cmd := &cobra.Command{
		Use:   "pull [PATH...]",
		Short: "Fetch the definitions that are missing, and pin them in " + catalog.PinsName,
		Long: `Fetch the definitions that are missing, and pin them in ` + catalog.PinsName + `.

It runs your git on the repositories in crdSources, then on the makers' own for
the groups that knvet knows, then on github.com/datreeio/CRDs-catalog. Commit the
file: vet reads it unasked, and stays offline. The default is ./...`,
		Example: "  knvet crds pull\n  knvet crds pull --update",
		RunE:    c.run,
	}
	c.addTo(cmd)
	cmd.Flags().BoolVar(&c.update, "update", false, "also fetch anew the definitions that are pinned")
	return cmd
}

func (c *crdsPullCommand) run(cmd *cobra.Command, args []string) error {
	repository, targets, err := c.resolveAll(cmd, args)
	if err != nil {
		return err
	}
	path := filepath.Join(repository.Root, catalog.PinsName)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	request := crds.Request{Update: c.update, Sources: crdSources(targets), Progress: func(url string, kinds int) {
		say(cmd.ErrOrStderr(), "looking for %s in %s", format.Count(kinds, "kind"), url)
	}}
	request.AllowsLocal = c.config != ""
	if request.Fetcher, err = c.newFetcher(nil); err != nil {
		return err
	}
	if request.Pins, err = catalog.ReadPins(workspace.Disk{}, path); err != nil {
		return err
	}
	for _, kind := range customKinds(targets) {
		if kind.Definition == "" || kind.isBundled {
			request.Missing = append(request.Missing, kind.gvk)
		}
	}
	result, err := crds.Run(cmd.Context(), request)
	if err != nil {
		return err
	}
	if err := writePins(cmd.OutOrStdout(), path, request.Pins, result.Pins); err != nil {
		return err
	}
	return reportGaps(cmd.ErrOrStderr(), result)
}

func say(w io.Writer, layout string, args ...any) {
	_, _ = fmt.Fprintln(w, format.Sanitize(fmt.Sprintf(layout, args...)))
}

func crdSources(targets []*target.Sync) (sources []settings.CRDSource) {
	for _, t := range targets {
		for _, source := range t.Settings.CRDSources {
			if !slices.ContainsFunc(sources, func(s settings.CRDSource) bool { return reflect.DeepEqual(s, source) }) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// writePins replaces the file in one step, if a pin has changed.
func writePins(stdout io.Writer, path string, before, after catalog.Pins) error {
	changed := slices.DeleteFunc(after.Sorted(), func(gvk schema.GroupVersionKind) bool {
		return before[gvk] != nil && before[gvk].Provenance == after[gvk].Provenance
	})
	if len(changed) == 0 {
		say(stdout, "nothing new to pin; %s in %s", format.Count(len(after), "definition"), path)
		return nil
	}
	text, err := after.Marshal()
	if err == nil {
		err = maybe.WriteFile(path, text, 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	for _, gvk := range changed {
		if pin := after[gvk]; pin.CRD.Retired != "" {
			say(stdout, "pinned that %s (%s) is no longer served by %s", gvk.Kind, gvk.GroupVersion(), pin.Provenance)
		} else {
			say(stdout, "pinned %s (%s) from %s", gvk.Kind, gvk.GroupVersion(), pin.Provenance)
		}
	}
	say(stdout, "wrote %s to %s (%d KiB); commit it", format.Count(len(after), "definition"), path, (len(text)+1023)>>10)
	return nil
}

// reportGaps describes what is still missing. A failed source is an error, unless others made up for it.
func reportGaps(stderr io.Writer, result *crds.Result) error {
	for _, gvk := range result.NotFound {
		say(stderr, "not found: %s (%s)", gvk.Kind, gvk.GroupVersion())
	}
	var failed []string
	for _, failure := range result.Failures {
		say(stderr, "could not read %s: %v", failure.URL, failure.Err)
		if !failure.Harmless {
			failed = append(failed, failure.URL)
		}
	}
	switch {
	case len(failed) > 0:
		return fmt.Errorf("the pull is incomplete without %s; earlier pins are kept", strings.Join(failed, ", "))
	case len(result.NotFound) > 0:
		say(stderr, "for those, add their repositories to crdSources in .knvet.yaml, or their files to crds")
	}
	return nil
}
