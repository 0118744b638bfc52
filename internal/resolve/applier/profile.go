// Package applier describes each tool that sends manifests to a cluster. An
// applier is one file with one Profile. Other code asks how an applier
// behaves, and never which one it is.
package applier

import (
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
)

// Profile is how one applier behaves.
type Profile struct {
	// Name is the value of the applier setting, and Title the subject of a sentence.
	Name, Title string

	// Reading.

	// ReadsFile tells the files of a directory that it takes for manifests.
	ReadsFile func(*manifest.File) bool
	// SkipsFile, if set, tells by their text the ones among those that it passes over.
	SkipsFile func(*manifest.File) bool
	Parse     manifest.ParseOptions
	// GeneratesKustomization is set if it builds a directory that has none, with those below it as bases.
	GeneratesKustomization bool
	// ConfiguresKustomize is set if argocd-cm holds the options of its builds.
	ConfiguresKustomize bool
	// RendersCharts is set if a Chart.yaml makes it run Helm.
	RendersCharts bool
	// InstallsCharts is set if a chart is its own kind of source, which it stores as a release.
	InstallsCharts bool
	// ReadsKptfile is set if a Kptfile marks a package, which is then applied as it is written.
	ReadsKptfile bool
	LocalConfig  LocalConfig
	// BuildsRootOnly is set if a kustomization may load files only from its own directory.
	BuildsRootOnly bool
	// SendsKustomizations is set if it takes a kustomization in a subdirectory for a manifest.
	SendsKustomizations bool
	// SendsLocalConfig is set if the annotation means nothing to it, outside a kustomization.
	SendsLocalConfig bool
	// Skips tells the objects that it reads and never applies.
	Skips Mark
	Hooks Hooks
	// RefusesRepeatedKey is unset if the later value wins.
	RefusesRepeatedKey bool
	// DropsNullMetadata is set if a label or annotation without a value does no harm.
	DropsNullMetadata bool
	// RefusesNullAnnotation makes an exception of annotations.
	RefusesNullAnnotation bool
	// DropsFaultyLabels is set if a label that is not text costs the object all its labels, and no more.
	DropsFaultyLabels bool
	// FillsInValues is set if a sync can have it substitute variables and decrypt.
	FillsInValues bool

	// Checks of its own, before it sends anything.

	// ValidatesSource is set if it holds the source to Config Sync's rules.
	ValidatesSource bool
	// SelectsObjects is set if it has source formats, selectors and unmanaged objects.
	SelectsObjects bool
	// DropsStrayNamespace is set if a cluster-scoped object may have a namespace.
	DropsStrayNamespace bool
	// AllowsOtherNamespaces is set if the sync's namespace is only a default.
	AllowsOtherNamespaces bool
	// NeedsNamespace is set if it has no default for a sync that gives none.
	NeedsNamespace bool
	// SkipsNameless is set if it passes over a built object whose name has come out empty, or as no text.
	SkipsNameless bool
	// GeneratesName tells the objects that may have generateName in place of a name.
	GeneratesName Mark
	Duplicates    Duplicates
	// StopsAll is the effect of a fault that it finds before it sends anything. It
	// is empty if it sends the other objects all the same.
	StopsAll string

	// Applying.

	// ServerSide is its default, which the setting may change unless it is AlwaysServerSide.
	ServerSide, AlwaysServerSide bool
	// ServerSideHelp, if set, says how to make it apply server-side.
	ServerSideHelp string
	// MethodOf, if set, says how it sends one object of a sync that has the given method.
	MethodOf func(*manifest.Object, Method) Method
	// DropsUnknownField, if set, tells when such a field is left out and the rest applied.
	DropsUnknownField func(*manifest.Object, Method) bool
	// FoldsStringData is set if it sends a Secret's stringData as data, so that a key can be removed.
	FoldsStringData bool
	Order           Order
	// OnRefusal is the effect when the server refuses an object. By default only that object fails.
	OnRefusal Effect
	// OnUnknownKind is the effect of a kind that the cluster does not have, and OnUnknownVersion that
	// of a version that the kind does not have. By default both are as OnRefusal.
	OnUnknownKind, OnUnknownVersion Effect
	// FieldManagers are the names that it may have in managedFields.
	FieldManagers []string
	// KeepsOthersFields is set if it has only those names, and leaves an earlier manager's fields on what it adopts.
	KeepsOthersFields bool
	// Labels are what it adds to each object, and Annotations the keys of those that it adds.
	Labels      map[string]string
	Annotations []string
	// CleansObjects is set if it drops managedFields, an empty status and a namespace that is no string.
	CleansObjects bool
	// CreateOnly marks an object that it creates and never updates.
	CreateOnly Annotation
	// OnlyInstalls tells the CRDs that it treats so with no mark.
	OnlyInstalls Mark
	// DiffersOnUpgrade tells the objects that an upgrade may render otherwise than a first install.
	DiffersOnUpgrade Mark
	// Recreates tells the objects that it deletes and creates anew on each apply, such
	// as hooks, and Forces those that it recreates only if they cannot be updated.
	Recreates, Forces Mark

	// Pruning.

	Inventory Inventory
	// Keep marks an object that it never prunes, and KeptNamespaces are those that need no mark.
	Keep           Annotation
	KeptNamespaces []string
	// Orphans completes "apply the sync with ...", for one whose objects are to outlive it.
	Orphans string
	// AlwaysPrunes is unset if it prunes only where a sync asks for that.
	AlwaysPrunes bool
	// NeverPrunes tells other objects that it never prunes, and KeepsOnRemoval, if set, those that outlive their sync.
	NeverPrunes, KeepsOnRemoval Mark
}

