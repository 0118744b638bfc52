package applier

import (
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

// Fault is a kind of error whose effect differs between appliers.
type Fault uint8

const (
	// Refused is an object that the server refuses.
	Refused Fault = iota
	// Invalid is an error that an applier can find before it sends anything.
	Invalid
	// UnknownKind is a kind that the cluster does not have.
	UnknownKind
	// UnknownVersion is a version that a kind does not have.
	UnknownVersion
	// MissingName is a rendered object whose name is empty, or not a string.
	MissingName
	// NonStringLabel is a label whose value is not a string.
	NonStringLabel
)

// Effects gives the effects of the faults that an applier treats in a way of its own.
type Effects map[Fault]Effect
