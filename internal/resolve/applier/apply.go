package applier

import "github.com/knvet/knvet/internal/diag"

// Apply is how an applier sends one object.
type Apply struct {
	Method Method
	// GeneratesName is set if the object may have generateName in place of a name.
	GeneratesName bool
	// DropsUnknownFields is set if the fields that its kind lacks are left out, and the rest is sent.
	DropsUnknownFields bool
	// CreateOnly is set if the object is created and never updated.
	CreateOnly bool
	// Force is set if the object is deleted and created again when it cannot be updated.
	Force bool
	// KeepsLive lists the fields for which the live value is sent in place of the manifest's.
	KeepsLive []diag.Path
	// ComparesByKey is set if the applier's own comparison with the live object needs the keys of a list to differ.
	ComparesByKey bool
	// FoldsStringData is set if a Secret's stringData is sent as data, so that a key can be removed.
	FoldsStringData bool
	// KeepsOthersFields is set if the fields of an earlier manager stay on an object that is adopted.
	KeepsOthersFields bool
	// ServerSideHelp, if set, says how to have the object applied server-side.
	ServerSideHelp string
}

// Method is how an object is sent to the server.
type Method uint8

const (
	// ClientSideApply keeps a copy of the manifest in an annotation.
	ClientSideApply Method = iota
	// ServerSideApply leaves the merge to the server.
	ServerSideApply
	// CreateOrUpdate is validated as a client-side apply is, and keeps no copy.
	CreateOrUpdate
	// Replace is like CreateOrUpdate, but keeps nothing of the live object.
	Replace
)
