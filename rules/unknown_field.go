package rules

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unknown-field", Code: "KNV1067", Aliases: diag.Codes("KNV2009"), Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true, OnKey: true,
	Doc: `An object has a field that its kind does not have.

The server answers "field not declared in schema" or "unknown field". The field
is misspelt, indented to the wrong level, or newer than the cluster's release
or the installed CRD. The finding says which. Some appliers drop the field from
a built-in kind and go on, so that it has no effect.

Where the definition comes from a schema catalogue, which may lag behind the
cluster, this is a warning, unless the field is a typo or a misplacement.

The sops block of an encrypted object is such a field unless something decrypts
the object first. Keep the block: it holds the key to the values.`,
	Example: example.Example{Diff: example.Deployment + `
-        imagePulPolicy: Always
+        imagePullPolicy: Always`},
	Check: checkUnknownField,
})

func checkUnknownField(p *analysis.Pass) {
	p.EachFault(apiserver.UnknownField, func(object *target.Object, f diag.Finding) {
		switch {
		case slices.ContainsFunc(p.Verdicts[object].DroppedRequiredFields, f.Path.HasPrefix):
			f.Message += "; " + p.Applier.Title + " would drop the field, and the server refuse what is left"
		case p.ApplyOf(object).DropsUnknownFields:
			f.Message, f.Blocks = f.Message+"; "+p.Applier.Title+" would drop the field and go on", diag.BlocksNothing
		}
		p.Report(object, f)
	})
	if p.Declaration.Loose {
		// Whatever applies the file may decrypt it.
		return
	}
	for object := range p.Applied() {
		// A SopsSecret is meant to arrive encrypted, for an operator to decrypt.
		if object.Encrypted && !strings.HasPrefix(object.Kind, "Sops") &&
			(p.Applier.Is(applier.Flux) || object.Availability == catalog.Served) {
			p.Report(object, stillEncrypted(p, object))
		}
	}
}

func stillEncrypted(p *analysis.Pass, object *target.Object) diag.Finding {
	f := diag.Finding{
		Path:    manifest.AtSOPS,
		Message: object.String() + " is encrypted with SOPS, and " + p.Applier.Title + " does not decrypt",
		Help:    "decrypt it before the apply, or leave the file out with exclude; if Flux applies it, set applier to flux",
	}
	if p.Applier.Is(applier.Flux) {
		f.Message = object.String() + " is encrypted with SOPS, and its sync does not decrypt"
		f.Help = "set spec.decryption, with provider: sops, in " + p.Declaration.Name
	}
	// Ciphertext is no base64, but may stand in stringData.
	undecodable := object.Is(known.Secret) && slices.ContainsFunc(object.Tree().Get("data").Fields(), func(value tree.Node) bool { return manifest.IsCiphertext(&value) })
	switch {
	case p.Applier.Is(applier.Flux) && undecodable:
		return applier.Effect{Blocks: diag.BlocksSync, Text: p.Applier.Title + " would stop and apply nothing"}.Of(f)
	case p.ApplyOf(object).DropsUnknownFields && !undecodable:
		return applier.Effect{Blocks: diag.BlocksNothing, Text: p.Applier.Title + " would send the ciphertext in place of the values"}.Of(f)
	}
	return f
}
