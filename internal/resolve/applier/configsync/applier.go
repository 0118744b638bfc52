// Package configsync models the reconciler of a RootSync or RepoSync.
package configsync

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, behavior{target.Basic{Effects: effects}}) }

var profile = applier.Profile{
	Name: applier.ConfigSync, Title: "Config Sync",

	Keywords: []string{known.ConfigManagementGroup, known.ConfigSyncGroup},
	ReadsFile: func(file *manifest.File) bool {
		return !file.IsKptfile() && !slices.ContainsFunc(strings.Split(file.Name, "/"), func(part string) bool {
			return part == ".github" || part == ".gitlab" || part == ".gitlab-ci.yml"
		})
	},
	Parse:                        manifest.ParseOptions{AnyKindIsList: true, TextAfterDashes: true},
	MisreadsNestedKustomizations: true,
	Setters:                      applier.SettersChecked,
	LocalConfig:                  applier.LocalConfigByDocument,
	Duplicates:                   applier.DuplicatesRefused,

	ServerSide: true, AlwaysServerSide: true,
	Order:         applier.Order{WaitsFor: applier.RunsPodsOrVolume, SortsDefinitions: true},
	FieldManagers: []string{known.ConfigSyncManager},
	Labels:        map[string]string{"app.kubernetes.io/managed-by": known.ConfigManagementGroup},
	Annotations:   []string{known.OwningInventory, known.Managed, known.ManagerMark, known.ResourceIDMark},

	AlwaysPrunes: true,
	Keep:         cliutils.Detach,
	Orphans:      "the annotation configsync.gke.io/deletion-propagation-policy: Orphan",
}

var effects = applier.Effects{
	applier.Invalid:        {Blocks: diag.BlocksSync, Text: "Config Sync would refuse the whole commit"},
	applier.UnknownKind:    {Blocks: diag.BlocksObject, Text: "Config Sync would skip this object and apply the rest"},
	applier.UnknownVersion: {Blocks: diag.BlocksSync},
}

type behavior struct{ target.Basic }

func (behavior) Followers() []follow.Follower {
	rootSync := follower(known.RootSync)
	rootSync.FromFile = rootSyncOfApplySpec
	return []follow.Follower{rootSync, follower(known.RepoSync), configManagement}
}

func (behavior) Detect(documents []*manifest.Document) (target.Choice, target.Evidence) {
	for _, d := range documents {
		if slices.ContainsFunc(d.Objects, isForConfigSync) && profile.Reads(d.File) {
			return target.Choice{Reason: "the package uses its annotations or kinds"}, target.ByMetadata
		}
	}
	return target.Choice{Reason: "it is the default"}, target.AsDefault
}

func isForConfigSync(o *manifest.Object) bool {
	if o.Is(known.Repo) || o.Is(known.ClusterSelector) || o.Is(known.NamespaceSelector) {
		return true
	}
	for _, annotation := range o.Annotations.Fields() {
		if known.IsReservedKey(annotation.Key) {
			return true
		}
	}
	return false
}

var createOnly = applier.Annotation{Key: known.Mutation, Value: "ignore"}

func (behavior) Apply(_ *target.Sync, o *target.Object) applier.Apply {
	return applier.Apply{Method: applier.ServerSideApply, CreateOnly: createOnly.On(o.Object), KeepsOthersFields: true}
}

// keptNamespaces are never pruned, although they have no mark.
var keptNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease", "gatekeeper-system"}

func (behavior) Prune(t *target.Sync, id known.ID, live *manifest.Object) target.PruneAction {
	if id.GroupKind == known.Namespace && slices.Contains(keptNamespaces, id.Name) {
		return target.Kept
	}
	return cliutils.Prune(t, id, live)
}

func (behavior) Plan(t *target.Sync) *target.Plan {
	start := func() *target.Plan {
		applied := previous(t)
		return &target.Plan{Previous: applied, Implied: impliedNamespaces(t, applied), DefaultNamespace: "default"}
	}
	plan := cliutils.Plan(t, cliutils.Client{Start: start, Drops: t.HasUnknownKind, NotOwned: NotOwned})
	plan.Deselections = findDeselections(t)
	return plan
}

// impliedNamespaces returns those that a RootSync adds to its source.
func impliedNamespaces(t *target.Sync, previous map[known.ID]*manifest.Object) map[string]bool {
	if !t.ImpliesNamespaces {
		return nil
	}
	implied := map[string]bool{}
	for _, c := range t.Placed {
		implied[c.Namespace] = true
	}
	delete(implied, "")
	delete(implied, known.ControllerNamespace)
	for _, c := range t.Placed {
		if c.ID() == target.NamespaceID(c.Name) {
			delete(implied, c.Name)
		}
	}
	// One that exists is left to whoever made it.
	for _, live := range t.Live.OfKind(known.Namespace) {
		if _, own := previous[target.NamespaceID(live.Name)]; !own {
			delete(implied, live.Name)
		}
	}
	return implied
}

// SkipsForItsKind reports whether Config Sync is the applier, and drops the object before it orders the rest.
func SkipsForItsKind(t *target.Sync, o *target.Object) bool {
	return t.Applier.Is(applier.ConfigSync) && t.HasUnknownKind(o)
}

// ReplacesNamespace reports whether metadata.namespace is no string, so that Config Sync puts its default there.
func ReplacesNamespace(o *target.Object) bool {
	written := o.Metadata.Get("namespace")
	return written.IsSet() && written.Kind() != tree.String && o.Scope != catalog.ClusterScoped
}

// RemovedFields returns the fields that Config Sync removes or overwrites before it sends an object.
func RemovedFields(o *target.Object) []diag.Path {
	removed := []diag.Path{diag.At("metadata", "managedFields")}
	if !o.HasStatus && o.Tree().Get("status") != nil {
		removed = append(removed, diag.At("status"))
	}
	if ReplacesNamespace(o) {
		removed = append(removed, diag.AtNamespace)
	}
	return removed
}
