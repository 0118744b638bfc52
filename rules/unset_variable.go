package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: flux.UnsetVariable, Severity: diag.Error, Requires: analysis.Flux, Blocks: diag.BlocksSync, OnKey: true,
	Doc: `A variable has no value and no default.

Flux's build fails with "variable not set (strict mode)". Before Flux 2.9, or
with the gate StrictPostBuildSubstitutions off, the variable becomes empty; where
the repository shows such a Flux, this is a warning. Nothing is reported if an
entry of substituteFrom is not in the repository, since that may set it.

Set the variable in postBuild, or give a default. In a script, write $${NAME}.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + `
 data:
   bucket: backups-${REGION}` + example.FluxSync + `
   postBuild:
     substitute:
       DOMAIN: example.com
+      REGION: eu`},
	Check: analysis.DocumentFaults,
})
