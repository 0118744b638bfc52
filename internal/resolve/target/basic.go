package target

import (
	"cmp"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Basic is the Behavior of an applier that builds a kustomization if there is one, and sends what it reads.
type Basic struct{ Effects applier.Effects }

func (Basic) Followers() []follow.Follower { return nil }

func (Basic) Detect([]*manifest.Document) (Choice, Evidence) { return Choice{}, NoEvidence }

func (Basic) Renderer(dir follow.Directory) render.Renderer {
	if !dir.HasKustomization() {
		return nil
	}
	return kustomizer.Renderer{Dir: dir.Path}
}

func (Basic) Layout(*source.Package, settings.Settings) (Layout, error) { return Flat{}, nil }

func (Basic) Apply(t *Sync, _ *Object) applier.Apply {
	apply := applier.Apply{Force: t.Declaration.Force}
	if t.ServerSide {
		apply.Method = applier.ServerSideApply
	}
	return apply
}

func (Basic) Prune(t *Sync, _ known.ID, live *manifest.Object) PruneAction {
	return KeptIf(live != nil && (t.Applier.Keep.On(live) || t.Applier.Recreates.Of(live) || t.Applier.Skips.Of(live)))
}

func (Basic) Plan(t *Sync) *Plan {
	if t.Base == nil {
		return &Plan{}
	}
	previous := t.AppliedInBase()
	for id := range previous {
		previous[id] = cmp.Or(t.Live.Get(id), previous[id])
	}
	plan := &Plan{Previous: previous, DefaultNamespace: "default"}
	plan.FindPruneCandidates(t)
	return plan
}

func (b Basic) Effect(fault applier.Fault) applier.Effect { return b.Effects[fault] }

// Flat is the Layout in which each object goes to every cluster, in its own namespace or else the sync's.
type Flat struct{}

func (Flat) Reads(*manifest.File) bool { return true }

func (Flat) Select(t *Sync) { t.SetClusters([]NamedCluster{{}}) }

func (Flat) Place(t *Sync) error {
	for _, o := range t.Declared {
		placed := PlacedObject{Object: o, On: o.On}
		if o.Scope != catalog.ClusterScoped {
			placed.Namespace = cmp.Or(o.Namespace, t.Settings.Namespace)
		}
		t.Add(placed)
	}
	return nil
}
