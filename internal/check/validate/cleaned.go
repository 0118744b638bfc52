package validate

import (
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

// withoutCleaned drops the faults of fields that the applier removes or overwrites before it sends an object.
func withoutCleaned(t *target.Sync, o *target.Object, faults []apiserver.Fault) []apiserver.Fault {
	if len(faults) == 0 {
		return faults
	}
	var cleaned []diag.Path
	for key := range t.Applier.Labels {
		cleaned = append(cleaned, diag.AtLabels.Key(key))
	}
	if t.Applier.Is(applier.ConfigSync) {
		cleaned = append(cleaned, configsync.RemovedFields(o)...)
	}
	return slices.DeleteFunc(faults, func(f apiserver.Fault) bool { return slices.ContainsFunc(cleaned, f.Path.HasPrefix) })
}
