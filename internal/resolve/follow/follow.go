// Package follow says how an object that declares syncs leads to them. Each
// kind of such object has a Follower, which discovery calls.
package follow

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/memo"
)

// Follower follows the objects of one kind.
type Follower struct {
	Kind schema.GroupKind
	// Applier is that of a repository with such objects.
	Applier applier.Name
	// Bootstraps is set if it also applies the directory that holds loose ones, which then
	// share a cluster. Otherwise each loose file is applied by hand, to a cluster of its own.
	Bootstraps bool
	// StaysInPackage is set if a directory of such objects is itself an ordinary package of the applier.
	// Otherwise a directory that holds some is searched, even if it was named by itself.
	StaysInPackage bool
	// Sources returns the directories that an object names, from the object alone. Discovery
	// tells entry points by them, and whether a source without a known URL is this repository.
	Sources func(*manifest.Object) []Source
	// FromFile, if set, returns the object that a tool makes of a file which is no manifest, or nil.
	FromFile func(*manifest.File) *manifest.Object
	// Count, if set, returns how many syncs the object alone shows it to declare, at less cost than Sources.
	Count func(*manifest.Object) int
	// IsPatch, if set, tells an object that lacks too much to declare a sync. A loose one is no entry point.
	IsPatch func(*manifest.Object) bool
	// PathPattern, if set, returns a glob of the directories that an object with a variable in its path may name, or "".
	PathPattern func(*manifest.Object) string
	// HasTemplate is set if its controller fills in {{ }}, which then does not make a template of the file.
	HasTemplate bool
	// Dependencies, if set, returns the objects whose syncs an object's own waits for.
	Dependencies func(*manifest.Object) []known.ID
	// Defaults, if set, returns the kinds of which the object's sync patches every object.
	Defaults func(*manifest.Object) []string
	// Follow returns the syncs that the object declares. It builds nothing, and
	// may be called again once more of the cluster is known.
	Follow func(Context, *manifest.Object) []Sync
}

// LacksSeveral returns an IsPatch that holds if two or more of the keys are nowhere in an object.
// One that lacks a single key, or has it in the wrong place, is faulty and no patch.
func LacksSeveral(keys ...string) func(*manifest.Object) bool {
	return func(object *manifest.Object) bool {
		root := object.Tree()
		lacking := 0
		for _, key := range keys {
			hasKey := func(node *tree.Node) bool { return strings.EqualFold(node.Key, key) }
			if len(manifest.PathsWhere(root, hasKey)) == 0 {
				lacking++
			}
		}
		return lacking >= 2
	}
}

// Source is a path in a Git repository or an OCI artifact.
type Source struct {
	// Key is the same for all syncs that read one source: its URL, or the name of its source object.
	Key string
	// URL is empty if it is unknown.
	URL      string
	Artifact bool
	// Remote says how to pull it if it is not this repository. It is nil if that is unknown.
	Remote *remote.Ref
	// RevisionField is where its branch or tag is given: in RevisionOwner or, if that is nil, in the declaring object.
	RevisionOwner *manifest.Object
	RevisionField diag.Path
	// Path starts at the top of the source, and Field is where the declaring object gives it.
	Path  string
	Field diag.Path
}

// Sync is one sync that an object declares.
type Sync struct {
	// Discovery fills in Object and Parent, and Name if it is empty.
	Declaration
	Applier applier.Name
	// Dir is the directory that it applies, and empty if it has none here.
	Dir string
	// Renderer makes its objects. If it is nil, Dir is read as a package of the applier.
	// With neither, the sync is empty.
	Renderer render.Renderer
	// Unbuilt is set if a fault of the declaration leaves its objects unknown.
	Unbuilt bool
	// Configure stores the settings that the declaration decides. It may be nil.
	Configure func(*settings.Settings)
	// Destination names its cluster, and is empty for that of the declaring object.
	Destination string
}

// Directory is one that is applied, and for which no declaration gives a renderer.
type Directory struct {
	source.Directory
	// Index is nil unless a search found the directory.
	Index *scan.Index
	// ApplierIsSet is unset if the applier is only assumed from the repository's syncs.
	ApplierIsSet bool
	// Shared is set if some of its files belong to other syncs.
	Shared bool
}

// Context is what is known where an object is declared.
type Context interface {
	Files() workspace.FS
	// Memo holds what the followers of one search share.
	Memo() *memo.Scope
	// Settings are those of the sync that applies the object.
	Settings() settings.Settings
	// Parent is that sync.
	Parent() *Declaration

	// Locate returns where a source's top and path lie, as paths from the working directory.
	// If it is another repository, or lacks the path, Locate notes that in the sync and returns false.
	Locate(Source, *Sync) (top, dir string, found bool)
	// IsHere reports whether a URL is this repository's or one that sources maps, and gives its top.
	IsHere(url string) (top string, here bool)

	// Find returns an object as a sync of the same cluster applies it, or nil. After a
	// nil, the cluster's other syncs are read first, and the object is followed again.
	Find(known.ID) *manifest.Object
	// Applied returns the wanted objects of a kind in the cluster's syncs that have been read so far.
	// If more of those are found later, the object is followed again.
	Applied(kind schema.GroupKind, wanted func(*manifest.Object) bool) []*manifest.Object
	// Written returns the objects of a kind as they stand in any file of the repository. Do not change the list.
	Written(schema.GroupKind) []*manifest.Object
	// Named is Written for one name.
	Named(kind schema.GroupKind, name string) []*manifest.Object
	// Passages finds a word in any file of the repository.
	Passages(word string) []scan.Passage
}
