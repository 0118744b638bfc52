// Package rules says what is wrong with a package: one short file per rule,
// with its id, code, documentation, example and check.
//
// It is not an API for other programs, and may change in any release. Package
// fn is the one to import.
package rules

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
)

// The severities.
const (
	Error   = diag.Error
	Warning = diag.Warning
)

// Rule is one kind of fault. Documentation, explain and SARIF all come from it.
type Rule struct {
	ID string
	// Code is empty if Config Sync has none for the fault.
	Code diag.Code
	// Aliases are the other codes of every finding. A finding may add some of MoreAliases.
	Aliases, MoreAliases []diag.Code
	// Severity is the usual one. A finding may have another.
	Severity diag.Severity
	For      Audience
	Stops    Reach
	// Preempts is set if the API server refuses the same thing, so that its
	// finding on the same field gives way. Yields is set on the server's side.
	Preempts, Yields bool
	// Doc starts with a one-line summary. Paragraphs on the harm and the cure follow.
	Doc     string
	Example Example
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

var registered []*Rule

// register adds a rule to All. Each rule's file calls it once.
func register(rule Rule) *Rule {
	registered = append(registered, &rule)
	return &rule
}

// All returns the rules, ordered by id. It reads the GKE advisories, which a plain run should not wait for.
var All = sync.OnceValue(func() []*Rule {
	return byID(slices.AppendSeq(slices.Clone(registered), maps.Values(advisoryRules())))
})

func byID(rules []*Rule) []*Rule {
	return slices.SortedFunc(slices.Values(rules), func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
}
