package api

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/read/tree"
)

// Live is the object that a request would update.
type Live struct {
	GVK schema.GroupVersionKind
	// Object is left out of a stored result's recipe, which has it packed.
	Object *tree.Node `cbor:"-"`
	// Managers are the names under which the applier may have applied it server-side.
	Managers []string
	// Adopts is set if the applier has no other name and takes no field from another manager, so
	// that managedFields without its entry prove that all the live fields stay.
	Adopts bool
	// Applied is set if Object is the manifest that the applier sent last, not the server's record of it.
	Applied bool
	// FoldsStringData is set if the applier sends a Secret's stringData as data.
	FoldsStringData bool
	// ServerSideHelp, if set, says how to make the applier apply server-side.
	ServerSideHelp string
}

// MergeRules is what the two ways to apply need to know of a kind.
type MergeRules struct {
	GVK   schema.GroupVersionKind
	Types func() managedfields.TypeConverter
	// Patching is nil for a custom kind, whose lists client-side apply replaces whole.
	Patching strategicpatch.LookupPatchMeta
}

// Assessment is what the server makes of replacing one object with another.
type Assessment struct {
	Faults []Fault
	// Errors holds the server's own errors, by the path of their field.
	Errors map[string]cause.Error
	// Content is the new object as validation saw it.
	Content map[string]any
}

// MustTree is for content that came from a tree or from JSON.
func MustTree(content map[string]any) *tree.Node {
	root, err := tree.From(content)
	if err != nil {
		panic(err)
	}
	return root
}
