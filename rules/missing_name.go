package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-name", Code: "KNV1031", Aliases: diag.Codes("KNV2010"), Severity: diag.Error, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `An object has no name.

An apply finds the live object by its name, so generateName does not do.
Set metadata.name, in quotes if it looks like a number.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: ServiceAccount
 metadata:
-  generateName: web-
+  name: web`},
	Check: checkMissingName,
})

func checkMissingName(p *analysis.Pass) {
	for _, object := range p.Declared {
		if object.Name != "" || p.GeneratesName(object) {
			continue
		}
		f := diag.Finding{Path: diag.AtName, Message: object.Kind + " has no name", Help: "set metadata.name"}
		switch name := object.Metadata.Get("name"); {
		case object.Metadata.IsSet() && object.Metadata.Kind() != tree.Map:
			f.Path = diag.At("metadata")
			f.Message += ": metadata is " + object.Metadata.Kind().String() + ", not a map"
		case name.IsSet() && name.Kind() != tree.String:
			f.Message = "the name of this " + object.Kind + " is " + name.Kind().String() + ", not a string"
			f.Help, f.Fix = "put it in quotes", quoting(name)
		case object.Metadata.Get("generateName") != nil:
			f.Help = "set metadata.name; an apply cannot use generateName"
		default:
			if path, help, found := strayName(object.Tree()); found {
				f.Path, f.Help = path, help
			}
		}
		if p.Applier.Effect(applier.MissingName).Blocks == diag.BlocksNothing && object.Doc.Rendered {
			f.Message, f.Blocks = f.Message+"; "+p.Applier.Title+" would leave the object out in silence", diag.BlocksNothing
		}
		p.Report(object, f)
	}
}

// strayName finds the field that was meant to hold the name, so that it is not reported again as unknown.
func strayName(object *tree.Node) (path diag.Path, help string, found bool) {
	misspelt := func(holder *tree.Node, right string) (string, bool) {
		var keys []string
		for _, field := range holder.Fields() {
			keys = append(keys, field.Key)
		}
		key, found := nearest.To(right, keys)
		return key, found && key != right
	}
	if key, found := misspelt(object.Get("metadata"), "name"); found {
		return diag.At("metadata", key), "did you mean name?", true
	}
	if key, found := misspelt(object, "metadata"); found {
		return diag.At(key), "did you mean metadata?", true
	}
	for _, key := range []string{"labels", "annotations"} {
		if object.Get(key, "name") != nil {
			return diag.At(key), "indent " + key + ", so that it and the name are under metadata", true
		}
	}
	return diag.At("name"), "move it under metadata", object.Get("name") != nil
}