// Mark tells objects by their labels or annotations. A nil one is on no object.
type Mark func(*manifest.Object) bool

// Of reports whether the object has the mark.
func (m Mark) Of(object *manifest.Object) bool { return m != nil && m(object) }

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

// LocalConfig is what an applier does with the local-config annotation.
type LocalConfig uint8

const (
	// LocalConfigIgnored is never looked at again.
	LocalConfigIgnored LocalConfig = iota
	// LocalConfigParsed must be as well-formed as any manifest, and is then left out.
	LocalConfigParsed
	// LocalConfigByDocument is left out before Lists are unwrapped, if its annotations are all text.
	LocalConfigByDocument
)

// Duplicates is what an applier does with an object that is declared twice.
type Duplicates uint8

const (
	// DuplicatesAllowed is a supported way to override an object.
	DuplicatesAllowed Duplicates = iota
	// DuplicatesOverride is supported too, and only the last one is sent.
	DuplicatesOverride
	// DuplicatesUnordered has both sent at once, so that either may win.
	DuplicatesUnordered
	// DuplicatesLost makes it skip the earlier one in silence.
	DuplicatesLost
	// DuplicatesRefused stops the apply.
	DuplicatesRefused
)

// Inventory is where an applier's cli-utils inventory comes from. One that has
// it also honours depends-on, apply-time-mutation and the lifecycle annotations.
type Inventory uint8

const (
	// NoInventory is for an applier that does not build on cli-utils.
	NoInventory Inventory = iota
	// PackageInventory is declared in the package.
	PackageInventory
	// SyncInventory is kept for each RootSync and RepoSync.
	SyncInventory
)

// Annotation is a key with the value that counts. The zero value is on no object.
type Annotation struct{ Key, Value string }

// On reports whether the object has the annotation.
func (a Annotation) On(object *manifest.Object) bool {
	value, found := object.Annotation(a.Key)
	return a.Key != "" && found && value == a.Value
}

func (a Annotation) String() string { return a.Key + ": " + a.Value }

// Reads reports whether the applier reads the file. One that is not known yet, and so nil, may read any.
func (p *Profile) Reads(file *manifest.File) bool {
	return p == nil || file.Explicit || p.ReadsFile(file)
}

var registered = map[string]*Profile{}

func register(profile Profile) *Profile {
	registered[profile.Name] = &profile
	return &profile
}

// Named returns the applier of a name, or nil.
func Named(name string) *Profile { return registered[name] }

// Names lists the appliers' names in order.
func Names() []string { return slices.Sorted(maps.Keys(registered)) }
