package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
)

func newCRDs() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crds",
		Short: "List the custom kinds, and fetch their definitions",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newCRDsList(), newCRDsPull())
	return cmd
}

// resolveAll reads the syncs that the arguments name, or else all below the working directory.
func (f *packageFlags) resolveAll(cmd *cobra.Command, args []string) (*discover.Repository, []*target.Sync, error) {
	if len(args)+len(f.paths) == 0 {
		args = []string{"./..."}
	}
	repository, err := f.finder(cmd, args, workspace.Disk{}).Find(cmd.Context())
	if err != nil {
		return nil, nil, err
	}
	targets, err := cluster.Resolve(cmd.Context(), repository)
	return repository, targets, err
}

// customKind is part of the command's contract.
type customKind struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Objects    int    `json:"objects"`
	// Definition says where it comes from, and is empty if there is none.
	Definition string `json:"definition,omitempty"`

	gvk schema.GroupVersionKind
	// isBundled is set if the definition is knvet's own, which a pulled one outranks.
	isBundled bool
}

// customKinds counts the objects of each custom kind, apart for each definition that some sync gives it.
func customKinds(targets []*target.Sync) []customKind {
	counts := map[customKind]int{}
	for _, t := range targets {
		for object := range t.Applied() {
			if object.CRD != nil || object.Availability == catalog.Unknown {
				kind := customKind{APIVersion: object.APIVersion, Kind: object.Kind, gvk: object.GVK}
				kind.Definition, kind.isBundled = originOf(object.CRD), object.CRD != nil && object.CRD.IsBundled
				counts[kind]++
			}
		}
	}
	kinds := []customKind{}
	for kind, count := range counts {
		kind.Objects = count
		kinds = append(kinds, kind)
	}
	slices.SortFunc(kinds, func(a, b customKind) int {
		return cmp.Or(catalog.CompareKinds(a.gvk, b.gvk), cmp.Compare(a.Definition, b.Definition))
	})
	return kinds
}

func originOf(crd *catalog.CRD) string {
	switch {
	case crd == nil:
		return ""
	case crd.Source != nil:
		return crd.Source.Where()
	default:
		return cmp.Or(crd.Origin, "built in")
	}
}
