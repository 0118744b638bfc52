package flux

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

func releaseSources(o *manifest.Object) []follow.Source {
	if root := inlineInstance(o).sources(cmp.Or(o.Namespace, known.FluxNamespace)); root != nil {
		return root
	}
	template := specOf[struct{ Chart chartTemplate }](o).Chart.Spec
	if template.SourceRef.Self.Node == nil {
		return nil
	}
	return sourceNamed(o, template.SourceRef, template.Chart.Str(), template.Chart.Path)
}

// release renders a HelmRelease: its chart, its post-renderers, and its common metadata.
type release struct {
	declaring
	spec      releaseSpec
	chart     helm.Release
	installed controllers
	// from is nil for a chart from a registry.
	from *artifact
	// placeholders stand for the values that are unknown one by one.
	placeholders []string
	// missing names an entry of valuesFrom that is not available, and so may set any value.
	missing string
}

func followRelease(ctx follow.Context, o *manifest.Object) []follow.Sync {
	r := &release{declaring: declaringIn(ctx, o), spec: specOf[releaseSpec](o)}
	r.placeholders, r.installed = r.declaring.placeholders(), controllersOf(ctx, helmController)
	sync := follow.Sync{Applier: applier.Helm, Destination: r.destination(r.spec.KubeConfig), Declaration: r.declaration()}
	r.chart = helm.Release{
		Options: r.options(), Name: r.name(), Namespace: cmp.Or(r.spec.TargetNamespace, o.Namespace),
		Declared: helm.Field{Object: o, Path: sync.Field},
	}
	knowsName := !r.unknown.Covers(diag.AtName) && !r.unknown.Covers(diag.AtNamespace)
	if !knowsName || !r.knows("chart", "chartRef", "releaseName", "targetNamespace") {
		sync.Unchecked = restsOnUnknown("chart, name or namespace")
	} else if r.findChart(ctx, &sync) {
		r.findValues(ctx)
		sync.Release = path.Join(cmp.Or(r.spec.StorageNamespace, o.Namespace), r.chart.Namespace, r.chart.Name)
		sync.Renderer, sync.Configure = r, r.configure
	}
	roots := r.followInstanceInValues(ctx)
	for i := range roots {
		roots[i].Destination = sync.Destination
	}
	return append([]follow.Sync{sync}, roots...)
}

func (r *release) declaration() follow.Declaration {
	d := follow.Declaration{
		Field: r.spec.Chart.Spec.Chart.Path, Prune: true, PruneOnRemoval: !r.spec.Suspend,
		DependsOn:             dependencyNames(r.Object),
		UpdatesCRDs:           r.spec.Upgrade.CRDs == "CreateReplace",
		CreatesNamespace:      r.spec.Install.CreateNamespace && r.spec.TargetNamespace != "",
		ReinstallsForNewChart: r.spec.Upgrade.ChartNameChangeStrategy != "InPlaceUpdate",
	}
	source := r.spec.Chart.Spec.SourceRef
	switch {
	case r.spec.ChartRef.Self.IsSet():
		d.Field, source = r.spec.ChartRef.Self.Path, r.spec.ChartRef
	case r.spec.Chart.Kind == ociRepository:
		d.Field = r.spec.Chart.Spec.Self.Path.Key("url")
	}
	d.Faults = r.installed.crossNamespaceFaults(r.declaring, source)
	return d
}

func (r *release) options() sdk.Options {
	install := r.spec.Install
	options := sdk.Options{
		Installer: sdk.Flux, Strategy: sdk.Strategy(r.spec.PostRenderStrategy), Helm3: r.hasHelm3(),
		SkipCRDs: install.CRDs == "Skip" || install.SkipCRDs, SkipSchema: install.DisableSchemaValidation,
		HasPostRenderers: len(r.spec.PostRenderers) > 0,
		NumericKeys:      !r.hasHelm3() && !r.installed.anyBefore(numericKeysSince),
	}
	if options.Strategy == "" && r.hasHelm3Defaults() {
		options.Strategy = sdk.NoHooks
	}
	return options
}

// hasHelm3 reports whether the repository shows a Flux from before Helm 4, which also served the beta versions.
func (r *release) hasHelm3() bool {
	return r.GVK.Version != "v2" || r.installed.anyBefore(helm4Since)
}

func (r *release) hasHelm3Defaults() bool {
	return r.hasHelm3() || slices.ContainsFunc(r.installed,
		func(c controller) bool { return c.hasGate("UseHelm3Defaults") })
}

