package helm

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/support/nearest"
)

// wordings are for the faults that leave the other objects to be checked. WORDS are the fault's own.
var wordings = map[sdk.Cause]struct{ message, help string }{
	sdk.EmptyCRDFile: {"Helm 4 refuses a file under crds/ that holds no object", "delete the file"},
	sdk.CRDInTemplates: {
		"the chart's WORDS creates this CRD first, and Helm then refuses to adopt it into the release",
		"keep the CRD either under crds/ or among the templates",
	},
	sdk.NameAndGenerateName: {"Helm 4 refuses an object with both a name and a generateName", "delete generateName"},
	sdk.KustomizeRefuses: {
		"the template's output WORDS; Flux passes every release through kustomize, which refuses that",
		"write each key once, and put quotes around one that is a number or a boolean",
	},
	sdk.DeclaredTwice: {
		"the chart declares WORDS; Flux passes every release through kustomize, which refuses that",
		"rename or delete one of them; if one is a hook, set postRenderStrategy to separate",
	},
}

func (j *job) addFindings(result *sdk.Result) {
	add := func(f render.Finding) { j.rendered.Warnings = append(j.rendered.Warnings, f) }
	for _, fault := range result.Faults {
		if wording, found := wordings[fault.Cause]; found {
			site := j.siteIn(j.templateNamed(fault.Source), fault.Line)
			add(findingAt(site, Rule, strings.Replace(wording.message, "WORDS", fault.Words, 1), wording.help))
		} else if fault.Cause == sdk.UnknownHook {
			add(j.unknownHook(fault))
		}
	}
	for _, unused := range result.Unused {
		if finding, found := j.unusedValue(unused); found {
			add(finding)
		}
	}
	if result.Size > sdk.MaxSize {
		tooLarge := findingAt(j.declaredSite(), TooLarge,
			fmt.Sprintf("Helm keeps the whole release in one Secret, where it takes about %d KiB; the limit is %d KiB",
				result.Size>>10, sdk.MaxSize>>10),
			"list the files that the templates do not need in "+ignoreName+", or split the chart")
		tooLarge.Blocks = diag.BlocksSync
		add(tooLarge)
	}
}

func (j *job) unknownHook(fault sdk.Fault) render.Finding {
	help := "use one of " + strings.Join(known.HelmEvents, ", ")
	if meant, near := nearest.To(fault.Words, known.HelmEvents); near {
		help = "did you mean " + meant + "?"
	}
	return findingAt(j.siteIn(j.templateNamed(fault.Source), fault.Line), MisspeltHook,
		fmt.Sprintf("Helm has no hook %q, so it would never apply this object", fault.Words), help)
}

func (j *job) unusedValue(unused sdk.UnusedValue) (_ render.Finding, found bool) {
	l, path, found := j.setterOf(unused.Keys)
	name := strings.Join(unused.Keys, ".")
	if !found || strings.Contains(name, "${") || l.isHandedDown(unused.Keys[len(unused.Keys)-1]) {
		return render.Finding{}, false
	}
	// A chart of Applications often hands the same values to all its charts, so only a typo counts there.
	if l.field.renderedBy() != nil && unused.Meant == nil {
		return render.Finding{}, false
	}
	site := l.site(path)
	if holdsAnchor(site) {
		return render.Finding{}, false
	}
	help := "delete it, or look in the chart's values.yaml for the key that is meant"
	if unused.Meant != nil {
		help = "did you mean " + strings.Join(unused.Meant, ".") + "?"
	}
	// A misspelt password reaches no Secret, and so nothing else would hide it.
	return findingAt(concealed(site), UnusedValue,
		fmt.Sprintf("the value %s has no effect on the chart %s", name, j.chart.name()), help), true
}

// isHandedDown reports whether a key is one of many that another chart passes on from its own values.
func (l layer) isHandedDown(key string) bool {
	if l.field.Object == nil {
		return false
	}
	from, byChart := l.field.Object.Doc.Origin.(*origin)
	return byChart && !bytes.Contains(from.text, []byte(key))
}

var anchor = regexp.MustCompile(`(:\s|^\s*-\s|^)\s*&[\w-]+`)

// holdsAnchor reports whether the key at a site, or one below it, is there for aliases to refer to.
func holdsAnchor(site manifest.Site) bool {
	lines := slices.Collect(bytes.Lines(site.Doc.Data))
	if site.At.Line < 1 || int(site.At.Line) > len(lines) {
		return false
	}
	indent := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " -")) }
	block := lines[site.At.Line-1:]
	for i, line := range block {
		if i > 0 && len(bytes.TrimSpace(line)) > 0 && indent(line) <= indent(block[0]) {
			break
		}
		if anchor.Match(line) {
			return true
		}
	}
	return false
}
