package helm

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
)

const nameValues = "name a values file for it in the values setting"

var (
	needsValues        = &diag.Unchecked{Why: "the chart does not render with its own values alone", Help: nameValues}
	needsClusterValues = &diag.Unchecked{
		Why:  "the chart needs values that only the cluster has",
		Help: "give the release a default for each value that the chart requires",
	}
)

// judge returns the error that ends a render: a failure at the line to edit, or why the release is unchecked.
func (j *job) judge(result *sdk.Result) error {
	var refused []render.Finding
	var excuse *diag.Unchecked
	for _, fault := range result.Faults {
		if fault.Cause != sdk.SchemaRefuses {
			continue
		}
		if j.Known == PlaceholderValues && fault.NeedsValue {
			excuse = needsValues
		} else if j.Known != SomeValues || j.holdsForAnyValues(fault) {
			refused = append(refused, j.schemaFinding(fault))
		}
	}
	if len(refused) > 0 {
		j.rendered.Warnings = refused[1:]
		return &stop{failure: &refused[0]}
	}
	if fault := result.Failure; fault != nil && excuse == nil {
		if excuse = j.excuse(result); excuse == nil {
			return j.explain(*fault)
		}
	}
	if excuse != nil {
		return &stop{unchecked: excuse}
	}
	return nil
}

// holdsForAnyValues reports whether a schema refuses something that the release itself spells out.
func (j *job) holdsForAnyValues(fault sdk.Fault) bool {
	l, path, found := j.setterOf(fault.Keys)
	node := l.root.At(path)
	isSpeltOut := fault.OnKey || node.Kind() < tree.List && node.Kind() != tree.Null
	return found && !l.isDefault && !fault.Conditional && isSpeltOut && !manifest.HasVariable(node) &&
		!manifest.IsCiphertext(node)
}

// excuse returns why a failure may be no fault of the repository, or nil.
func (j *job) excuse(result *sdk.Result) *diag.Unchecked {
	fault := result.Failure
	mayDependOnValues := fault.Cause == sdk.Refusal || fault.Cause == sdk.TemplateFails ||
		fault.Cause == sdk.MissingTemplate && fault.Conditional
	switch {
	case fault.Doubt == diag.LookedUp:
		return looksUp(*fault)
	case fault.Doubt == diag.MissingDependency:
		return j.missing[result.Missing[0]]
	case j.Known == PlaceholderValues && (fault.NeedsValue || fault.Doubt == diag.PlaceholderValues):
		return needsValues
	case j.Known == PlaceholderValues && fault.Cause == sdk.Library:
		return &diag.Unchecked{Why: "it is a library chart", Help: "check a chart that uses it"}
	case j.Known == SomeValues && mayDependOnValues:
		return needsClusterValues
	case fault.Cause == sdk.KubeVersion && j.cluster.Version == nil && j.KubeVersion == "":
		return &diag.Unchecked{
			Why: "the chart does not support the newest Kubernetes, which is assumed", Help: "set kubernetes-version",
		}
	}
	return nil
}

func looksUp(fault sdk.Fault) *diag.Unchecked {
	return &diag.Unchecked{
		Why:  "the chart's " + fault.Source + " needs an object that it looks up in the cluster",
		Help: "give the release values that make the lookup needless",
	}
}

// whatIsLeftOut returns why the documents are not the whole release, or nil.
func (j *job) whatIsLeftOut(result *sdk.Result) *diag.Unchecked {
	switch {
	case len(result.Missing) > 0:
		return j.missing[result.Missing[0]]
	case len(result.Omitted) > 0:
		return looksUp(result.Omitted[0])
	case len(j.rendered.Documents) == 0 && j.Known == PlaceholderValues:
		return &diag.Unchecked{Why: "the chart gives no objects with its own values alone", Help: nameValues}
	}
	return nil
}

