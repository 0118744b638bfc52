package rules

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// What the rules on objects that declare syncs share.

var kindsWithDependsOn = []schema.GroupKind{known.FluxKustomization, known.HelmRelease}

// bySchema marks what the CRD of a sync refuses before Config Sync's own checks run.
func bySchema(f diag.Finding) diag.Finding {
	f.Aliases, f.Blocks = diag.Codes("KNV2009"), diag.BlocksObject
	return f
}

// stalls is what Config Sync does with a sync that fails its checks.
const stalls = `The parent sync applies the object without complaint, and the new sync then
stays Stalled.`
