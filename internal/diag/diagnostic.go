// Package diag defines what every stage reports.
package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/clusterset"
)

// Severity grades a finding.
type Severity string

const (
	// Error means that the applier or the server would refuse or skip something.
	Error Severity = "error"
	// Warning means that it would be accepted and do harm, or could not be checked.
	Warning Severity = "warning"
)

// Code is one of Config Sync's error codes, such as KNV1052.
type Code string

// RuleID names a rule, such as cluster-scoped-namespace.
type RuleID string

// Diagnostic is one fault, from the check that finds it to the report. Its
// JSON form is part of the command's contract.
type Diagnostic struct {
	// A check may leave these to its rule. Aliases add to the rule's.
	Rule     RuleID   `json:"rule"`
	Code     Code     `json:"code,omitempty"`
	Aliases  []Code   `json:"aliases,omitempty"`
	Severity Severity `json:"severity"`

	// Message gives the cause, Effect what follows from it, and Help the cure.
	// They start in lower case and have no full stop.
	Message string `json:"message"`
	Effect  string `json:"-"`
	Help    string `json:"help,omitempty"`

	// The report stage finds the place, from Path or At.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Path is spelt as in the manifest. It may end in fields that are missing there.
	Path     Path      `json:"field,omitempty"`
	Resource *Resource `json:"resource,omitempty"`
	Clusters []string  `json:"clusters,omitempty"`
	Syncs    []string  `json:"syncs,omitempty"`
	// Blocks is reported for an error only, and not if the apply would go through.
	Blocks Blocks `json:"blocks,omitempty"`

	// Conflict is the field that a build has set against the one at Path. The finding is shown there.
	Conflict Path `json:"-"`
	// At is the position in the document, where Path does not lead to it.
	At  Position `json:"-"`
	Fix *Fix     `json:"-"`
	// On holds the clusters where the fault shows, if not all that get the object.
	On clusterset.Set `json:"-"`
	// Absence is set if the fault is that something is missing from the package.
	// That only warns when files are given one by one.
	Absence bool `json:"-"`
	// TooLong is set if the fault is the length of the value.
	TooLong bool `json:"-"`
	// Doubts are those that the check itself has. Grading leaves all that bear on the finding.
	Doubts Doubts `json:"-"`
	// Findings of a rule with the same Group become one, with a count of their objects.
	Group string `json:"-"`
	// Members is that count.
	Members int `json:"-"`

	// Fails is set if the finding is at or above its package's fail-on.
	Fails bool `json:"-"`
	// Source is the file where the object is written. File may be a patch of it.
	Source string `json:"-"`
	// Index is the position of the object's document in its file.
	Index   int      `json:"-"`
	Excerpt *Excerpt `json:"-"`
}

// Blocks says how much of an apply an error stops. The zero value leaves it to the rule.
type Blocks string

const (
	// BlocksSync is refused by the applier before anything is sent.
	BlocksSync Blocks = "sync"
	// BlocksObject is refused or skipped, and the rest applied.
	BlocksObject Blocks = "object"
	// BlocksNothing lets the apply go through, though not as its author meant.
	BlocksNothing Blocks = "nothing"
)

// Position counts lines and characters from 1, within a document. It is zero if unknown.
type Position struct{ Line, Column int32 }

// Compare orders positions as they come in the text.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}

// Resource names the object that a finding is about, as its manifest does.
type Resource struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// Fix is a repair of the finding's field that cannot change the manifest's meaning.
type Fix struct {
	Action Action
	// Text is the scalar as written, for Quote. It is empty for a Secret's value.
	Text string
}

// Removal is the fix that deletes a finding's field.
var Removal = &Fix{Action: Remove}

// Action is what a Fix does to its field.
type Action int

const (
	// Remove deletes the field.
	Remove Action = iota + 1
	// Quote puts a bare scalar in quotes.
	Quote
)

// Excerpt is the source around a finding.
type Excerpt struct {
	// Lines ends with the finding's own line.
	Lines []string
	// Start and End delimit the bytes of the last line to underline.
	Start, End int
}

// Sort orders findings by file, line, column and rule, so that every run prints the same.
func Sort(findings []Diagnostic) {
	slices.SortStableFunc(findings, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Index, b.Index),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message),
		)
	})
}

// ParseCode reads a code in any spelling: KNV1052, knv1052 or 1052.
func ParseCode(text string) (Code, bool) {
	digits := strings.TrimPrefix(strings.ToUpper(text), "KNV")
	return Code("KNV" + digits), len(digits) == 4 && strings.Trim(digits, "0123456789") == ""
}

// Codes lists codes, for a rule's or a finding's aliases.
func Codes(list ...Code) []Code { return list }
