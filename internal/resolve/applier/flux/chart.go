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
	switch {
	case ref.Self.IsSet():
	case r.spec.Chart.Kind == ociRepository:
		r.chart.VersionField = helm.Field{Object: r.Object, Path: r.spec.Chart.Spec.Self.Path.Key("ref")}
		return r.fromRegistry(manifest.Bind[repositorySpec](r.spec.Chart.Spec.Self))
	default:
		return r.fromTemplate(ctx, r.Object, r.spec.Chart.Spec, sync)
	}
	id := sourceID(r.Object, ref)
	if id.Kind == externalArtifact {
		return r.fromGenerated(ctx, id, sync)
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
	r.chart.VersionField = helm.Field{Object: source.Object, Path: source.revisionPath()}
	return r.fromRegistry(source.spec)
}

// fromRegistry takes the spec of an OCIRepository.
func (r *release) fromRegistry(spec repositorySpec) bool {
	r.chart.Remote = &remote.Ref{
		URL: spec.URL.Str(), PlainHTTP: spec.Insecure, Digest: spec.Ref.Digest, MediaType: spec.LayerSelector.MediaType,
	}
	if spec.Ref.Semver != "" {
		r.chart.Remote.Version, r.chart.Remote.Filter = spec.Ref.Semver, spec.Ref.SemverFilter
	} else {
		r.chart.Remote.Revision = cmp.Or(spec.Ref.Tag, "latest")
	}
	r.trackDigest()
	return true
}

// trackDigest puts the digest of an artifact in the chart's version.
func (r *release) trackDigest() {
	if !slices.ContainsFunc(r.installed, func(c controller) bool { return c.hasGate("DisableChartDigestTracking") }) {
		r.chart.BuildMetadata = someRevision
	}
}

// fromGenerated reads an artifact as a packaged chart, which has its files in one directory of any name.
func (r *release) fromGenerated(ctx follow.Context, id known.ID, sync *follow.Sync) bool {
	if r.from = openSource(ctx, id, ".", sync); r.from == nil {
		return false
	}
	r.trackDigest()
	dir := "."
	entries, _ := r.from.files.ReadDir(r.from.top)
	for _, entry := range entries {
		if entry.IsDir() && helm.IsChart(r.from.files, r.from.path(entry.Name())) {
			dir = entry.Name()
		}
	}
	if r.from.failure == nil && helm.IsChart(r.from.files, r.from.top) {
		dir = "."
		r.from.failure = failureAt(r.Site(sync.Field),
			"the artifact has "+helm.MetadataName+" at its top, and Flux needs the chart in one directory below that",
			"in the ArtifactGenerator, copy the chart's directory and not its content: end from in /, without **")
		r.from.failure.Rule = helm.Rule
	}
	r.useDirectory(dir, sync)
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
	} else if r.from != nil {
		sync.CachedChart = string(spec.Self.Pack())
	}
	r.addValuesFiles(o, spec, sync)
	return true
}

// addValuesFiles replaces the chart's values.yaml. That name alone means no change.
func (r *release) addValuesFiles(o *manifest.Object, spec chartSpec, sync *follow.Sync) {
	files := spec.ValuesFiles
	if len(files) == 0 || len(files) == 1 && path.Clean(files[0].Str()) == "values.yaml" {
		return
	}
	for _, file := range files {
		values := helm.Values{
			ChartFile: file.Str(), Optional: spec.IgnoreMissingValuesFiles, FirstDocument: true,
			Field: helm.Field{Object: o, Path: file.Path},
		}
		if r.from != nil {
			values.ChartFile, values.File = "", r.from.path(file.Str())
			sync.Inputs.Paths = append(sync.Inputs.Paths, r.from.inRepository(values.File))
		}
		r.chart.Defaults = append(r.chart.Defaults, values)
	}
	// Flux adds the generation of the HelmChart.
	r.chart.BuildMetadata = cmp.Or(r.chart.BuildMetadata, "1")
}

func (r *release) fromSource(ctx follow.Context, id known.ID, name string, sync *follow.Sync) bool {
	dir := name
	if isArchive(name) {
		dir = path.Dir(name)
	}
	if r.from = openSource(ctx, id, dir, sync); r.from == nil {
		return false
	}
	if r.from.failure == nil && path.IsAbs(name) {
		r.from.failure = failureAt(r.Site(sync.Field), "the chart's path is absolute, which Flux refuses",
			"start it with ./, at the top of the source")
		r.from.failure.Rule = helm.Rule
	}
	r.useDirectory(name, sync)
	return true
}

// useDirectory takes the chart from a directory or an archive of the source.
func (r *release) useDirectory(name string, sync *follow.Sync) {
	r.chart.Dir = r.from.path(name)
	sync.Inputs.Paths = append(sync.Inputs.Paths, r.from.inRepository(r.chart.Dir))
	if !isArchive(name) {
		sync.Dir = r.from.inRepository(r.chart.Dir)
	}
}

func isArchive(name string) bool { return strings.HasSuffix(name, ".tgz") }
