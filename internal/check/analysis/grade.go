package analysis

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/variable"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// consequence is what one cause of doubt does to a finding at or below the doubt's path.
type consequence struct {
	// lowers makes a warning of an error. A warning claims no effect on an applier.
	lowers bool
	// onWarnings is set if the help of a warning changes too.
	onWarnings bool
	// help takes the place of the finding's, which it may include as HELP. DETAIL is the doubt's.
	help string
	// withholdsFix leaves the repair to the user.
	withholdsFix bool
	// groups makes one finding of all that have the same kind and field.
	groups bool
	// when narrows the findings that the doubt bears on. It may be nil.
	when func(*Pass, *Report, diag.Doubt) bool
}

var consequences = map[diag.DoubtCause]consequence{
	diag.ReleaseNameAssumed: {
		lowers: true, when: isTooLongWithDetail,
		help: "HELP; DETAIL stands for the release's name, and a shorter one may fit",
	},
	diag.PlaceholderValues: {
		lowers: true,
		help: "HELP; the chart is rendered with its own values alone, " +
			"so name a values file for it in the values setting",
	},
	diag.APIAssumed: {
		lowers: true, help: "HELP; the chart asks the cluster for its versions, so add the CRD to crds to be sure",
	},
	diag.LookedUp: {
		lowers: true, help: "HELP; the chart fills this from an object that it looks up, which only the cluster has",
	},
	diag.MissingDependency: {
		lowers: true, help: "HELP; the chart fills this from a dependency, so run knvet pull to be sure",
	},
	diag.MissingValues: {
		lowers: true, when: mayDependOnValues,
		help: "HELP; the values of DETAIL are not available, and may fix it",
	},
	diag.NotPulled: {
		lowers: true, help: "HELP; a remote part of its kustomization may fix it, so run knvet pull to be sure",
	},
	diag.PatchedByParent: {
		lowers: true, groups: true, when: isMissingField,
		help: "HELP; no sync applies this object, and those of the repository patch its kind",
	},
	diag.SwitchedOff: {
		lowers: true, onWarnings: true, help: "HELP; nothing applies this while DETAIL leaves it out",
	},
	// OfLooseFile weighs this one, by all the object's findings.
	diag.MayBePatch: {help: "HELP"},
	diag.BuiltWithoutSchema: {
		lowers: true, help: "HELP; this was built without the file of openapi, with which patches may merge otherwise",
	},
	diag.UnsubstitutedVariable: {
		onWarnings: true, help: "DETAIL; if the text is no variable, HELP",
	},
	diag.VariableMayBeReplaced: {
		lowers: true, help: "HELP; this is no fault if an entry of substituteFrom that is not available sets the variable",
	},
	diag.SubstitutedVariable: {
		onWarnings: true, when: lacksQuotes,
		help: `Flux drops needless quotes before it substitutes: put quotes inside the variable's value, ` +
			`as '"8080"', or write ${quote}${NAME}${quote} and set quote: '"' in postBuild`,
	},
	diag.ApplierAssumed: {
		help: "HELP; Config Sync is only assumed here, so if something else applies the package, set applier",
	},
	diag.ApplierInferred: {
		lowers: true,
		help:   "HELP; only Config Sync refuses this, and setting applier to config-sync makes it an error",
	},
	diag.MethodUnknown: {lowers: true, help: "HELP"},
	diag.PartialPackage: {
		lowers: true, help: "HELP; only some files were given, so check the whole directory to be sure",
	},
	diag.PublishedPackage: {
		lowers: true, help: "HELP; this is no fault if the package is applied as part of one that has the object",
	},
	diag.UncheckedProvider: {
		lowers: true, onWarnings: true,
		help: "HELP; this is no fault if one of the syncs that could not be checked applies it",
	},
	diag.PostBuildMayBeAdded: {
		lowers: true, onWarnings: true, help: "HELP; this is no fault if DETAIL gives the Kustomization the variable",
	},
	diag.BindingsIncomplete: {
		lowers: true, help: "HELP; this goes by the repository's bindings, and the cluster may have more",
	},
	diag.SyncNameAssumed: {
		lowers: true, help: "HELP; the cluster has no such sync, so set sync-name if it has another name",
	},
	diag.SyncNameUnset:     {lowers: true, help: "HELP, or set sync-name to the one that does sync this"},
	diag.SecretMayHaveMore: {lowers: true, help: "HELP"},
	diag.NewerRelease:      {lowers: true, help: "HELP; a later release of DETAIL may accept it"},
	diag.ApplyOrder:        {lowers: true, help: "HELP"},
	diag.Undecided:         {lowers: true, help: "HELP"},
	diag.MayBeMutated:      {lowers: true, help: "HELP"},
	diag.ForeignDefinition: {onWarnings: true, help: "HELP; the definition comes from DETAIL"},
	diag.UnappliedDefinition: {
		onWarnings: true, withholdsFix: true,
		help: "if the cluster's CRD agrees with the one in DETAIL, which nothing applies to it, HELP",
	},
	diag.LibraryTemplate: {
		lowers: true, onWarnings: true,
		help: "HELP; the template comes from DETAIL, and the cluster's may differ: a snapshot brings that",
	},
	diag.APIMayBeEnabled: {
		lowers: true, help: "HELP; DETAIL enables it on some API server",
	},
	diag.FluxMayBeOlder: {
		lowers: true, help: "HELP; an older Flux still serves it, so do that before you upgrade",
	},
	diag.CatalogMayLag: {
		lowers: true,
		help: "the definition comes from DETAIL, and a catalogue may lag behind the cluster; " +
			"to be sure, name the maker's CRDs in crdSources or crds",
	},
}