// configure takes a release for client-side if either its install or its upgrades are.
func (r *release) configure(s *settings.Settings) {
	s.Namespace = r.chart.Namespace
	switch install := r.spec.Install.ServerSideApply; {
	case r.spec.Upgrade.ServerSideApply == "disabled":
		s.ServerSide = new(false)
	case install.Kind() == tree.Bool:
		s.ServerSide = new(install.Bool())
	case r.hasHelm3Defaults():
		s.ServerSide = new(false)
	}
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
	if r.from != nil {
		output, err = r.from.render(ctx, env, r.renderChart)
	} else {
		output, err = r.renderChart(ctx, env)
	}
	if err != nil {
		return nil, err
	}
	if r.missing != "" {
		for _, document := range output.Documents {
			document.Doubts = document.Doubts.With(diag.MissingValues, r.missing)
		}
	}
	return output, nil
}

// renderChart passes the release through its post-renderers, less the parts that Helm keeps from those.
func (r *release) renderChart(ctx context.Context, env render.Env) (*render.Output, error) {
	rendered, err := r.chart.RenderParts(ctx, env)
	if err != nil {
		return nil, err
	}
	var untouched, hooks, others []*manifest.Document
	for i, document := range rendered.Documents {
		switch part := rendered.Parts[i]; {
		case part == helm.CRDFile, part == helm.Hook && r.chart.Strategy == sdk.NoHooks:
			untouched = append(untouched, document)
		case part == helm.Hook && r.chart.Strategy == sdk.Separate:
			hooks = append(hooks, document)
		default:
			others = append(others, document)
		}
	}
	output := rendered.Output
	output.Documents = untouched
	for _, stream := range [][]*manifest.Document{hooks, others} {
		if stream, err = r.postRender(ctx, env, output, stream); err != nil {
			return nil, err
		}
		output.Documents = append(output.Documents, stream...)
	}
	if output.Failure != nil {
		output.Documents = nil
	}
	output.Documents = slices.DeleteFunc(output.Documents, r.skipsHook)
	return output, nil
}

// skipsHook reports whether a document is a hook that never runs. Tests run only with test.enable.
func (r *release) skipsHook(document *manifest.Document) bool {
	if !bytes.Contains(document.Data, []byte(known.HelmHook)) {
		return false
	}
	root, _, _ := tree.Parse(document.Data, tree.YAML11)
	events := root.At(diag.AtAnnotations.Key(known.HelmHook))
	if events == nil {
		return false
	}
	for event := range strings.SplitSeq(events.Text, ",") {
		isTest := sdk.IsTest(event)
		if isTest && r.spec.Test.Enable || !isTest && !r.spec.Install.DisableHooks {
			return false
		}
	}
	return true
}

// postRender returns what becomes of one stream of documents. It adds its findings to the output.
func (r *release) postRender(
	ctx context.Context, env render.Env, output *render.Output, stream []*manifest.Document,
) ([]*manifest.Document, error) {
	for _, renderer := range r.spec.PostRenderers {
		if len(stream) == 0 {
			break
		}
		k := &kustomizer.Kustomization{}
		k.SetBy(nil, r.Object, renderer.Kustomize.Self.Path)
		addPatchesAndImages(k, renderer.Kustomize.Patches, renderer.Kustomize.Images)
		// No such directory exists, so the build reads nothing but its input.
		dir := filepath.Join(cmp.Or(env.Root, "."), "@postRenderers")
		built, err := kustomizer.Renderer{Dir: dir, Top: k, Input: stream}.Render(ctx, env)
		if err != nil {
			return nil, err
		}
		r.addFindings(output, built)
		stream = built.Documents
	}
	e := &edits{Placeholders: r.placeholders, Common: r.commonEntries(r.spec.CommonMetadata)}
	if len(e.Placeholders)+len(e.Common) == 0 {
		return stream, nil
	}
	return stream, e.applyTo(ctx, stream)
}

// addFindings keeps those of a post-renderer, unless what is not available may add the objects that its
// patches are for.
func (r *release) addFindings(output, built *render.Output) {
	if output.Unchecked != nil {
		return
	}
	if r.missing == "" {
		output.Failure = cmp.Or(output.Failure, built.Failure)
		// A patch is for one of the two streams.
		if r.chart.Strategy != sdk.Separate {
			output.Warnings = append(output.Warnings, built.Warnings...)
		}
	} else if built.Failure != nil {
		output.Unchecked = &diag.Unchecked{
			Why:  "its post-renderer fails without the values of " + r.missing,
			Help: "put the values that are no secret in spec.values",
		}
	}
}
