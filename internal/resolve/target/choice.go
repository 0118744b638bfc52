package target

import (
	"bytes"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Choice is the applier of a package, and how sure knvet is of it.
type Choice struct {
	Applier *Applier
	// Reason completes "the applier is kpt, as ...".
	Reason   string
	Inferred bool
	// Published is set for a kpt package without an inventory: the usual
	// published one, which may be a part of something larger.
	Published bool
	// ByDefault is set if no setting or sign names the applier, and Assumed if the repository around the package does not either.
	ByDefault, Assumed bool
}

// SetApplier returns the applier that the settings name or imply, if any.
func SetApplier(s settings.Settings) (Choice, bool) {
	implied := Choice{Applier: ApplierNamed(applier.ConfigSync), Inferred: true}
	switch {
	case s.Applier != "":
		return Choice{Applier: ApplierNamed(s.Applier), Reason: "it is set"}, true
	case s.SourceFormat != "":
		implied.Reason = "source-format is set"
	case s.SyncName != "":
		implied.Reason = "sync-name is set"
	case len(s.Clusters) > 0:
		implied.Reason = "clusters is set"
	default:
		return Choice{}, false
	}
	return implied, true
}

// Evidence is how strongly a package shows an applier.
type Evidence uint8

// The degrees of evidence, weakest first.
const (
	NoEvidence Evidence = iota
	// AsDefault wins only if nothing shows another applier.
	AsDefault
	// ByFile is a file that belongs to the applier, which packages for other appliers have too.
	ByFile
	// ByMetadata is annotations or kinds that only the applier reads.
	ByMetadata
	// ByInventory is a record that exists only for the applier to use.
	ByInventory
)

// InferApplier returns the applier that the package shows most strongly.
func InferApplier(documents []*manifest.Document) (best Choice) {
	strongest := NoEvidence
	for _, a := range registered {
		if choice, evidence := a.Detect(documents); evidence > strongest {
			choice.Applier, choice.Inferred, choice.ByDefault = a, true, evidence == AsDefault
			best, strongest = choice, evidence
		}
	}
	return best
}

// MayShowApplier reports whether text has a word that some applier's evidence needs.
func MayShowApplier(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return slices.ContainsFunc(registered, func(a *Applier) bool { return slices.ContainsFunc(a.Keywords, has) })
}
