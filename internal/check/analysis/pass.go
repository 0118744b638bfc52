package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Pass is one rule's view of one package.
type Pass struct {
	*target.Sync
	// Verdicts holds the API server's answers. An applied object that it lacks has no fault.
	Verdicts validate.Verdicts
	// Admission holds the findings of the admission plugins.
	Admission []admission.Finding

	rule      *Rule
	reports   []*Report
	copies    map[copyKey]*Report
	unchecked Unchecked
	locators  manifest.Locators
}

// Report is a finding with its subject: an object, a document, a path or nothing.
type Report struct {
	diag.Finding
	Object *target.Object
	Doc    *manifest.Document
	// Pruned is set if the subject has left the sync. With a base, the finding goes to the line that removed it.
	Pruned *target.PruneCandidate

	rule *Rule

	// softened is the report as it was before it became a warning because no applier is set.
	softened *diag.Finding
	// namespaces counts the copies of the object that have the fault.
	namespaces map[string]bool
}

// IsOnKey reports whether the fault lies in the field's key.
func (r *Report) IsOnKey() bool { return r.rule != nil && r.rule.OnKey }

// Report records a fault of an object.
func (p *Pass) Report(object *target.Object, f diag.Finding) {
	p.add(&Report{Finding: f, Object: object, Doc: object.Doc})
}

// ReportDocument records a fault at f.At in a document that is no object.
func (p *Pass) ReportDocument(document *manifest.Document, f diag.Finding) {
	p.add(&Report{Finding: f, Doc: document})
}

// ReportPruned records a fault that follows from an object's leaving the sync.
func (p *Pass) ReportPruned(gone *target.PruneCandidate, f diag.Finding) {
	f.File = p.Package.Path()
	p.add(&Report{Finding: f, Pruned: gone})
}

// ReportPackage records a fault of the package as a whole.
func (p *Pass) ReportPackage(f diag.Finding) {
	f.File = p.Package.Path()
	p.add(&Report{Finding: f})
}

type copyKey struct {
	object *target.Object
	path   string
}

// ReportPlaced records a fault that shows in one copy of an object. Faults in
// the same field of its other copies join the first.
func (p *Pass) ReportPlaced(c target.PlacedObject, f diag.Finding) {
	f.On = cmp.Or(f.On, c.On)
	key := copyKey{c.Object, f.Path.String()}
	if p.copies == nil {
		p.copies = map[copyKey]*Report{}
	}
	if p.copies[key] == nil {
		p.copies[key] = &Report{Finding: f, Object: c.Object, Doc: c.Doc, namespaces: map[string]bool{}}
		p.add(p.copies[key])
	}
	p.copies[key].On = p.copies[key].On.Or(f.On)
	p.copies[key].namespaces[c.Namespace] = true
}

// Unchecked holds a reason for each object that was not checked in full.
type Unchecked map[*target.Object]string

// NoCRD is the most common reason.
const NoCRD = "no CRD is known for its kind"

// MarkUnchecked counts the object as unchecked in the summary. The first reason stands.
func (p *Pass) MarkUnchecked(object *target.Object, reason string) {
	if p.unchecked == nil {
		p.unchecked = Unchecked{}
	}
	p.unchecked[object] = cmp.Or(p.unchecked[object], reason)
}

func (p *Pass) add(r *Report) {
	if p.restsOnUnknown(r) {
		return
	}
	r.rule, r.Rule, r.Code = p.rule, p.rule.ID, p.rule.Code
	r.Severity = p.severityOf(r.Finding)
	r.Aliases = slices.Concat(p.rule.Aliases, r.Aliases)
	if p.isApplierInferred() {
		if slices.ContainsFunc(kpt.Inventories(p.Sync), func(i kpt.Inventory) bool { return i.Object == r.Object }) {
			return
		}
		if r.Severity == diag.Error {
			r.softened = new(r.Finding)
		}
	}
	p.grade(r, p.doubtsOn(r))
	p.reports = append(p.reports, r)
}

// finish completes the reports once the rule has seen every copy.
func (p *Pass) finish() {
	for _, r := range p.copies {
		if len(r.namespaces) > 1 {
			r.Message += fmt.Sprintf(" (in %d namespaces)", len(r.namespaces))
		}
	}
}

// stateEffect says what an error stops under the applier, unless the finding has words of its own for that.
func (p *Pass) stateEffect(r *Report) {
	effect := applier.Effect{Blocks: cmp.Or(r.Blocks, p.rule.Blocks), Text: r.Effect}
	if effect.Text == "" {
		effect = p.Applier.EffectOf(effect.Blocks)
	}
	if r.Severity != diag.Error {
		effect = applier.Effect{}
	}
	if effect.Blocks == diag.BlocksNothing {
		effect.Blocks = ""
	}
	r.Finding = effect.Of(r.Finding)
}
