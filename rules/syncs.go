package rules

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

// syncSpec is what knvet reads of a RootSync or RepoSync.
type syncSpec struct {
	SourceFormat string      `json:"sourceFormat"`
	SourceType   string      `json:"sourceType"`
	Git          *syncSource `json:"git"`
	OCI          *syncSource `json:"oci"`
	Helm         *syncSource `json:"helm"`
}

// syncSource is the union of the git, oci and helm blocks.
type syncSource struct {
	Repo            string    `json:"repo"`
	Image           string    `json:"image"`
	Chart           string    `json:"chart"`
	Auth            string    `json:"auth"`
	Email           string    `json:"gcpServiceAccountEmail"`
	Proxy           string    `json:"proxy"`
	Namespace       string    `json:"namespace"`
	DeployNamespace string    `json:"deployNamespace"`
	SecretRef       syncRef   `json:"secretRef"`
	CACertSecretRef syncRef   `json:"caCertSecretRef"`
	ValuesFileRefs  []syncRef `json:"valuesFileRefs"`
}

type syncRef struct {
	Name    string `json:"name"`
	DataKey string `json:"dataKey"`
}

// source returns the block that the sync uses, which may be nil, and its key.
func (s syncSpec) source() (block *syncSource, key string) {
	key = cmp.Or(s.SourceType, "git")
	return map[string]*syncSource{"git": s.Git, "oci": s.OCI, "helm": s.Helm}[key], key
}

func isSync(o *target.Object) bool { return o.Is(known.RootSync) || o.Is(known.RepoSync) }

// syncs returns the RootSyncs and RepoSyncs that would be applied.
func (p *Pass) syncs() []*target.Object {
	return slices.DeleteFunc(slices.Concat(p.OfKind(known.RootSync), p.OfKind(known.RepoSync)), func(o *target.Object) bool { return !p.Sends(o) })
}

// syncCopies returns each of those in each of its namespaces.
func (p *Pass) syncCopies() (copies []target.Copy) {
	for _, c := range p.Copies {
		if isSync(c.Object) && c.Name != "" && p.Sends(c.Object) && !c.Unsure {
			copies = append(copies, c)
		}
	}
	return copies
}

// stalls is what Config Sync does with a sync that fails its checks.
const stalls = `The parent sync applies the object without complaint, and the new sync then
stays Stalled.`
