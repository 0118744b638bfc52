package flux

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// The operator's chart makes a FluxInstance of its values. Those show the cluster's root before the chart is pulled.

// inlineInstance returns what a release has under spec.values.instance.
func inlineInstance(o *manifest.Object) instanceSpec {
	path := atSpec.Key("values", "instance")
	return bindInstance(manifest.Field{Node: o.At(path), Owner: o, Path: path})
}

// followInstanceInValues returns the sync of the strongest values that give a whole one, if any do.
func (r *release) followInstanceInValues(ctx follow.Context) []follow.Sync {
	i := &instance{declaring: r.declaring, spec: inlineInstance(r.Object), namespace: r.chart.Namespace}
	if i.spec.hasSync() {
		i.site = func(field manifest.Field) manifest.Site { return r.Site(field.Path) }
		return i.follow(ctx, i.spec.Sync.Dir.Path)
	}
	// Values that set only a part of the sync leave it to the chart.
	if i.spec.Sync.Self.IsSet() {
		return nil
	}
	for _, entry := range slices.Backward(r.spec.ValuesFrom) {
		id := entry.id(r.Object)
		if id.GroupKind != known.ConfigMap || entry.TargetPath != "" {
			continue
		}
		holder := helm.Field{Object: ctx.Find(id), Path: diag.At("data", cmp.Or(entry.ValuesKey, "values.yaml"))}
		if i.readValues(holder) {
			return i.follow(ctx, entry.Self.Path)
		}
	}
	return nil
}

// isFollowedFromValues reports whether an instance comes from a release whose values have already given its sync.
func isFollowedFromValues(ctx follow.Context) bool {
	parent := ctx.Parent()
	if parent == nil || parent.Object == nil || !parent.Object.Is(known.HelmRelease) {
		return false
	}
	r := &release{declaring: declaringOf(parent.Object), spec: specOf[releaseSpec](parent.Object)}
	return len(r.followInstanceInValues(ctx)) > 0
}

// readValues takes the instance from a ConfigMap's text, and reports whether that says anything of the sync.
func (i *instance) readValues(holder helm.Field) bool {
	text := textAt(holder)
	if text == nil || !holder.Object.Content().Mentions("instance:") {
		return false
	}
	root, _, err := tree.Parse([]byte(text.Text), tree.YAML11)
	if err != nil || !root.Get("instance", "sync").IsSet() {
		return false
	}
	content := map[string]any{"apiVersion": fluxInstance.Group + "/v1", "kind": fluxInstance.Kind}
	content["spec"] = root.Get("instance").Plain()
	derived := manifest.Derive(holder.Object.Doc.File, content, func(path diag.Path) manifest.Site {
		node := cmp.Or(root.Get("instance").At(path[min(len(path), 1):]), root.Get("instance"))
		return holder.Object.Site(holder.Path).Within(node.Start)
	})
	if derived == nil {
		return false
	}
	i.declaring = declaring{Object: derived}
	if declaringOf(holder.Object).unknown.Touches(holder.Path) {
		i.unknown = manifest.PathsWhere(derived.Tree(), manifest.HasVariable)
	}
	i.spec = instanceSpecOf(derived)
	i.site = func(field manifest.Field) manifest.Site { return derived.Site(field.Path) }
	return true
}