func (j *job) explain(fault sdk.Fault) error {
	t, words := j.templateNamed(fault.Source), oneLine(fault.Words)
	site := j.siteIn(t, fault.Line)
	switch fault.Cause {
	case sdk.Unloadable:
		return j.explainLoad(fault)
	case sdk.Library:
		return failAt(j.metadataSite(fault), "a library chart cannot be installed", "install a chart that depends on it")
	case sdk.KubeVersion:
		return failAt(j.metadataSite(fault), "the chart requires kubeVersion "+words,
			"use a version of the chart that supports the cluster")
	case sdk.BadValues:
		return failAt(j.declaredSite(), words, "correct the release's values")
	case sdk.BadSchema:
		return failAt(site, "Helm cannot read the chart's schema: "+words, "correct "+schemaName)
	case sdk.Unparsable:
		return failAt(site, "the template does not parse: "+words, "correct the template here")
	case sdk.Refusal:
		// The chart is as its author meant it, and the release is what to fix.
		if t.doc != nil && j.Declared.Object != nil {
			site = j.Declared.site()
			site.Note = "the check is at " + t.doc.File.Path + ":" + strconv.Itoa(int(fault.Line))
		}
		return failAt(site, "the chart refuses its values: "+words, "give the release the values that the chart asks for")
	case sdk.MissingTemplate:
		return failAt(site, "the chart defines no template "+words,
			"correct the name, or add the dependency that defines it to the chart that is installed")
	case sdk.InvalidOutput:
		return failAt(site, "the template's output "+words,
			"check the indentation and the quotes here; helm template --debug prints the output")
	default:
		return failAt(site, "the template fails at "+oneLine(fault.Expression)+": "+words,
			"correct the template here, or give it the value that it reads")
	}
}

// explainLoad looks for the line at which a file does not parse, which Helm does not tell.
func (j *job) explainLoad(fault sdk.Fault) error {
	c := j.chart.withDigest(fault.Chart)
	if c.dir != "" {
		metadata := whole(c.file(MetadataName))
		_, _, err := tree.Parse(metadata.Data, tree.YAML11)
		if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
			return failAt(manifest.Site{Doc: metadata, At: syntax.Position}, "the YAML does not parse: "+syntax.Problem,
				metadata.SyntaxHelp(syntax))
		}
		values := c.file(ValuesName)
		if _, err := fileLayers(values); err != nil {
			return err
		}
		if values.UTF16 {
			return failAt(manifest.Site{Doc: whole(values).Concealed()},
				"the file is saved as UTF-16, which Helm cannot decode", "save it as UTF-8")
		}
	}
	return failAt(j.metadataSite(fault), oneLine(fault.Words), "correct that in the chart")
}

// metadataSite returns the line of Chart.yaml that a fault is about, or else the release's declaration.
func (j *job) metadataSite(fault sdk.Fault) manifest.Site {
	c := j.chart.withDigest(fault.Chart)
	if c.dir == "" || c.files[MetadataName] == nil {
		return j.declaredSite()
	}
	return manifest.Site{Doc: whole(c.file(MetadataName)), At: c.metadata.Get(fault.Keys...).Position()}
}

// schemaFinding points at the value, or else at the nearest map around it that the release sets.
func (j *job) schemaFinding(fault sdk.Fault) render.Finding {
	site := j.declaredSite()
	for i := range slices.Backward(fault.Keys) {
		if l, path, found := j.setterOf(fault.Keys[:i+1]); found {
			site = concealed(l.site(path))
			break
		}
	}
	subject := cmp.Or(strings.Join(fault.Keys, "."), "the values")
	return findingAt(site, Rule, "the chart's schema refuses "+subject+": "+oneLine(fault.Words),
		"make the values fit the chart's "+schemaName)
}

// maxMessage is the most bytes that are shown of what Helm or a chart says.
const maxMessage = 300

func oneLine(text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxMessage {
		return strings.ToValidUTF8(text[:maxMessage], "") + "…"
	}
	return text
}
