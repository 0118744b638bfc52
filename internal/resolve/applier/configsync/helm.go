package configsync

import (
	"cmp"
	"context"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// followChart gives a sync the chart of its Helm source. It returns false for a source that has a finding of its own.
func followChart(c follow.Context, object *manifest.Object, sync *follow.Sync) bool {
	sync.Field = diag.At("spec", "helm")
	source := object.Tree().At(sync.Field)
	text := func(key string) string { return source.Get(key).Str() }
	field := func(key string) helm.Field { return helm.Field{Object: object, Path: sync.Field.Key(key)} }
	if text("repo") == "" || text("chart") == "" {
		return false
	}
	chart := chart{deployNamespace: text("deployNamespace"), Release: helm.Release{
		Remote: &remote.Ref{URL: text("repo"), Name: text("chart"), Version: text("version")},
		Name:   text("releaseName"), Namespace: cmp.Or(text("namespace"), text("deployNamespace")), Declared: field("chart"),
		Options: sdk.Options{Installer: sdk.Template, SkipCRDs: !source.Get("includeCRDs").Bool(), WithTests: true},
	}}
	chart.VersionField = field("version")
	if chart.Remote.Version == "latest" {
		chart.Remote.Version = ""
	}
	if object.Is(known.RepoSync) {
		chart.Namespace, chart.deployNamespace = object.Namespace, object.Namespace
	}
	for _, ref := range source.Get("valuesFileRefs").Items() {
		values := helm.Field{Path: diag.At("data", cmp.Or(ref.Get("dataKey").Str(), "values.yaml"))}
		id := known.ID{GroupKind: known.ConfigMap, Namespace: object.Namespace, Name: ref.Get("name").Str()}
		sync.Inputs.Objects = append(sync.Inputs.Objects, id)
		if values.Object = c.Find(id); values.Object == nil {
			sync.Unchecked = &diag.Unchecked{Why: "its chart takes values from a ConfigMap that no sync of its cluster applies", Help: "keep that ConfigMap beside the sync"}
			return true
		}
		chart.Values = append(chart.Values, helm.Values{Field: values})
	}
	chart.Values = append(chart.Values, helm.Values{Field: field("values")})
	sync.Renderer = chart
	return true
}

// chart is a release whose objects are then all put in one namespace, if one is given.
type chart struct {
	helm.Release
	deployNamespace string
}

// Render implements render.Renderer.
func (c chart) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	output, err := c.Release.Render(ctx, env)
	if err != nil || c.deployNamespace == "" || len(output.Documents) == 0 {
		return output, err
	}
	top := &kustomizer.Kustomization{}
	top.Namespace = c.deployNamespace
	top.SetBy(nil, c.Declared.Object, diag.At("spec", "helm", "deployNamespace"))
	return kustomizer.Renderer{Dir: cmp.Or(env.Root, "."), Top: top, Input: output.Documents}.Render(ctx, env)
}
