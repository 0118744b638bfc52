package configsync

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// SyncSpec is what knvet reads of a RootSync or RepoSync.
type SyncSpec struct {
	SourceFormat string      `json:"sourceFormat"`
	SourceType   string      `json:"sourceType"`
	Git          *SyncSource `json:"git"`
	OCI          *SyncSource `json:"oci"`
	Helm         *SyncSource `json:"helm"`
}

// SyncSource is the union of the git, oci and helm blocks.
type SyncSource struct {
	Repo            string    `json:"repo"`
	Image           string    `json:"image"`
	Chart           string    `json:"chart"`
	Auth            string    `json:"auth"`
	Email           string    `json:"gcpServiceAccountEmail"`
	Proxy           string    `json:"proxy"`
	Namespace       string    `json:"namespace"`
	DeployNamespace string    `json:"deployNamespace"`
	SecretRef       SyncRef   `json:"secretRef"`
	CACertSecretRef SyncRef   `json:"caCertSecretRef"`
	ValuesFileRefs  []SyncRef `json:"valuesFileRefs"`
}

type SyncRef struct {
	Name    string `json:"name"`
	DataKey string `json:"dataKey"`
}

// Source returns the block that the sync uses, which may be nil, and its key.
func (s SyncSpec) Source() (block *SyncSource, key string) {
	key = cmp.Or(s.SourceType, "git")
	return map[string]*SyncSource{"git": s.Git, "oci": s.OCI, "helm": s.Helm}[key], key
}

// Syncs returns the RootSyncs and RepoSyncs that would be applied.
func Syncs(t *target.Sync) []*target.Object {
	all := slices.Concat(t.OfKind(known.RootSync), t.OfKind(known.RepoSync))
	return slices.DeleteFunc(all, func(o *target.Object) bool { return !t.Sends(o) })
}

// PlacedSyncs returns each of those in each of its namespaces.
func PlacedSyncs(t *target.Sync) (placed []target.PlacedObject) {
	for _, c := range t.Placed {
		isSync := c.Is(known.RootSync) || c.Is(known.RepoSync)
		if isSync && c.Name != "" && t.Sends(c.Object) && !c.PlacementUnknown {
			placed = append(placed, c)
		}
	}
	return placed
}

// IsRepoSync reports whether the source is a namespace's own.
func IsRepoSync(t *target.Sync) bool {
	return t.Applier.Is(applier.ConfigSync) && t.Settings.Namespace != ""
}

// SyncID identifies the RootSync or RepoSync that syncs the source. Its name may be assumed.
func SyncID(t *target.Sync) known.ID {
	name := t.Settings.SyncName
	if IsRepoSync(t) {
		return known.ID{GroupKind: known.RepoSync, Namespace: t.Settings.Namespace, Name: cmp.Or(name, "repo-sync")}
	}
	return known.ID{GroupKind: known.RootSync, Namespace: known.ControllerNamespace, Name: cmp.Or(name, defaultRootSync)}
}

// SyncOverride returns spec.override of the source's own RootSync or RepoSync, as the
// repository, the cluster or else the package has it.
func SyncOverride(t *target.Sync) *tree.Node {
	if declared := t.Declaration.Object; declared != nil && declared.Is(SyncID(t).GroupKind) {
		return declared.Tree().Get("spec", "override")
	}
	if live := t.Live.Get(SyncID(t)); live != nil {
		return live.Tree().Get("spec", "override")
	}
	for declared := range t.Find(SyncID(t)) {
		return declared.Tree().Get("spec", "override")
	}
	return nil
}
