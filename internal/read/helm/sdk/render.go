package sdk

import (
	"context"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/store"
)

// release is the work on one request.
type release struct {
	Request
	cache  *cache
	ask    func(Digest) Files
	result Result
	// given are the values as they were requested.
	given inputs
	// assumed are the ProbedAPIs that the cluster is taken to serve, though nothing shows that.
	assumed []string
}

// inputs are the top chart's own values, and those that the release lays over them.
type inputs struct{ defaults, values map[string]any }

// run is one pass of the engine, which changes both the chart and the values.
type run struct {
	chart *chart.Chart
	// context holds .Values, .Release and the rest.
	context   common.Values
	served    []string
	functions *functions
	output    map[string]string
}

func (p *run) values() map[string]any {
	values, _ := p.context["Values"].(common.Values)
	return values
}

func (r *release) render() *Result {
	if r.cache.bytes > maxCached {
		*r.cache = *newCache()
	}
	r.result.Failure = r.steps()
	if r.result.Failure != nil {
		r.result.Documents, r.result.CRDs = nil, nil
	}
	for i, document := range r.result.Documents {
		r.result.Documents[i].Sum = store.Sum(document.Data)
	}
	return &r.result
}

// steps follows those of helm install.
func (r *release) steps() *Fault {
	if fault := r.load(r.Chart); fault != nil {
		return fault
	}
	if r.OnlySchemas {
		r.listWantedSchemas()
		return nil
	}
	if fault := r.mergeValues(); fault != nil {
		return fault
	}
	p, fault := r.prepare(r.given)
	if fault != nil {
		return fault
	}
	if fault := r.checkChart(p); fault != nil {
		return fault
	}
	if p, fault = r.executeWhatCan(p); fault != nil {
		return fault
	}
	if implied := r.impliedAPIs(p); len(implied) > 0 {
		r.assumed = implied
		if p, fault = r.prepare(r.given); fault == nil {
			p, fault = r.executeWhatCan(p)
		}
		if fault != nil {
			return fault
		}
	}
	manifests, fault := r.split(p)
	if fault != nil {
		return fault
	}
	r.collect(p, manifests)
	if len(r.result.Omitted) == 0 {
		r.findUnused(p)
	}
	return nil
}

func (r *release) mergeValues() (fault *Fault) {
	r.given.defaults = r.cache.charts[r.Chart.Digest].Values
	if len(r.Defaults) > 0 {
		if r.given.defaults, fault = mergeLayers(r.Defaults); fault != nil {
			return fault
		}
	}
	r.given.values, fault = mergeLayers(r.Values)
	return fault
}

// prepare chooses the subcharts, and gives each its values.
func (r *release) prepare(in inputs) (*run, *Fault) {
	p := &run{chart: r.top(in.defaults), functions: newFunctions(r.Namespace + "/" + r.Name)}
	notAMap := &Fault{Cause: BadValues, Words: "the values of a subchart are not a map"}
	if chartutil.ProcessDependencies(p.chart, in.values) != nil {
		return nil, notAMap
	}
	capabilities, fault := r.capabilities(p.chart)
	if fault != nil {
		return nil, fault
	}
	p.served = capabilities.APIVersions
	options := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	// Helm's own check would compile the schema anew, and fetch whatever it refers to.
	const skipSchema = true
	var err error
	p.context, err = commonutil.ToRenderValuesWithSchemaValidation(p.chart, in.values, options, capabilities, skipSchema)
	if err != nil {
		return nil, notAMap
	}
	for _, c := range allCharts(p.chart) {
		c.Templates = slices.DeleteFunc(slices.Clone(c.Templates), func(file *common.File) bool {
			return len(r.result.Omitted) > 0 && r.omits(path.Join(c.ChartFullPath(), file.Name))
		})
	}
	return p, nil
}

func (r *release) omits(source string) bool {
	return slices.ContainsFunc(r.result.Omitted, func(f Fault) bool { return f.Source == source })
}

func (r *release) capabilities(top *chart.Chart) (*common.Capabilities, *Fault) {
	version, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, &Fault{Cause: BadValues, Words: "the kubeVersion " + r.KubeVersion + " is not a version"}
	}
	c := common.DefaultCapabilities.Copy()
	c.KubeVersion, c.APIVersions = *version, slices.Clone(r.APIVersions)
	if r.Installer == Template {
		// It adds every version that Kubernetes ever had.
		c.APIVersions = slices.Concat(common.DefaultVersionSet, c.APIVersions)
	} else if !r.SkipCRDs {
		c.APIVersions = append(c.APIVersions, r.probedOwnAPIs(top)...)
	}
	c.APIVersions = append(c.APIVersions, r.assumed...)
	return c, nil
}

// checkChart does what Helm does before it runs a template.
func (r *release) checkChart(p *run) *Fault {
	metadata := p.chart.Metadata
	if metadata.Type == "library" {
		return &Fault{Cause: Library, Chart: r.Chart.Digest, Keys: []string{"type"}}
	}
	// The version was parsed before.
	version, _ := common.ParseKubeVersion(r.KubeVersion)
	if metadata.KubeVersion != "" && !chartutil.IsCompatibleRange(metadata.KubeVersion, version.String()) {
		return &Fault{
			Cause: KubeVersion, Chart: r.Chart.Digest, Keys: []string{"kubeVersion"},
			Words: metadata.KubeVersion + ", which excludes " + version.Version,
		}
	}
	for _, subchart := range p.chart.Dependencies() {
		if isMissing(subchart) {
			r.result.Missing = append(r.result.Missing, r.dependencyCalled(subchart.Name()))
		}
	}
	if r.SkipSchema {
		return nil
	}
	return r.checkSchemas(p.chart, p.values())
}

// dependencyCalled returns the name of the dependency that has a name or an alias.
func (r *release) dependencyCalled(name string) string {
	for _, dependency := range r.cache.charts[r.Chart.Digest].Metadata.Dependencies {
		if dependency.Alias == name {
			return dependency.Name
		}
	}
	return name
}

func (p *run) execute() (err error) {
	helm := engine.Engine{CustomTemplateFuncs: p.functions.all()}
	p.output, err = helm.RenderWithContext(context.Background(), p.chart, p.context)
	return err
}

// maxOmitted bounds the passes of one release.
const maxOmitted = 64

// executeWhatCan leaves out, one by one, the templates that may fail only because of a lookup or a missing dependency.
func (r *release) executeWhatCan(p *run) (*run, *Fault) {
	for {
		err := p.execute()
		if err == nil {
			return p, nil
		}
		fault, outermost := r.explain(p, err)
		mayOmit := fault.Doubt == diag.LookedUp || fault.Doubt == diag.MissingDependency
		switch {
		case mayOmit && outermost != "" && len(r.result.Omitted) < maxOmitted:
			fault.Source = outermost
			r.result.Omitted = append(r.result.Omitted, *fault)
		case fault.Cause == Refusal && len(r.assumed) < len(r.ProbedAPIs):
			// A chart may insist on a CRD that the cluster has and the repository does not show.
			r.assumed = r.ProbedAPIs
		default:
			return nil, fault
		}
		if p, fault = r.prepare(r.given); fault != nil {
			return nil, fault
		}
	}
}

func isNotes(source string) bool { return strings.HasSuffix(source, "NOTES.txt") }
