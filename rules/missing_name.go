package rules

import (
	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/tree"
)

var _ = register(Rule{
	ID: "missing-name", Code: "KNV1031", Aliases: codes("KNV2010"), Severity: Error, Stops: WholePackage, Preempts: true,
	Doc: `An object has no name.

An apply finds the live object by its name, so generateName does not do.
Set metadata.name, in quotes if it looks like a number.`,
	Example: Example{Diff: `
 apiVersion: v1
 kind: ServiceAccount
 metadata:
-  generateName: web-
+  name: web`},
	Check: checkMissingName,
})

func checkMissingName(p *Pass) {
	for _, object := range p.Declared {
		if object.Name != "" {
			continue
		}
		f := Finding{Path: atName, Message: object.Kind + " has no name", Help: "set metadata.name"}
		switch name := object.Metadata.Get("name"); {
		case object.Metadata.IsSet() && object.Metadata.Kind() != tree.Map:
			f.Path = finding.At("metadata")
			f.Message += ": metadata is " + object.Metadata.Kind().String() + ", not a map"
		case name.IsSet() && name.Kind() != tree.String:
			f.Message = "the name of this " + object.Kind + " is " + name.Kind().String() + ", not a string"
			f.Help, f.Fix = "put it in quotes", quoting(name)
		case object.Metadata.Get("generateName") != nil:
			f.Help = "set metadata.name; an apply cannot use generateName"
		}
		p.Report(object, f)
	}
}

// quoting returns the fix that makes a string of a bare number or boolean, if the node is one.
func quoting(node *tree.Node) *finding.Fix {
	if !node.IsSet() || !node.Bare {
		return nil
	}
	return &finding.Fix{Action: finding.Quote, Text: node.Text}
}
