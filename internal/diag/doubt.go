package diag

import "slices"

// Doubt says why a finding at or below Path may not hold, or why its usual help may not.
// A package, a document and a finding can each have several.
type Doubt struct {
	Cause DoubtCause
	// Path is empty for the whole object.
	Path Path
	// Exact is set if the doubt is about that field alone, and not about those below it.
	Exact bool
	// Detail completes the cause's note, such as with the name of what is missing.
	Detail string
}

// Covers reports whether the doubt bears on a field.
func (d Doubt) Covers(path Path) bool {
	return path.HasPrefix(d.Path) && (!d.Exact || len(path) == len(d.Path))
}

// Doubts add up: no stage removes or replaces one.
type Doubts []Doubt

// With returns the doubts and one more about the whole subject. It leaves d as it is, since d may be shared.
func (d Doubts) With(cause DoubtCause, detail string) Doubts {
	return append(slices.Clip(d), Doubt{Cause: cause, Detail: detail})
}

// Has reports whether one of the doubts has the cause.
func (d Doubts) Has(cause DoubtCause) bool {
	return slices.ContainsFunc(d, func(doubt Doubt) bool { return doubt.Cause == cause })
}

// DoubtCause is a reason for doubt. The table in check/analysis/grade.go says what each does to a finding.
type DoubtCause string

// Causes that a renderer or the search gives to a document.
const (
	// ReleaseNameAssumed is for a chart that nothing installs. Detail is the name that it was rendered with.
	ReleaseNameAssumed DoubtCause = "release-name-assumed"
	// PlaceholderValues is for a field that a chart leaves empty or out because its real values are not given.
	PlaceholderValues DoubtCause = "placeholder-values"
	// APIAssumed is for a version that a chart chooses by asking the cluster, where the answer was assumed.
	APIAssumed DoubtCause = "api-assumed"
	// LookedUp is for a field that a chart fills from an object of the cluster.
	LookedUp DoubtCause = "looked-up"
	// MissingDependency is for a field that a chart fills from a dependency which has not been pulled.
	MissingDependency DoubtCause = "missing-dependency"
	// MissingValues is for a release with values that only the cluster has. Detail names where they are.
	MissingValues DoubtCause = "missing-values"
	// NotPulled is for an object that a remote component, patch or replacement, which is not in the cache, may change.
	NotPulled DoubtCause = "not-pulled"
	// PatchedByParent is for an object that nothing applies, of a kind that the repository's syncs patch.
	PatchedByParent DoubtCause = "patched-by-parent"
	// SwitchedOff is for a sync that nothing applies. Detail is the file that leaves it out.
	SwitchedOff DoubtCause = "switched-off"
	// MayBePatch is for an object of a loose file that lies where a patch would. It is one if it lacks a field.
	MayBePatch DoubtCause = "may-be-patch"
	// BuiltWithoutSchema is for an object of a kustomization whose openapi file is missing.
	BuiltWithoutSchema DoubtCause = "built-without-schema"
	// UnsubstitutedVariable is for a ${VARIABLE} that reaches the server as written. Detail says what to do.
	UnsubstitutedVariable DoubtCause = "unsubstituted-variable"
	// SecretMayHaveMore is for a variable that is unset, unless the cluster's Secret has keys that the repository's lacks.
	SecretMayHaveMore DoubtCause = "secret-may-have-more"
	// VariableMayBeReplaced is for a variable that a later entry of substituteFrom, which is not available, may set too.
	VariableMayBeReplaced DoubtCause = "variable-may-be-replaced"
	// SubstitutedVariable is for a field whose value, and so its type, comes from a variable.
	SubstitutedVariable DoubtCause = "substituted-variable"
)

// Causes that a check gives to a finding.
const (
	// ApplierAssumed is for a fault under Config Sync, where nothing says which applier is used.
	ApplierAssumed DoubtCause = "applier-assumed"
	// ApplierInferred is for a fault under Config Sync, where a Kptfile suggests kpt.
	ApplierInferred DoubtCause = "applier-inferred"
	// MethodUnknown is for a fault of one way to apply, where no sync says which is used.
	MethodUnknown DoubtCause = "method-unknown"
	// PartialPackage is for something absent from files that were given one by one.
	PartialPackage DoubtCause = "partial-package"
	// PublishedPackage is for something absent from a package that is meant to be part of another.
	PublishedPackage DoubtCause = "published-package"
	// UncheckedProvider is for something absent that a sync which could not be checked may apply.
	UncheckedProvider DoubtCause = "unchecked-provider"
	// PostBuildMayBeAdded is for a variable that a mutator of Kustomizations may have substituted. Detail names it.
	PostBuildMayBeAdded DoubtCause = "post-build-may-be-added"
	// BindingsIncomplete is for a right that the repository does not grant, and the cluster may.
	BindingsIncomplete DoubtCause = "bindings-incomplete"
	// SyncNameAssumed is for a fault of the default sync, which the cluster does not have.
	SyncNameAssumed DoubtCause = "sync-name-assumed"
	// SyncNameUnset is for a fault of one sync, where no setting says that it is this one.
	SyncNameUnset DoubtCause = "sync-name-unset"
	// ApplyOrder is for a fault that depends on which of two packages is applied first, as the message says.
	ApplyOrder DoubtCause = "apply-order"
	// NewerRelease is for a fault by a table of what a controller knows today. Detail names the controller.
	NewerRelease DoubtCause = "newer-release"
	// Undecided is for a check that could not finish, as the message says.
	Undecided DoubtCause = "undecided"
	// MayBeMutated is for a fault that a mutator may remove before validation. Detail names the mutator.
	MayBeMutated DoubtCause = "may-be-mutated"
	// ForeignDefinition is for a fault by a definition that the cluster does not get from here. Detail is its origin.
	ForeignDefinition DoubtCause = "foreign-definition"
	// UnappliedDefinition is for a repair that rests on a CRD which no sync gives this cluster. Detail is its place.
	UnappliedDefinition DoubtCause = "unapplied-definition"
	// FluxMayBeOlder is for a version that Flux has retired, where nothing shows that the cluster's Flux has.
	FluxMayBeOlder DoubtCause = "flux-may-be-older"
	// CatalogMayLag is for a field that a catalogue's schema lacks, and the cluster's CRD may have. Detail names it.
	CatalogMayLag DoubtCause = "catalog-may-lag"
	// APIMayBeEnabled is for an API that is off by default, and that some server of the repository enables.
	// Detail is the file that says so.
	APIMayBeEnabled DoubtCause = "api-may-be-enabled"
	// LibraryTemplate is for a denial by a template of Gatekeeper's library, not the cluster's. Detail names it.
	LibraryTemplate DoubtCause = "library-template"
)