// severityOf returns the severity of a finding before any doubt.
func (p *Pass) severityOf(f diag.Finding) diag.Severity {
	if f.Accepted {
		return diag.Warning
	}
	return cmp.Or(f.Severity, p.rule.Severity)
}

// grade gives a report its severity, help and effect, by all the doubts that bear on it.
// Each doubt is judged against the finding as its rule made it, so their order decides only that of the notes.
func (p *Pass) grade(r *Report, doubts diag.Doubts) {
	wasError := r.Severity == diag.Error
	var applied diag.Doubts
	for _, doubt := range doubts {
		c := consequences[doubt.Cause]
		if !doubt.Covers(r.Path) || applied.Has(doubt.Cause) {
			continue
		}
		if !wasError && !c.onWarnings {
			continue
		}
		if c.when != nil && !c.when(p, r, doubt) {
			continue
		}
		applied = append(applied, doubt)
		r.Help = strings.NewReplacer("HELP", r.Help, "DETAIL", doubt.Detail).Replace(c.help)
		if c.lowers {
			r.lower()
		}
		if c.withholdsFix {
			r.Fix = nil
		}
		if c.groups {
			r.Group = r.Object.Kind + " " + r.Path.String()
		}
	}
	r.Doubts = applied
	p.stateEffect(r)
}

// lower makes a warning of a finding that may not hold.
func (r *Report) lower() { r.Severity, r.Blocks = diag.Warning, "" }

// doubtsOn collects the doubts of the finding, the run, the package and the document.
func (p *Pass) doubtsOn(r *Report) diag.Doubts {
	doubts := r.Doubts
	if p.isApplierInferred() {
		doubts = doubts.With(diag.ApplierInferred, "")
	}
	if p.Assumed && !p.rule.Requires.MetBy(target.ApplierNamed(applier.Kubectl)) {
		doubts = doubts.With(diag.ApplierAssumed, "")
	}
	if r.Absence && p.Package.Partial {
		doubts = doubts.With(diag.PartialPackage, "")
	}
	if r.fixRestsOnCRD() && p.IsUnapplied(r.Object.CRD) {
		doubts = doubts.With(diag.UnappliedDefinition, r.Object.CRD.Source.Where())
	}
	if r.Doc != nil {
		doubts = slices.Concat(doubts, r.Doc.Doubts, variable.Doubts(p.Sync, r.Doc, r.Finding))
	}
	return slices.Concat(doubts, p.Package.Doubts)
}

// isApplierInferred reports whether the rule runs only because Config Sync may be the applier after all.
func (p *Pass) isApplierInferred() bool {
	return p.rule.Requires == LikelyConfigSync && !p.Applier.Is(applier.ConfigSync)
}

// fixRestsOnCRD reports whether the repair is right only if the object's CRD is: by its scope, or a field's type.
func (r *Report) fixRestsOnCRD() bool {
	if r.Fix == nil || r.Object == nil {
		return false
	}
	if r.Fix.Action == diag.Remove {
		return slices.Equal(r.Path, diag.AtNamespace)
	}
	return !r.Path.HasPrefix(diag.At("metadata"))
}

// field returns nil if the report is about no object, or about a field that is missing.
func (r *Report) field() *tree.Node {
	if r.Object == nil {
		return nil
	}
	return r.Object.Tree().At(r.Path)
}

func isMissingField(_ *Pass, r *Report, _ diag.Doubt) bool {
	return r.Object != nil && r.field() == nil
}

func isTooLongWithDetail(_ *Pass, r *Report, doubt diag.Doubt) bool {
	return r.TooLong && strings.Contains(r.field().Str(), doubt.Detail)
}

func lacksQuotes(_ *Pass, r *Report, _ diag.Doubt) bool {
	return r.Fix != nil && r.Fix.Action == diag.Quote
}

// mayDependOnValues is false for what the release itself sets, and for a line of a template that has no action.
func mayDependOnValues(p *Pass, r *Report, _ diag.Doubt) bool {
	if !r.field().IsSet() || p.Declaration.Object == nil {
		return true
	}
	site := r.Object.Site(r.Path)
	lines := bytes.Split(site.Doc.Data, []byte("\n"))
	if site.At.Line < 1 || int(site.At.Line) > len(lines) {
		return true
	}
	// What has no line of its own is reported at the field that names the chart.
	chart := p.Declaration.Object.Site(p.Declaration.Field)
	if site.Doc.File.Path == chart.Doc.File.Path {
		return site.At == chart.At
	}
	return !strings.Contains(site.Doc.File.Path, "/templates/") || bytes.Contains(lines[site.At.Line-1], []byte("{{"))
}
