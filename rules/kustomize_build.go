package rules

var _ = register(Rule{
	ID: "kustomize-build", Code: "KNV1068", Severity: Error, Stops: WholePackage,
	Doc: `The package's kustomization does not build.

knvet builds it as Config Sync does, with files allowed outside its directory,
and checks the output. Nothing else can be checked until it builds.`,
	Example: Example{Diff: exampleConfigMap + `
== kustomization.yaml
 resources:
-- app.yml
+- app.yaml`},
	Check: func(p *Pass) {
		if failure := p.Package.RenderFailure; failure != nil {
			p.ReportDocument(failure.Doc, Finding{At: failure.At, Message: "kustomize build fails: " + failure.Problem, Help: failure.Help})
		}
	},
})
