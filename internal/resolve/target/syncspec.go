package target

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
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

// IsSync reports whether the object is a RootSync or RepoSync.
func (o *Object) IsSync() bool { return o.Is(known.RootSync) || o.Is(known.RepoSync) }

// Syncs returns the RootSyncs and RepoSyncs that would be applied.
func (t *Sync) Syncs() []*Object {
	return slices.DeleteFunc(slices.Concat(t.OfKind(known.RootSync), t.OfKind(known.RepoSync)), func(o *Object) bool { return !t.Sends(o) })
}

// PlacedSyncs returns each of those in each of its namespaces.
func (t *Sync) PlacedSyncs() (copies []PlacedObject) {
	for _, c := range t.Placed {
		if c.IsSync() && c.Name != "" && t.Sends(c.Object) && !c.PlacementUnknown {
			copies = append(copies, c)
		}
	}
	return copies
}
