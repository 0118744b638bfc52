package target

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Applier is a tool that sends manifests to a cluster.
type Applier struct {
	applier.Profile
	Behavior
}

// Behavior is what an applier does in its own way. Each embeds Basic, and overrides where it differs.
type Behavior interface {
	// Follow: what it applies.

	// Followers has one for each kind of object that declares its syncs.
	Followers() []follow.Follower
	// Detect says how strongly a package shows that this applier applies it.
	Detect([]*manifest.Document) (Choice, Evidence)
	// Renderer returns what builds a directory, or nil if its files are applied as they are written.
	Renderer(follow.Directory) render.Renderer

	// Place: where the objects go.

	// Layout returns how it reads and places a package.
	Layout(*source.Package, settings.Settings) (Layout, error)

	// Plan: what an apply does.

	// Apply says how it sends one object.
	Apply(*Sync, *Object) applier.Apply
	// Prune says what becomes of an object that has left a sync that prunes. live may be nil.
	Prune(t *Sync, id known.ID, live *manifest.Object) PruneAction
	// Plan works out what the apply would skip and prune.
	Plan(*Sync) *Plan

	// Effect: what follows from an error.

	// Effect returns the zero value for a fault that it treats in no way of its own.
	Effect(applier.Fault) applier.Effect
}

// Layout places the objects of one sync. Resolve calls Reads, Select and Place in this order.
type Layout interface {
	// Reads reports whether a file counts, given that the applier's profile reads it.
	Reads(*manifest.File) bool
	// Select decides which clusters get each object. Kinds have not been looked up yet.
	Select(*Sync)
	// Place fills Sync.Placed.
	Place(*Sync) error
}

// EffectOf says what an error comes to under the applier, given what its rule says that it blocks.
// Where the apply goes through there is no effect to state, and the message tells the harm.
func (a *Applier) EffectOf(blocks diag.Blocks) applier.Effect {
	if blocks != diag.BlocksSync && blocks != diag.BlocksObject {
		return applier.Effect{Blocks: diag.BlocksNothing}
	}
	if early := a.Effect(applier.Invalid); blocks == diag.BlocksSync && early.Text != "" {
		return early
	}
	usual := applier.Effect{Blocks: diag.BlocksObject, Text: "the apply of this object would fail"}
	return cmp.Or(a.Effect(applier.Refused), usual)
}

// registered is in order of name.
var registered []*Applier

// Register adds an applier. Its package calls this as it is initialised; package all imports every one.
func Register(profile applier.Profile, behavior Behavior) {
	registered = append(registered, &Applier{profile, behavior})
	slices.SortFunc(registered, func(a, b *Applier) int { return cmp.Compare(a.Name, b.Name) })
}

// Appliers lists the appliers in order of name.
func Appliers() []*Applier { return registered }

// undecided stands for an applier that is not known yet, and so may read any file.
var undecided = &Applier{applier.Profile{ReadsFile: func(*manifest.File) bool { return true }}, Basic{}}

// ApplierNamed returns the applier of a name. For "", it returns one that reads every file.
func ApplierNamed(name applier.Name) *Applier {
	for _, a := range registered {
		if a.Name == name {
			return a
		}
	}
	return undecided
}
