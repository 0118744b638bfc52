// Package analysis defines what a rule is, and runs the rules on a package.
package analysis

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

// Rule is one kind of fault. Documentation, explain and SARIF all come from it.
type Rule struct {
	ID diag.RuleID
	// Code is empty if Config Sync has none for the fault.
	Code diag.Code
	// Aliases are the other codes of every finding. A finding may add some of MoreAliases.
	Aliases, MoreAliases []diag.Code
	// Severity is the usual one. A finding may have another.
	Severity diag.Severity
	// Requires is nil for a rule that always runs.
	Requires *Requirement
	// Blocks is what an error usually stops, which a rule of errors must say. The applier
	// decides what that comes to: see applier.Profile.EffectOf.
	Blocks diag.Blocks
	// Preempts is set if the API server refuses the same thing, so that its
	// finding on the same field gives way. Yields is set on the server's side.
	Preempts, Yields bool
	// OnKey is set if the fault lies in a field's key, and not in its value.
	OnKey bool
	// OnRemoval is set if it also runs on what is left of a sync that a change removes.
	OnRemoval bool
	// Doc starts with a one-line summary. Paragraphs on the harm and the cure follow.
	Doc     string
	Example example.Example
	// Check reads the package and reports. It changes nothing and does no I/O.
	Check func(*Pass)
}

// Summary is the first line of the rule's documentation.
func (r *Rule) Summary() string {
	summary, _, _ := strings.Cut(r.Doc, "\n")
	return summary
}

// Codes returns every code that a finding of the rule may have, the leading one first.
func (r *Rule) Codes() []diag.Code {
	if r.Code == "" {
		return nil
	}
	return slices.Concat([]diag.Code{r.Code}, r.Aliases, r.MoreAliases)
}

// The rules that knvet reports of its own work.
const (
	// InternalFault cannot be suppressed, and makes a run end as one that could not finish.
	InternalFault     diag.RuleID = "internal-fault"
	UnusedSuppression diag.RuleID = "unused-suppression"
	UncheckedSync     diag.RuleID = "unchecked-sync"
)

// family is some rules that are made only once a run meets their requirement.
type family struct {
	requires *Requirement
	rules    func() []*Rule
}

var families []family

// Register adds a rule. Each rule's file calls it once.
func Register(rule Rule) *Rule {
	RegisterFamily(rule.Requires, func() []*Rule { return []*Rule{&rule} })
	return &rule
}

// RegisterFamily adds rules that are made from data, which other runs should not wait for.
func RegisterFamily(requires *Requirement, rules func() []*Rule) struct{} {
	families = append(families, family{requires, sync.OnceValue(rules)})
	return struct{}{}
}

// All returns the rules, ordered by id.
var All = sync.OnceValue(func() []*Rule { return rulesWhere(func(*Requirement) bool { return true }) })

func rulesWhere(met func(*Requirement) bool) (rules []*Rule) {
	for _, f := range families {
		if met(f.requires) {
			rules = append(rules, f.rules()...)
		}
	}
	slices.SortFunc(rules, func(a, b *Rule) int { return cmp.Compare(a.ID, b.ID) })
	return rules
}
