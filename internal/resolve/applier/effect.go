package applier

import (
	"cmp"

	"github.com/knvet/knvet/internal/diag"
)

// Effect is what follows from an error: how much of the apply it stops, and the words for that.
// Without Text, it is the applier's usual effect for what it Blocks.
type Effect struct {
	Blocks diag.Blocks
	Text   string
}

// Of returns the finding with the effect.
func (e Effect) Of(f diag.Finding) diag.Finding {
	f.Blocks, f.Effect = e.Blocks, e.Text
	return f
}

// EffectOf says what an error comes to under the applier, given what its rule says that it blocks.
// Where the apply goes through there is no effect to state, and the message tells the harm.
func (p *Profile) EffectOf(blocks diag.Blocks) Effect {
	switch {
	case blocks == diag.BlocksSync && p.StopsAll != "":
		return Effect{diag.BlocksSync, p.StopsAll}
	case blocks == diag.BlocksSync || blocks == diag.BlocksObject:
		return cmp.Or(p.OnRefusal, Effect{diag.BlocksObject, "the apply of this object would fail"})
	default:
		return Effect{Blocks: diag.BlocksNothing}
	}
}
