// Package helm renders charts with the user's helm, and traces each field of
// the output back to a values file or a template.
package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
)

// Release is a chart with all that one install of it is given.
type Release struct {
	// Dir is the chart's directory or archive, unless the chart is Remote.
	Dir    string
	Remote *Remote
	// BuildMetadata is put after a + in the chart's version.
	BuildMetadata string

	// Name and Namespace default to those of helm template.
	Name, Namespace string
	// NameField and NamespaceField are where they are written, if that is known.
	NameField, NamespaceField Field
	// Defaults, if there are any, replace the chart's values.yaml.
	Defaults []Values
	// Values lie over the chart's own, weakest first, and Parameters over them.
	Values     []Values
	Parameters []Parameter
	Known      Knowledge

	// KubeVersion and APIVersions replace those of the cluster, if they are set.
	KubeVersion string
	APIVersions []string

	SkipCRDs, SkipHooks, SkipSchema bool
	// WithTests keeps the hooks that only helm test would run.
	WithTests bool
	// TemplateOnly is for an applier that takes helm's output, and stores no release.
	TemplateOnly bool

	// Declared is the field that names the chart. What cannot be mended in a
	// file of the repository is reported there. It is zero for a chart by itself.
	Declared Field
}

// Knowledge says whether a release's values are all at hand, and so what a failed render proves.
type Knowledge uint8

const (
	// AllValues makes each failure an error.
	AllValues Knowledge = iota
	// DefaultValues is for a chart that nothing installs. It may demand a value.
	DefaultValues
	// PlaceholderValues is for a chart that the repository shows to be given other values than these.
	PlaceholderValues
	// SomeValues is for a release with values that only the cluster has.
	SomeValues
)

func (k Knowledge) onlyDefaults() bool { return k == DefaultValues || k == PlaceholderValues }

// Render implements render.Renderer.
func (r Release) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	j := &job{Release: r, env: env, inputs: map[string]bool{}}
	if env.Cluster != nil {
		j.cluster = env.Cluster()
	}
	output, err := j.render(ctx)
	if stop, stopped := errors.AsType[*stop](err); stopped {
		output, err = &render.Output{Failure: stop.failure, Unchecked: stop.unchecked}, nil
	}
	if err != nil {
		return nil, err
	}
	output.Inputs = slices.Sorted(maps.Keys(j.inputs))
	return output, nil
}

// file is the one that asks for the release.
func (r Release) file() *manifest.File {
	if r.Declared.Object != nil {
		return r.Declared.site().Doc.File
	}
	return render.FileAt(r.Dir, MetadataName)
}

// job is one render of a release.
type job struct {
	Release
	env     render.Env
	cluster render.Cluster
	chart   *chart
	// layers are the values that the release gives, weakest first.
	layers, defaults []layer
	// bound is the directory that the chart's links and dependencies may not leave, if any.
	bound string
	// inputs holds the absolute paths of the files read, and loaded counts their bytes.
	inputs map[string]bool
	loaded int
}

func (j *job) render(ctx context.Context) (_ *render.Output, err error) {
	if err := j.checkNames(); err != nil {
		return nil, err
	}
	if !j.env.Allow.Helm {
		denied := &render.PermissionError{File: j.file(), Asks: "runs Helm", Flag: "--enable-helm"}
		if j.Remote != nil && !j.env.Allow.Remote {
			denied.Asks, denied.Flag = "runs Helm on a chart from a registry", "--enable-helm and --enable-remote"
		}
		return nil, denied
	}
	if j.chart, err = j.loadTop(ctx); err != nil {
		return nil, err
	}
	if j.defaults, err = j.loadValues(j.Defaults); err != nil {
		return nil, err
	}
	if j.layers, err = j.loadValues(j.Values); err != nil {
		return nil, err
	}
	if j.chart.dir != "" {
		if err := j.addDependencies(ctx, j.chart, nil); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "knvet-helm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := j.stage(dir); err != nil {
		return nil, err
	}
	stream, err := j.template(ctx, dir)
	if err != nil {
		return nil, err
	}
	documents := j.documents(stream)
	if len(documents) == 0 && j.Known.onlyDefaults() {
		return nil, unchecked("the chart gives no objects with its own values alone", nameValues)
	}
	return &render.Output{Documents: documents, Warnings: j.checkSize(documents)}, nil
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

// declaredSite is where the release is declared, or else its Chart.yaml.
func (j *job) declaredSite() manifest.Site {
	if j.Declared.Object != nil {
		return j.Declared.site()
	}
	return manifest.Site{Doc: &manifest.Document{File: j.file()}}
}

// stop ends a render with an answer about the chart, and not with an error of the run.
type stop struct {
	failure   *render.Finding
	unchecked *diag.Unchecked
}

func (*stop) Error() string { return "the chart does not render" }

func failAt(site manifest.Site, problem, help string) error {
	if site.Note != "" {
		help += "; " + site.Note
	}
	return &stop{failure: &render.Finding{Doc: site.Doc, Finding: diag.Finding{
		Rule: Rule, At: site.At, Message: problem, Help: help,
	}}}
}

func unchecked(why, help string) error {
	return &stop{unchecked: &diag.Unchecked{Why: why, Help: help}}
}

// Rule reports a chart that does not render.
const Rule diag.RuleID = "helm-render"
