package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func releaseSources(o *manifest.Object) []follow.Source {
	template := specOf[releaseSpec](o).Chart.Spec
	if template.SourceRef.Self.Node == nil {
		return nil
	}
	return sourceNamed(o, template.SourceRef, template.Chart.Str(), template.Chart.Path)
}

// release renders a HelmRelease: its chart, its post-renderers, and its common metadata.
type release struct {
	declaring
	spec  releaseSpec
	chart helm.Release
	// from is nil for a chart from a registry.
	from *artifact
	// placeholders stand for the values that are unknown one by one.
	placeholders []string
	// missing names an entry of valuesFrom that is not available, and so may set any value.
	missing string
}

func followRelease(ctx follow.Context, o *manifest.Object) []follow.Sync {
	r := &release{declaring: declaringIn(ctx, o), spec: specOf[releaseSpec](o)}
	install := r.spec.Install
	r.placeholders = r.declaring.placeholders()
	r.chart = helm.Release{
		Name: r.name(), Namespace: cmp.Or(r.spec.TargetNamespace, o.Namespace),
		SkipCRDs:  install.CRDs == "Skip" || install.SkipCRDs,
		SkipHooks: install.DisableHooks, SkipSchema: install.DisableSchemaValidation,
	}
	sync := follow.Sync{Applier: applier.Helm, Destination: r.destination(r.spec.KubeConfig)}
	sync.Declaration = target.Declaration{
		Field: r.spec.Chart.Spec.Chart.Path, Prune: true, PruneOnRemoval: !r.spec.Suspend, DependsOn: dependencyNames(o),
		UpdatesCRDs:      r.spec.Upgrade.CRDs == "CreateReplace",
		CreatesNamespace: install.CreateNamespace && r.spec.TargetNamespace != "",
	}
	if r.spec.ChartRef.Self.IsSet() {
		sync.Field = r.spec.ChartRef.Self.Path
	}
	r.chart.Declared = helm.Field{Object: o, Path: sync.Field}
	if !r.knows("chart", "chartRef", "releaseName", "targetNamespace") || r.unknown.Covers(diag.AtName) || r.unknown.Covers(diag.AtNamespace) {
		sync.Unchecked = restsOnUnknown("chart, name or namespace")
	} else if r.findChart(ctx, &sync) {
		r.findValues(ctx)
		sync.Release = path.Join(cmp.Or(r.spec.StorageNamespace, o.Namespace), r.chart.Namespace, r.chart.Name)
		sync.Renderer, sync.Configure = r, func(s *settings.Settings) {
			s.Namespace = r.chart.Namespace
			if install.ServerSideApply.Kind() == tree.Bool {
				s.ServerSide = new(install.ServerSideApply.Bool())
			}
		}
	}
	return []follow.Sync{sync}
}

// name is that of the release, cut to Helm's limit, with a hash of the whole.
func (r *release) name() string {
	name := r.Name
	if namespace := r.spec.TargetNamespace; namespace != "" {
		name = namespace + "-" + name
	}
	name = cmp.Or(r.spec.ReleaseName, name)
	if len(name) <= 53 {
		return name
	}
	return fmt.Sprintf("%.40s-%.6x", name, sha256.Sum256([]byte(name)))
}

// Render implements render.Renderer.
func (r *release) Render(ctx context.Context, env render.Env) (output *render.Output, err error) {
	if r.from == nil && !env.Allow.Helm && !env.Allow.Remote {
		return nil, &render.PermissionError{File: r.Doc.File, Asks: "runs Helm on a chart from a registry", Flag: "--enable-helm --enable-remote"}
	}
	if r.from != nil {
		output, err = r.from.render(ctx, env, r.chart.Render)
	} else {
		output, err = r.chart.Render(ctx, env)
	}
	for _, renderer := range r.spec.PostRenderers {
		if err == nil && len(output.Documents) > 0 {
			output, err = r.postRender(ctx, env, output, renderer.Kustomize)
		}
	}
	if err != nil {
		return nil, err
	}
	e := &edits{Placeholders: r.placeholders, Common: r.commonEntries(r.spec.CommonMetadata)}
	err = e.applyTo(ctx, output.Documents)
	if r.missing != "" {
		for _, document := range output.Documents {
			document.Doubts = document.Doubts.With(diag.MissingValues, r.missing)
		}
	}
	return output, err
}

func (r *release) postRender(
	ctx context.Context, env render.Env, before *render.Output, spec postRenderer,
) (*render.Output, error) {
	k := &render.Kustomization{}
	k.SetBy(nil, r.Object, spec.Self.Path)
	addPatchesAndImages(k, spec.Patches, spec.Images)
	// No such directory exists, so the build reads nothing but its input.
	dir := filepath.Join(cmp.Or(env.Root, "."), "@postRenderers")
	after, err := render.Kustomize{Dir: dir, Top: k, Input: before.Documents}.Render(ctx, env)
	if err != nil {
		return nil, err
	}
	after.Inputs, after.Warnings = before.Inputs, append(before.Warnings, after.Warnings...)
	if r.missing != "" {
		// The missing values may add the objects that the patches are for.
		if after.Warnings = nil; after.Failure != nil {
			after.Failure, after.Unchecked = nil, &diag.Unchecked{
				Why: "its post-renderer fails without the values of " + r.missing, Help: "put the values that are no secret in spec.values",
			}
		}
	}
	return after, nil
}
