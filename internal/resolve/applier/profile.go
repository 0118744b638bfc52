// Package applier holds the traits that several appliers share, as data. Each applier is a package
// below this one, which registers a Profile and a target.Behavior.
package applier

import (
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
)

// Name is a value of the applier setting.
type Name string

// The appliers.
const (
	ArgoCD     Name = "argocd"
	ConfigSync Name = "config-sync"
	Flux       Name = "flux"
	Helm       Name = "helm"
	Kpt        Name = "kpt"
	Kubectl    Name = "kubectl"
	Server     Name = "server"
)

// Names lists the values of the applier setting.
func Names() (names []string) {
	for _, name := range []Name{ArgoCD, ConfigSync, Flux, Helm, Kpt, Kubectl, Server} {
		names = append(names, string(name))
	}
	return names
}

// Profile holds an applier's traits. One that only a single applier has belongs in that applier's package.
type Profile struct {
	Name Name
	// Title is the subject of a sentence.
	Title string

	// Reading.

	// Keywords are the words of which a file has at least one if it shows that this applier applies it.
	Keywords []string
	// ReadsFile reports whether it takes a file in a directory for a manifest.
	ReadsFile func(*manifest.File) bool
	Parse     manifest.ParseOptions
	// RendersCharts is set if a Chart.yaml makes it run Helm.
	RendersCharts bool
	// MisreadsNestedKustomizations is set if it reads the files of a kustomization in a subdirectory as manifests.
	MisreadsNestedKustomizations bool
	Setters                      Setters
	LocalConfig                  LocalConfig
	// SendsLocalConfig is set if the annotation means nothing to it, outside a kustomization.
	SendsLocalConfig bool
	// Skips matches the objects that it reads, and neither applies nor prunes.
	Skips Mark
	Hooks Hooks
	// RefusesRepeatedKey is unset if the later value wins.
	RefusesRepeatedKey bool
	// DropsNullIn lists the maps of metadata in which an entry without a value does no harm.
	DropsNullIn []string

	// Placing.

	// DropsStrayNamespace is set if a cluster-scoped object may have a namespace.
	DropsStrayNamespace bool
	// AllowsOtherNamespaces is set if the sync's namespace is only a default.
	AllowsOtherNamespaces bool
	// NeedsNamespace is set if it has no default for a sync that gives none.
	NeedsNamespace bool
	Duplicates     Duplicates

	// Applying.

	// ServerSide is its default, which the setting may change unless it is AlwaysServerSide.
	ServerSide, AlwaysServerSide bool
	Order                        Order
	// FieldManagers are the names that it may have in managedFields.
	FieldManagers []string
	// Labels are what it adds to each object, and Annotations the keys of those that it adds.
	Labels      map[string]string
	Annotations []string
	// Recreates matches the objects that it deletes and creates again on each apply, such as hooks.
	Recreates Mark

	// Pruning.

	// AlwaysPrunes is unset if it prunes only where a sync asks for that.
	AlwaysPrunes bool
	// Keep marks an object that it never prunes.
	Keep Annotation
	// Orphans completes "apply the sync with ...", for one whose objects are to outlive it.
	Orphans string
}

// Is reports whether the applier is one of those named.
func (p *Profile) Is(names ...Name) bool { return slices.Contains(names, p.Name) }

// Reads reports whether the applier reads the file.
func (p *Profile) Reads(file *manifest.File) bool { return file.Explicit || p.ReadsFile(file) }

// ExceptKptfile is the ReadsFile of an applier that reads every YAML and JSON file.
func ExceptKptfile(file *manifest.File) bool { return !file.IsKptfile() }

// LabelsAndAnnotations is the DropsNullIn of most appliers.
var LabelsAndAnnotations = []string{"labels", "annotations"}

// Setters is what becomes of a package's apply-setters functions.
type Setters uint8

const (
	// SettersIgnored are not looked at.
	SettersIgnored Setters = iota
	// SettersChecked are not run before the apply. kpt packages are made for the applier, so their faults still count.
	SettersChecked
	// SettersRun are run by kpt fn render, whose output is applied.
	SettersRun
)

// Mark matches objects by their labels or annotations. A nil one is on no object.
type Mark func(*manifest.Object) bool

// Of reports whether the object has the mark.
func (m Mark) Of(object *manifest.Object) bool { return m != nil && m(object) }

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

// Annotation is a key with the value that counts. The zero value is on no object.
type Annotation struct{ Key, Value string }

// On reports whether the object has the annotation.
func (a Annotation) On(object *manifest.Object) bool {
	value, found := object.Annotation(a.Key)
	return a.Key != "" && found && value == a.Value
}

func (a Annotation) String() string { return a.Key + ": " + a.Value }
