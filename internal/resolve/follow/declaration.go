package follow

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// Declaration is what a repository says of a sync, beyond its settings.
type Declaration struct {
	// Name is as "Kustomization flux-system/apps", or the path of a sync that nothing declares.
	Name string
	// Object declares the sync, and Field is where it names the source. Both are nil for an entry point.
	Object *manifest.Object
	Field  diag.Path
	// File is what makes a package of a sync that nothing declares, such as its kustomization. It may be nil.
	File *manifest.File
	// Listed is set if the fleet setting names the sync.
	Listed bool
	// Searched is set if a search found it, and so has followed the syncs that it declares.
	Searched bool
	// Loose is set on a file that nothing is known to apply.
	Loose bool
	// SwitchedOffBy is the file that leaves out the sync or one above it, so that nothing applies it.
	SwitchedOffBy string
	// Parent is the sync that applies Object.
	Parent *Declaration
	// Children are the syncs that this one's objects declare.
	Children []*Declaration
	// Prune is set if the sync asks to delete what leaves it, and PruneOnRemoval if removing the sync deletes its objects.
	Prune, PruneOnRemoval bool
	// Keep, if set, is what keeps an object from being pruned, in place of the applier's own annotation.
	Keep applier.Annotation
	// Removed is set on a sync that a change removes, and Removal then says how, as in "is removed".
	Removed bool
	Removal string
	// Release identifies a Helm release. If it changes, the old one is uninstalled.
	Release string
	// ReinstallsForNewChart is set if that also happens when its chart gets another name.
	ReinstallsForNewChart bool
	// CachedChart is set if its chart is only read again once that, or the chart's version, has changed.
	CachedChart string
	// EarlyKinds are applied in a step of their own, before the applier's last.
	EarlyKinds []schema.GroupKind
	// UpdatesCRDs is set if it updates even those that its applier only installs.
	UpdatesCRDs bool
	// Force is set if it recreates an object that cannot be updated.
	Force bool
	// Replace is set if it creates and replaces its objects, in place of applying them.
	Replace bool
	// SkipsMissingKinds is set if it begins although the cluster lacks some object's kind.
	SkipsMissingKinds bool
	// CreatesNamespace is set if it creates the namespace that it applies to.
	CreatesNamespace bool
	// InvalidNamespace is set if that is not the name of one. It is a fault only if some object needs it.
	InvalidNamespace *diag.Finding
	// DependsOn names the syncs that it waits for.
	DependsOn []string
	// Policy is what only its applier reads of Object. It may be nil.
	Policy Policy
	// Unchecked is set if the sync could not be followed. Its package is then empty.
	Unchecked *diag.Unchecked
	Inputs    Inputs
	// Unlisted holds what lies among the files of its kustomizations, and that nothing applies.
	Unlisted []Unlisted
	// Faults are those of Object that showed as it was followed. Each names its rule.
	Faults []diag.Finding
	// SourceFault is set if the object of its source names a revision that does not exist.
	SourceFault *SourceFault
}

// SourceFault is a fault of another object than the one that declares a sync.
type SourceFault struct {
	diag.Finding
	Object *manifest.Object
}

// Policy is a type of one applier's package.
type Policy interface{ Applier() applier.Name }

// Inputs are what a sync is made from, beyond its declaring object and the files that a render read.
// They show whether a change touches a sync that cannot be rendered.
type Inputs struct {
	// Generated is the object that declares the sync, if Declaration.Object only generates that.
	Generated *manifest.Object
	// Objects are its sources and the holders of its values, on the cluster of the declaring object.
	Objects []known.ID
	// Paths are files and directories.
	Paths []string
}

// Unlisted is a manifest, a patch or a directory that no kustomization lists.
type Unlisted struct {
	// Name is that of the file or directory. Doc is the first document with an object, or the directory's kustomization.
	Name  string
	Doc   *manifest.Document
	IsDir bool
	// Beside is the kustomization of the directory that it is in. It is nil if one lists its neighbours from elsewhere.
	Beside *manifest.File
}

// IsKnown reports whether the repository says that the sync is applied: an object declares it, or the fleet lists it.
func (d *Declaration) IsKnown() bool { return d.Object != nil || d.Listed }

// MissingPath is the rule for a path that a source lacks.
const MissingPath diag.RuleID = "missing-path"
