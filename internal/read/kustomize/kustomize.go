// Package kustomize builds kustomizations with kustomize's own parser, generators
// and transformers. It takes the place of krusty, which walks the directories,
// because that tells nothing of single entries and builds a base anew for each overlay.
//
// What it builds must be what krusty builds, and its tests compare the two.
package kustomize

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/support/store"
)

// Request says what to build. It and the Result cross a pipe, so they are plain data.
type Request struct {
	// Dir is absolute, with links resolved.
	Dir string
	// Top stands in for the kustomization of Dir, unless it is nil.
	Top []byte
	// Input are documents that come before the top's resources.
	Input [][]byte
	// Charts are those that the caller has rendered so far.
	Charts map[Chart][]Rendered
	// PartialCharts are those of them that lack objects, because something has not been pulled.
	PartialCharts map[Chart]bool
	// Pulled says what the cache has of each remote base and file that an earlier Result wanted.
	Pulled map[remote.Ref]Pulled
	// PluginOutputs are those of an earlier Result. A plugin that has one there is not run again.
	PluginOutputs map[store.Digest][]byte
	// RootOnly refuses a file outside the directory of the kustomization that loads it.
	RootOnly bool
	// BuildMetadata builds as if the top had that field: it may be empty, and every object has annotations to patch.
	BuildMetadata bool
	// NumericKeys takes a key that is a number for text, as a kustomize that is built with Go 1.27 does.
	NumericKeys bool
	Allow       Permissions
	History     History
}

// Permissions let a build render charts and run other programs.
type Permissions struct {
	Helm, Exec bool
	// KSOPS lets a build that may not run that plugin read its files undecrypted.
	KSOPS bool
}

// History says of which objects a build keeps every version.
type History uint8

// The choices.
const (
	NoHistory History = iota
	// SmallHistory leaves out the large objects, nearly always CRDs, that would take most of the time.
	SmallHistory
	FullHistory
)

// Files is where a build reads.
type Files interface {
	// Open says what is at each absolute path.
	Open(paths []string, withData bool) []File
}

// File is a file or directory, and the content if that was asked for.
type File struct {
	FileInfo
	// Data is left out of a stored build's key, where Digest stands for it.
	Data []byte `cbor:"-"`
}

// FileInfo is equal for as long as what is at a path stays the same.
type FileInfo struct {
	// Real is the path with links resolved.
	Real   string
	IsDir  bool
	Digest store.Digest
	// Cause is set if it cannot be read, and Error has the words for that.
	Cause Cause
	Error string
}

// Result is what a build made, or why it could not.
type Result struct {
	Objects  []Object
	Warnings []Warning
	Failure  *Failure
	// HasCiphertext is set if some Objects have values that KSOPS would have decrypted.
	HasCiphertext bool
	// MissingSchema is set beside the Objects if the file of openapi does not exist. kustomize would stop there.
	MissingSchema *Failure
	// Wanted, if there are any, stand in place of those three. The caller renders them, and asks again.
	Wanted []WantedChart
	// WantedRefs do the same, for what Request.Pulled lacks.
	WantedRefs []remote.Ref
	// NotPulled are the remote bases and files that the build went on without.
	NotPulled []remote.Ref
	// Reads are the paths that the result depends on, whatever Files found there.
	Reads []string
	// PluginOutputs holds what each plugin printed, by a digest of what it was given.
	PluginOutputs map[store.Digest][]byte
	// Transient is set if the build ran a program or used the network, so that Reads are not all that it depends on.
	// It is also set for a history, of which a caller needs little.
	Transient bool
}

// IsTransient implements store.Transient.
func (r *Result) IsTransient() bool { return r.Transient }

// Object is one object of the output.
type Object struct {
	JSON   []byte
	Source Source
	// Patched is set if a patch applied to it, even one that changed nothing.
	Patched bool
	// Unfinished is set if something that has not been pulled could change it.
	Unfinished bool
	// History starts with the object as it was read or generated.
	History []Version
}

// Source is where an object entered the build.
type Source struct {
	// Step is of the kind Read for an object that is written in a file.
	Step
	// Input is its position in Request.Input, for the kind Given.
	Input int
}

// Version is an object as a step left it.
type Version struct {
	Step Step
	JSON []byte
}

// Step is one generator or transformer at work.
type Step struct {
	Kind StepKind
	Place
	// Loaded are the files that it read.
	Loaded []string
}

// StepKind says how a step's configuration relates to what it changes.
type StepKind uint8

// The kinds of step.
const (
	Read StepKind = iota + 1
	Given
	// Generator makes a ConfigMap or a Secret.
	Generator
	// Program is Helm or a plugin.
	Program
	Patch
	Replacement
	// Affix is a prefix or suffix of names.
	Affix
	// Setter writes values that its entry holds: a namespace, labels, annotations, replicas or images.
	Setter
	// Derived has no entry: hashes of names, references to changed names, and vars.
	Derived
)

// Place is an entry of a kustomization, or an object in a file.
type Place struct {
	// File is a path as Files was asked for it. It is empty for Request.Top.
	File string
	// Object is unset in a kustomization.
	Object ID
	Field  diag.Path
}

// ID names an object as it is written.
type ID struct{ Kind, Namespace, Name string }

// Warning is something that kustomize passes over in silence.
type Warning struct {
	Kind WarningKind
	// Place is the entry. For UnhashedReference only its Field is set, in Result.Objects[Object].
	Place  Place
	Object int
	// Subject is the target, the image, the generated object or the file.
	Subject string
}

// WarningKind says what was passed over.
type WarningKind uint8

// The kinds of warning.
const (
	UnmatchedPatch WarningKind = iota + 1
	UnmatchedImage
	UnhashedReference
	// OutsideFile is a file that RootOnly would refuse.
	OutsideFile
	// OwnPlugin is an entry for knvet, which is not run. Subject is its program, if a relative path names that.
	OwnPlugin
	// entryMatched notes that a patch or an image did match. It is in no Result.
	entryMatched
)

// Failure says why a build failed.
type Failure struct {
	Cause Cause
	// Place is the entry that was being followed, and Loaded the files read for it.
	Place  Place
	Loaded []string
	// Subject is the path, the object or the plugin that Cause is about.
	Subject string
	// Words are the library's, for Other and Unencodable. They may quote a Secret.
	Words string
}

func (f *Failure) Error() string { return f.Subject + ": " + f.Words }

// Cause sorts failures.
type Cause uint8

// The causes. The zero value is none.
const (
	Other Cause = iota + 1
	Missing
	Unreadable
	OutsideRepository
	OutsideDirectory
	NoKustomization
	SeveralKustomizations
	// NotAComponent and IsAComponent are directories in the wrong list.
	NotAComponent
	IsAComponent
	Duplicate
	AliasCycle
	RecursiveSchema
	// Unencodable is an object that JSON cannot hold. Place is its source.
	Unencodable
	Panic
	PastLimit
	NeedsHelm
	NeedsExec
	// NotPulled is a remote base or file that the cache lacks, and NotOnServer one that does not exist.
	NotPulled
	NotOnServer
	RemoteBaseForbidden
)
