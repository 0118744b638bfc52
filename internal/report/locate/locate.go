// Package locate finds the line that each finding is about.
package locate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Finder serves one run. It is safe for concurrent use.
type Finder struct {
	redactor *redact.Redactor
	// large lets the syncs that one document declares share the work on it.
	large memo.Map[*manifest.Document, *manifest.Locator]
}

// New returns a Finder whose findings have passed through the redactor.
func New(redactor *redact.Redactor) *Finder { return &Finder{redactor: redactor} }

// Findings turns reports into findings. Only now are positions looked for, and
// each document that has findings is parsed once for all of them.
func (l *Finder) Findings(t *target.Sync, reports []*analysis.Report) []diag.Finding {
	byDocument := map[*manifest.Document][]int{}
	reports = collapseGroups(reports)
	for i, r := range reports {
		byDocument[r.Doc] = append(byDocument[r.Doc], i)
	}
	findings := make([]diag.Finding, len(reports))
	parallel.Do(slices.Collect(maps.Values(byDocument)), func(indexes []int) {
		locators := &manifest.Locators{Large: &l.large}
		for _, i := range indexes {
			findings[i] = l.redactor.Finding(t, reports[i], findingOf(t, reports[i], locators))
		}
	})
	return findings
}

// collapseGroups keeps the first report of each group, with a count of its objects.
func collapseGroups(reports []*analysis.Report) []*analysis.Report {
	type key struct {
		rule  diag.RuleID
		group string
		// changed is the file of a finding of the change.
		changed *manifest.File
	}
	first, members := map[key]*analysis.Report{}, map[key]map[*target.Object]bool{}
	reports = slices.DeleteFunc(reports, func(r *analysis.Report) bool {
		if r.Group == "" {
			return false
		}
		k := key{rule: r.Rule, group: r.Group}
		if r.OfChange && r.Doc != nil {
			k.changed = r.Doc.File
		}
		if first[k] == nil {
			first[k], members[k] = r, map[*target.Object]bool{}
		}
		members[k][r.Object] = true
		first[k].On = clustersOf(first[k]).Or(clustersOf(r))
		return first[k] != r
	})
	for k, r := range first {
		r.Members = len(members[k])
	}
	return reports
}

func clustersOf(r *analysis.Report) clusterset.Set {
	if r.On == "" && r.Object != nil && !r.Object.PlacementUnknown {
		return r.Object.On
	}
	return r.On
}

func findingOf(t *target.Sync, r *analysis.Report, locators *manifest.Locators) diag.Finding {
	f := r.Finding
	f.Clusters, f.Fails = t.ClusterNames(clustersOf(r)), t.Settings.FailOn.Fails(r.Severity)
	if r.Doc == nil {
		return f
	}
	f.File, f.Index = r.Doc.File.Path, r.Doc.Index
	if r.Object == nil {
		if origin, traces := r.Doc.Origin.(documentOrigin); traces && r.Doc.Line == 0 {
			placeAt(&f, origin.FindDocument(r.Doc), locators)
		} else if r.Doc.Data != nil {
			place(&f, locators.Of(r.Doc).Place(r.At))
		}
		return f
	}
	f.Resource, f.Source = r.Object.Ref(), f.File
	shortenNames(&f)
	if r.Doc.Rendered || isSetElsewhere(r) {
		placeRendered(&f, r, locators)
		return f
	}
	locator := locators.Of(r.Doc)
	node := locator.Find(r.Object.Object, r.Path)
	if text := node.Str(); strings.Contains(text, "{{") && strings.Contains(text, "}}") && f.Severity == diag.Error && !r.Object.Is(known.Secret) && !r.Object.Is(known.ApplicationSet) {
		f.Help = "the value looks like a template that has not been rendered: check the rendered output, or " + f.Help
	}
	place(&f, locator.Place(cmp.Or(r.At, node.Start)))
	return f
}

// isSetElsewhere reports whether a setter gives the faulty value of a document that is otherwise as written.
// A fault that has a fix, such as missing quotes, is fixed in the document all the same.
func isSetElsewhere(r *analysis.Report) bool {
	if r.Doc.Origin == nil || r.Fix != nil {
		return false
	}
	_, found := r.Doc.Origin.Find(r.Object.Object, r.Path)
	return found
}

func place(f *diag.Finding, at manifest.Place) {
	f.Range, f.Excerpt = at.Range, at.Excerpt
}

// placeRendered points at the line that set the field, in whichever file that is.
func placeRendered(f *diag.Finding, r *analysis.Report, locators *manifest.Locators) {
	// Other overlays may rely on the original as it is.
	f.Fix = nil
	site := locators.Site(r.Object.Object, r.Path)
	if site.Key != nil && r.IsOnKey() {
		site = *site.Key
	}
	if r.OfChange && site.Text != nil {
		// What has changed is the file that a generator reads.
		site = site.Within(diag.Position{Line: 1, Column: 1})
	}
	if site.Key != nil {
		relate(f, "the value is used here", *site.Key, locators)
	}
	if r.Conflict != nil {
		if other := locators.Site(r.Object.Object, r.Conflict); other.Doc != site.Doc && other.Doc.Line > 0 && site.Doc.Line > 0 {
			other.Note = fmt.Sprintf("this line conflicts with %s:%d", site.Doc.File.Path, locators.Of(site.Doc).Place(site.At).Line)
			relate(f, "the field that it conflicts with", site, locators)
			site = other
		}
	}
	placeAt(f, site, locators)
}

func relate(f *diag.Finding, message string, site manifest.Site, locators *manifest.Locators) {
	at := diag.Location{File: site.Doc.File.Path, Range: locators.Of(site.Doc).Place(site.At).Range}
	f.Related = append(slices.Clip(f.Related), diag.Related{Location: at, Message: message})
}

// documentOrigin is a manifest.Origin that can also trace a rendered document that is no object.
type documentOrigin interface {
	FindDocument(*manifest.Document) manifest.Site
}

func placeAt(f *diag.Finding, site manifest.Site, locators *manifest.Locators) {
	f.File, f.Index = site.Doc.File.Path, site.Doc.Index
	place(f, locators.Of(site.Doc).Place(site.At))
	if site.Note != "" {
		f.Help += "; " + site.Note
	}
}

// longestName is well past what the server takes. Each finding repeats its object's names, so longer ones are cut.
const longestName = 512

func shortenNames(f *diag.Finding) {
	for _, name := range []*string{&f.Resource.APIVersion, &f.Resource.Kind, &f.Resource.Namespace, &f.Resource.Name} {
		if len(*name) > longestName {
			short := strings.ToValidUTF8((*name)[:longestName], "") + "..."
			f.Message, *name = strings.ReplaceAll(f.Message, *name, short), short
		}
	}
}
