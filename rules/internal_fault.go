package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: analysis.InternalFault, Severity: diag.Error, Blocks: diag.BlocksNothing,
	Doc: `Validation crashed on an object, so its outcome is unknown.

This is a defect of knvet or of a Kubernetes library, not proof of one in the
object. The rest of the package is still checked, and the run exits 2. Leave
the file out with exclude until the defect is fixed.`,
	Check: analysis.ServerFaults(apiserver.Internal),
})
