package rules

import "github.com/knvet/knvet/internal/check/apiserver"

// InternalFault cannot be suppressed, and makes a run end as one that could not finish.
var InternalFault = register(Rule{
	ID: "internal-fault", Severity: Error,
	Doc: `Validation crashed on an object, so its fate is unknown.

This is a defect of knvet or of a Kubernetes library, not proof of one in the
object. The rest of the package is still checked, and the run exits 2. Leave
the file out with exclude until the defect is mended.`,
	Check: passOn(apiserver.Internal),
})
