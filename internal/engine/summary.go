package engine

import (
	"slices"

	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/setters"
	"github.com/knvet/knvet/internal/report/suppress"
	"github.com/knvet/knvet/internal/resolve/target"
)

// outcome is what the check of one sync on one version gave.
type outcome struct {
	target   *target.Sync
	findings []diag.Finding
	summary  diag.Summary
	filter   *suppress.Filter
	// refused holds the objects that an error keeps from the cluster.
	refused   []*target.Object
	changes   []validate.Change
	unchecked []diag.UncheckedObjects
}

func summarise(t *target.Sync) diag.Summary {
	summary := diag.Summary{
		Objects: len(t.Declared) + t.Unrendered,
		Applier: string(t.Applier.Name), Reason: t.Reason, KubernetesVersion: t.Version.String(),
	}
	if t.Package.Dir != "" && slices.ContainsFunc(t.All, hasOtherMutators) {
		summary.Notes = []string{"a Kptfile has mutators that vet does not run; " +
			"if the package is not rendered yet, run kpt fn render first"}
	}
	return summary
}

func hasOtherMutators(o *target.Object) bool {
	return o.Is(known.Kptfile) && setters.HasOtherMutators(o.Object)
}
