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

var atChartSpec = atSpec.Key("chart", "spec")

func releaseSources(o *manifest.Object) []follow.Source {
	chart := o.Tree().At(atChartSpec)
	if chart.Get("sourceRef") == nil {
		return nil
	}
	return sourceNamed(o, chart.Get("sourceRef"), chart.Get("chart").Str(), atChartSpec.Key("chart"))
}

// release renders a HelmRelease: its chart, its post-renderers, and its common metadata.
type release struct {
	declaring
	chart helm.Release
	// from is nil for a chart from a registry.
	from *artifact
	// placeholders stand for the values that are unknown one by one.
	placeholders []string
	// missing names an entry of valuesFrom that is not at hand, and so may set any value.
	missing string
}

func followRelease(ctx follow.Context, o *manifest.Object) []follow.Sync {
	r := &release{declaring: declaringIn(ctx, o)}
	install := r.spec.Get("install")
	r.placeholders = r.declaring.placeholders()
	r.chart = helm.Release{
		Name: releaseName(r.declaring), Namespace: cmp.Or(r.spec.Get("targetNamespace").Str(), o.Namespace),
		SkipCRDs:  install.Get("crds").Str() == "Skip" || install.Get("skipCRDs").Bool(),
		SkipHooks: install.Get("disableHooks").Bool(), SkipSchema: install.Get("disableSchemaValidation").Bool(),
	}
	sync := follow.Sync{Applier: applier.Helm, Destination: r.destination(), Declaration: target.Declaration{
		Field: atChartSpec.Key("chart"), Prune: true, PruneOnRemoval: !r.spec.Get("suspend").Bool(), DependsOn: dependencyNames(o),
		UpdatesCRDs:      r.spec.Get("upgrade", "crds").Str() == "CreateReplace",
		CreatesNamespace: install.Get("createNamespace").Bool() && r.spec.Get("targetNamespace").IsSet(),
	}}
	if r.spec.Get("chartRef").IsSet() {
		sync.Field = atSpec.Key("chartRef")
	}
	r.chart.Declared = helm.Field{Object: o, Path: sync.Field}
	if !r.knows("chart", "chartRef", "releaseName", "targetNamespace") || r.unknown.Covers(diag.AtName) || r.unknown.Covers(diag.AtNamespace) {
		sync.Unchecked = restsOnUnknown("chart, name or namespace")
	} else if r.findChart(ctx, &sync) {
		r.findValues(ctx)
		sync.Release = path.Join(cmp.Or(r.spec.Get("storageNamespace").Str(), o.Namespace), r.chart.Namespace, r.chart.Name)
		sync.Renderer, sync.Configure = r, func(s *settings.Settings) {
			if s.Namespace = r.chart.Namespace; install.Get("serverSideApply").Kind() == tree.Bool {
				s.ServerSide = new(install.Get("serverSideApply").Bool())
			}
		}
	}
	return []follow.Sync{sync}
}

// releaseName is cut to Helm's limit, with a hash of the whole.
func releaseName(d declaring) string {
	name := d.Name
	if namespace := d.spec.Get("targetNamespace").Str(); namespace != "" {
		name = namespace + "-" + name
	}
	if name = cmp.Or(d.spec.Get("releaseName").Str(), name); len(name) <= 53 {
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
	for i := range r.spec.Get("postRenderers").Items() {
		if err == nil && len(output.Documents) > 0 {
			output, err = r.postRender(ctx, env, output, atSpec.Key("postRenderers").Index(i).Key("kustomize"))
		}
	}
	if err != nil {
		return nil, err
	}
	err = editEach(ctx, output, func(e *edit) error {
		e.inheritUnknown(r.placeholders)
		e.addCommonMetadata(r.declaring)
		return nil
	})
	if r.missing != "" {
		for _, document := range output.Documents {
			document.Doubts = document.Doubts.With(diag.MissingValues, r.missing)
		}
	}
	return output, err
}

func (r *release) postRender(ctx context.Context, env render.Env, before *render.Output, at diag.Path) (*render.Output, error) {
	k := &render.Kustomization{}
	k.SetBy(nil, r.Object, at)
	addPatchesAndImages(k, r.Object, at)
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
