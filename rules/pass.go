package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Pass is one rule's view of one package.
type Pass struct {
	*target.Target
	// Verdicts holds the API server's answers. An applied object that it lacks has no fault.
	Verdicts map[*target.Object]apiserver.Verdict

	rule      *Rule
	reports   []*Report
	copies    map[copyKey]*Report
	unchecked []*target.Object
	// objections is shared by the rules on admission.
	objections func() []admission.Objection
}

// Finding is what a rule says of one fault.
type Finding struct {
	// Path is the field. At overrides where it is written.
	Path diag.Path
	At   tree.Position
	// Message gives the cause and Help the cure. Both start in lower case and have no full stop.
	Message, Help string
	Fix           *diag.Fix
	// Severity overrides the rule's, and Aliases add to the rule's.
	Severity diag.Severity
	Aliases  []diag.Code
	// Stops overrides the rule's.
	Stops *Reach
	// On holds the clusters where the fault shows, if not all that get the object.
	On target.ClusterSet
	// Absence is set if the fault is that something is missing from the package.
	// That only warns when files are given one by one.
	Absence bool
	// Findings of a rule with the same Group become one, with a count of their objects.
	Group string
}

// Report is a finding with its rule and its subject: an object, a document, a path or nothing.
type Report struct {
	Finding
	Rule   *Rule
	Effect string
	Object *target.Object
	Doc    *manifest.Document
	// File is the place of a report that has no document.
	File string

	// softened is the report as it was before it became a warning for want of a set applier.
	softened *Finding
	// namespaces counts the copies of the object that have the fault.
	namespaces map[string]bool
}

// Report records a fault of an object.
func (p *Pass) Report(object *target.Object, f Finding) {
	p.add(&Report{Finding: f, Object: object, Doc: object.Doc})
}

// ReportDocument records a fault at f.At in a document that is no object.
func (p *Pass) ReportDocument(document *manifest.Document, f Finding) {
	p.add(&Report{Finding: f, Doc: document})
}

// ReportPackage records a fault of the package as a whole.
func (p *Pass) ReportPackage(f Finding) {
	p.add(&Report{Finding: f, File: p.Package.Path()})
}

type copyKey struct {
	object *target.Object
	path   string
}

// ReportCopy records a fault that shows in one copy of an object. Faults in
// the same field of its other copies join the first.
func (p *Pass) ReportCopy(c target.Copy, f Finding) {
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

// MarkUnchecked counts the object as unchecked in the summary.
func (p *Pass) MarkUnchecked(object *target.Object) { p.unchecked = append(p.unchecked, object) }

func (p *Pass) add(r *Report) {
	r.Rule = p.rule
	r.Severity = cmp.Or(r.Severity, p.rule.Severity)
	r.Aliases = slices.Concat(p.rule.Aliases, r.Aliases)
	if p.rule.For == ConfigSyncSource && p.Applier != settings.ConfigSync {
		if slices.ContainsFunc(p.Inventories, func(i target.Inventory) bool { return i.Object == r.Object }) {
			return
		}
		if r.Severity == Error {
			r.softened = new(r.Finding)
			r.Severity = Warning
			r.Help += "; only Config Sync refuses this, and setting applier to config-sync makes it an error"
		}
	}
	if r.Absence && p.Package.Partial && r.Severity == Error {
		r.Severity = Warning
		r.Help += "; only some files were given, so check the whole directory to be sure"
	}
	if r.Severity == Error {
		r.Effect = cmp.Or(r.Stops, &p.rule.Stops).effect(p.Applier)
	}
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
