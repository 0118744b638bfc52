// Package api holds what the parts of the emulated server share: a request, and the faults that answer it.
package api

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// Request is one object on its way to a server.
type Request struct {
	release.Features
	GVK    schema.GroupVersionKind
	Object *tree.Node
	// Namespace replaces metadata.namespace unless it is empty. A namespaced
	// object with neither goes to default; a cluster-scoped one loses its namespace.
	Namespace string
	// ServerSide chooses server-side apply over client-side.
	ServerSide bool
	// NoLastApplied is for a client that keeps no copy of the manifest in an annotation.
	NoLastApplied bool
	// Replace is for a client that puts the manifest in the live object's place, and merges nothing.
	Replace bool
	// Definition is the CRD of a custom resource, and nil for a built-in kind.
	Definition *Definition
}

// Definition defines a custom kind.
type Definition struct {
	// Kind says why if there is nothing to check the request's object against. The feature gates must be the request's.
	Kind func(Request) (Kind, error)
}

// Kind is a built-in or custom kind on one release. Content is in the version of the request.
type Kind interface {
	// Create returns what the server says when the object does not exist yet.
	Create(Request) Verdict
	// Stored returns a live object as the server holds it, with its defaults, or nil if that cannot be told.
	Stored(Request, Live) map[string]any
	MergeRules() MergeRules
	// ValidateUpdate returns what the server says when one object replaces another.
	ValidateUpdate(request Request, object, old *tree.Node) Assessment
	// WhereWritten leads from a field that the server fills in to the one that it fills it from.
	WhereWritten(Request, diag.Path) diag.Path
}

// Verdict is the server's whole answer: every fault, not only the first.
type Verdict struct {
	Faults []Fault
	// Unchecked says why the answer is not complete, and is empty if it is.
	Unchecked string
	// DroppedRequiredFields holds the unknown fields that the applier drops, and without which the server
	// refuses the object.
	DroppedRequiredFields []diag.Path
}

// Fault is one thing that the server refuses or warns of. Nothing in it holds a Secret's value.
type Fault struct {
	diag.Finding
	Reason Reason
	// Choices are the values that the field takes, if it has another.
	Choices []string
	// Misspelt is set on an unknown field of a custom resource that is a typo or a misplacement of a known one.
	Misspelt bool
	// OnKey is set if the key at Path is at fault, whatever its value.
	OnKey bool
}

// Reason sorts faults by the rule that reports them.
type Reason uint8

const (
	// UnknownField is a field that the release's schema or the CRD lacks.
	UnknownField Reason = iota + 1
	// WrongType is a value that does not decode into its field.
	WrongType
	// RepeatedEntry is a list key that appears twice. Server-side apply refuses
	// it; client-side it is reported only where validation lets it pass.
	RepeatedEntry
	// Invalid is anything else that validation refuses.
	Invalid
	// Immutable is a change to a live object that the server refuses.
	Immutable
	// Ineffective is a change to a live object that the server accepts, and that does not arrive.
	Ineffective
	// TooLarge is an object that cannot be stored, or applied client-side.
	TooLarge
	// Dropped is a field that the server accepts and discards.
	Dropped
	// Advice is a warning of the server's own.
	Advice
	// Internal is a panic in the server's code: the object's outcome is unknown.
	Internal
)

// Undecodable reports whether the fault is a value that does not reach validation.
func (f Fault) Undecodable() bool { return f.Reason == UnknownField || f.Reason == WrongType }

// HasReason reports whether a fault has one of the reasons.
func HasReason(faults []Fault, reasons ...Reason) bool {
	return slices.ContainsFunc(faults, func(f Fault) bool { return slices.Contains(reasons, f.Reason) })
}

// PanicFault reports a panic in the server's code.
func PanicFault(request Request, cause any) Fault {
	message := "the API server's validation failed on this object"
	if !IsSecret(request) {
		message += fmt.Sprintf(": %v", cause)
	}
	return Fault{Reason: Internal, Finding: diag.Finding{
		Message: message,
		Help:    "check the object with kubectl apply --dry-run=server, and report this to knvet",
	}}
}
