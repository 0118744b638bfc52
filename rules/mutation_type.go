package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
)

var _ = analysis.Register(analysis.Rule{
	ID: "mutation-type", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksObject,
	Doc: `An apply-time mutation puts a value into a field of another type.

Without a token the source's value replaces the field as it is, so a port stays
a number, and the server refuses it where a string belongs. With a token it is
written into the string as text.`,
	Example: example.Example{Diff: example.Mutation + `
         sourcePath: $.spec.ports[0].port
         targetPath: $.data.port
+        token: PORT
 data:
   port: PORT` + example.MutationSource},
	Check: checkMutationType,
})

func checkMutationType(p *analysis.Pass) {
	var server validate.Server
	for object, dependencies := range dependencies(p) {
		if object.Availability != catalog.Served {
			continue
		}
		for _, s := range dependencies.Substitutions {
			value, known := sourceValue(p, s)
			if !known || s.Token != "" {
				continue
			}
			request := server.Request(p.Sync, object)
			mutated, at := depends.Replace(request.Object, s.TargetPath, value)
			if mutated == nil {
				continue
			}
			request.Object = mutated
			if slices.ContainsFunc(apiserver.Create(request).Faults, func(f apiserver.Fault) bool { return f.Reason == apiserver.WrongType && slices.Equal(f.Path, at) }) {
				p.Report(object, diag.Finding{
					Path:    diag.AtAnnotations.Key(depends.Mutation),
					Message: fmt.Sprintf("sourcePath %s is %s and stays one, which %s does not take", s.SourcePath, mutated.At(at).Kind(), at),
					Help:    "if the field is a string, add a token and write it in the field, so that the value is put in as text",
				})
			}
		}
	}
}

// sourceValue returns what a substitution reads, if the source's manifest has it.
func sourceValue(p *analysis.Pass, s depends.Substitution) (value any, known bool) {
	sources := p.Plan().Matches(s.Source)
	if len(sources) != 1 || p.Plan().Dependencies[p.Placed[sources[0]].Object].Mutates() {
		return nil, false
	}
	values, _ := depends.Select(p.Placed[sources[0]].Tree().Object(), s.SourcePath)
	if len(values) != 1 {
		return nil, false
	}
	return values[0], true
}
