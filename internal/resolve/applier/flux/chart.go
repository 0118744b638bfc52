package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// someRevision stands for the start of the commit or digest that Flux adds to a chart's version.
const someRevision = "0123456789ab"

// findChart says where the chart is. If it is not available, it notes that in the sync and returns false.
func (r *release) findChart(ctx follow.Context, sync *follow.Sync) bool {
	sync.Inputs.Objects = holderIDs(r.Object, r.spec.ValuesFrom)
	ref := r.spec.ChartRef
	if !ref.Self.IsSet() {
		return r.fromTemplate(ctx, r.Object, r.spec.Chart.Spec, sync)
	}
	id := sourceID(r.Object, ref)
	if id.Kind == externalArtifact {
		return r.fromSource(ctx, id, ".", sync)
	}
	sync.Inputs.Objects = append(sync.Inputs.Objects, id)
	source, found := findSource(ctx, id)
	switch _, mapped := ctx.IsHere(source.url()); {
	case found && id.Kind == helmChart:
		return r.fromTemplate(ctx, source.Object, specOf[chartSpec](source.Object), sync)
	case id.Kind != ociRepository || source.url() == "" || !source.knows("ref"):
		sync.Unchecked = sourceNotAtHand(id)
		return false
	case mapped:
		return r.fromSource(ctx, id, ".", sync)
	}
	version := source.spec.Ref
	r.chart.Remote = &remote.Ref{URL: source.url(), PlainHTTP: source.spec.Insecure, Digest: version.Digest}
	if version.Semver != "" {
		r.chart.Remote.Version, r.chart.Remote.Filter = version.Semver, version.SemverFilter
	} else {
		r.chart.Remote.Revision = cmp.Or(version.Tag, "latest")
	}
	r.chart.VersionField = helm.Field{Object: source.Object, Path: source.revisionPath()}
	r.chart.Remote.MediaType = source.spec.LayerSelector.MediaType
	if !slices.ContainsFunc(installations(ctx, "helm-controller"), func(o *manifest.Object) bool { return setsGate(o, "DisableChartDigestTracking=true") }) {
		r.chart.BuildMetadata = someRevision
	}
	return true
}

func sourceNotAtHand(id known.ID) *diag.Unchecked {
	return &diag.Unchecked{
		Why:  "the repository does not tell where its chart's " + cmp.Or(id.Kind, "source") + " leads",
		Help: "declare that source in the repository, or correct the name and namespace that refer to it",
	}
}

// fromTemplate reads the spec of a HelmChart, or the template for one in a HelmRelease.
func (r *release) fromTemplate(ctx follow.Context, o *manifest.Object, spec chartSpec, sync *follow.Sync) bool {
	id, name := sourceID(o, spec.SourceRef), spec.Chart.Str()
	if id.Kind == helmRepository {
		sync.Inputs.Objects = append(sync.Inputs.Objects, id)
		source, _ := findSource(ctx, id)
		if source.url() == "" {
			sync.Unchecked = sourceNotAtHand(id)
			return false
		}
		r.chart.Remote = &remote.Ref{
			URL: source.url(), Name: name, PlainHTTP: source.spec.Insecure,
			Version: strings.TrimPrefix(spec.Version, "*"),
		}
		r.chart.VersionField = helm.Field{Object: o, Path: spec.Self.Path.Key("version")}
	} else if !r.fromSource(ctx, id, name, sync) {
		return false
	}
	if r.from != nil && spec.ReconcileStrategy == "Revision" {
		r.chart.BuildMetadata = someRevision
	}
	for _, file := range spec.ValuesFiles {
		values := helm.Values{
			ChartFile: file.Str(), Optional: spec.IgnoreMissingValuesFiles,
			Field: helm.Field{Object: o, Path: file.Path},
		}
		if r.from != nil && !strings.HasSuffix(name, ".tgz") {
			values.ChartFile, values.File = "", r.from.path(file.Str())
			sync.Inputs.Paths = append(sync.Inputs.Paths, r.from.inRepository(values.File))
		}
		r.chart.Defaults = append(r.chart.Defaults, values)
	}
	if len(r.chart.Defaults) > 0 && r.chart.BuildMetadata == "" {
		// Flux adds the generation of the HelmChart.
		r.chart.BuildMetadata = "1"
	}
	return true
}

func (r *release) fromSource(ctx follow.Context, id known.ID, name string, sync *follow.Sync) bool {
	dir := name
	if strings.HasSuffix(name, ".tgz") {
		dir = path.Dir(name)
	}
	if r.from = openSource(ctx, id, dir, sync); r.from == nil {
		return false
	}
	r.chart.Dir = r.from.path(name)
	sync.Inputs.Paths = append(sync.Inputs.Paths, r.from.inRepository(r.chart.Dir))
	if dir == name {
		sync.Dir = r.from.inRepository(r.chart.Dir)
	}
	return true
}
