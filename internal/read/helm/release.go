// Package helm loads charts and their values, has Helm's engine render them, and traces
// each fault and each field of the output back to a values file or a template.
package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/support/store"
)

// The rules that report what a render shows.
const (
	// Rule reports a chart that does not render, or that Helm refuses to install.
	Rule         diag.RuleID = "helm-render"
	UnusedValue  diag.RuleID = "unused-value"
	MisspeltHook diag.RuleID = "misspelt-hook"
	TooLarge     diag.RuleID = "too-large"
)

// Release is a chart with all that one install of it is given.
type Release struct {
	sdk.Options
	// Dir is the chart's directory or archive, unless the chart is Remote.
	Dir    string
	Remote *remote.Ref
	// VersionField is where the version of a remote chart is written, if that is known.
	VersionField Field

	// Name and Namespace default to those of helm template.
	Name, Namespace string
	// NameField and NamespaceField are where they are written, if that is known.
	NameField, NamespaceField Field
	// Defaults, if there are any, replace the chart's values.yaml.
	Defaults []Values
	// Values lie over the chart's own, weakest first.
	Values []Values
	Known  Knowledge

	// KubeVersion and APIVersions replace those of the cluster, if they are set.
	KubeVersion string
	APIVersions []string

	// Declared is the field that names the chart. What cannot be fixed in a
	// file of the repository is reported there. It is zero for a chart by itself.
	Declared Field
}

// Knowledge says whether all of a release's values are available, and so what a failed render proves.
type Knowledge uint8

const (
	// AllValues makes each failure an error.
	AllValues Knowledge = iota
	// PlaceholderValues is for a chart that no sync names. A real release may give it what it lacks.
	PlaceholderValues
	// SomeValues is for a release with values that only the cluster has.
	SomeValues
)

// Rendered is the output of a release, with what an installer needs to know of it.
type Rendered struct {
	*render.Output
	// Parts has an entry for each of the documents.
	Parts []Part
}

// Part is what a document is to a release.
type Part uint8

// The parts.
const (
	Ordinary Part = iota
	Hook
	// CRDFile is a document under crds/.
	CRDFile
)

// Render implements render.Renderer.
func (r Release) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	rendered, err := r.RenderParts(ctx, env)
	return rendered.Output, err
}

// RenderParts is Render for an installer that treats hooks and CRDs apart.
func (r Release) RenderParts(ctx context.Context, env render.Env) (Rendered, error) {
	j := &job{Release: r, env: env, inputs: map[string]bool{}, rendered: Rendered{Output: &render.Output{}}}
	j.store = store.From(ctx)
	if env.Cluster != nil {
		j.cluster = env.Cluster()
	}
	err := j.render(ctx)
	if stop, stopped := errors.AsType[*stop](err); stopped {
		j.rendered.Failure, j.rendered.Unchecked = stop.failure, stop.unchecked
	} else if err != nil {
		return Rendered{}, err
	}
	j.rendered.Inputs = slices.Sorted(maps.Keys(j.inputs))
	return j.rendered, nil
}

// job is one render of a release.
type job struct {
	Release
	env      render.Env
	store    *store.Store
	cluster  render.Cluster
	rendered Rendered

	*sources
	// missing has the error of each dependency that has not been pulled.
	missing map[string]*diag.Unchecked
	// bound is the directory that the chart's links and dependencies may not leave, if any.
	bound string
	// inputs holds the absolute paths of the files read, and loaded counts their bytes.
	inputs map[string]bool
	loaded int
}

func (j *job) render(ctx context.Context) error {
	j.sources = &sources{declared: j.Declared, dir: j.Dir}
	if err := j.checkNames(); err != nil {
		return err
	}
	if !j.env.Allow.Helm {
		return &render.PermissionError{File: j.declaredSite().Doc.File, Asks: "renders a chart", Flag: render.EnableHelm}
	}
	if err := j.load(); err != nil {
		return err
	}
	result, err := j.run(ctx)
	if err != nil {
		return err
	}
	if err := j.judge(result); err != nil {
		return err
	}
	j.addDocuments(result)
	j.addFindings(result)
	j.rendered.Unchecked = j.whatIsLeftOut(result)
	return nil
}

func (j *job) load() (err error) {
	// A fault of the values is certain even if the chart is not available.
	var unavailable error
	j.chart, err = j.loadTop()
	if stop, stopped := errors.AsType[*stop](err); stopped && stop.unchecked != nil {
		unavailable = err
	} else if err != nil {
		return err
	}
	if j.defaults, err = j.loadValues(j.Defaults); err != nil {
		return err
	}
	if j.given, err = j.loadValues(j.Values); err != nil || unavailable != nil {
		return cmp.Or(err, unavailable)
	}
	if links := j.chart.lostLinks; len(links) > 0 {
		return failAt(wholeFile(links[0]).site(), "this is a link, and Flux leaves links out of a source's artifact",
			"put the file itself here, or share it through a library chart")
	}
	if _, found := j.chart.files[ValuesName]; !found && len(j.Defaults) > 0 {
		return failAt(j.Defaults[0].Field.site(), "these files replace the chart's "+ValuesName+", and it has none",
			"add an empty "+ValuesName+" to the chart")
	}
	if j.chart.dir != "" {
		err = j.addDependencies()
	}
	j.rendered.Chart = j.describeChart()
	return err
}

func (j *job) describeChart() *render.ChartInfo {
	version := j.chart.metadata.Get("version")
	info := &render.ChartInfo{Name: j.chart.name(), Version: scalar(version)}
	if j.chart.dir != "" {
		info.VersionSite = manifest.Site{Doc: j.chart.document(MetadataName), At: version.Position()}
		info.Digest = store.DigestOf(sdk.Request{Chart: j.chart.digests(), Defaults: encoded(j.defaults)})
	}
	return info
}

// maxNameLength is Helm's limit on the name of a release.
const maxNameLength = 53

func (j *job) checkNames() error {
	j.Name, j.Namespace = cmp.Or(j.Name, "release-name"), cmp.Or(j.Namespace, "default")
	switch {
	case len(j.Name) > maxNameLength || len(validation.IsDNS1123Subdomain(j.Name)) > 0:
		return failAt(j.siteOf(j.NameField), "Helm refuses the release name "+j.Name,
			"give the release a name of at most 53 lower-case letters, digits, dashes and dots")
	case len(validation.IsDNS1123Label(j.Namespace)) > 0:
		return failAt(j.siteOf(j.NamespaceField), "the release's namespace "+j.Namespace+" is not the name of a namespace",
			"use at most 63 lower-case letters, digits and dashes")
	}
	return nil
}

// siteOf takes the release's declaration for a field that is zero.
func (j *job) siteOf(field Field) manifest.Site {
	if field.Object != nil {
		return field.site()
	}
	return j.declaredSite()
}

// stop ends a render with an answer about the chart, and not with an error of the run.
type stop struct {
	failure   *render.Finding
	unchecked *diag.Unchecked
}

func (*stop) Error() string { return "the chart does not render" }

func findingAt(site manifest.Site, rule diag.RuleID, message, help string) render.Finding {
	if site.Note != "" {
		help += "; " + site.Note
	}
	return render.FindingAt(site, diag.Finding{Rule: rule, Message: message, Help: help})
}

func failAt(site manifest.Site, message, help string) error {
	return &stop{failure: new(findingAt(site, Rule, message, help))}
}

func unchecked(why, help string) error {
	return &stop{unchecked: &diag.Unchecked{Why: why, Help: help}}
}
