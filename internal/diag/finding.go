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

// Finding is one fault, from the stage that finds it to the report. It is plain data.
type Finding struct {
	// A check may leave these to its rule. Aliases add to the rule's.
	Rule     RuleID
	Code     Code
	Aliases  []Code
	Severity Severity
	// Blocks is reported for an error only, and not if the apply would go through.
	Blocks Blocks

	// Message gives the cause, Effect what follows from it, and Help the cure.
	// They start in lower case and have no full stop. They are for people: no logic reads them.
	Message, Effect, Help string

	// Path is spelt as in the manifest. It may end in fields that are missing there.
	Path Path
	// At is the position in the document, where Path does not lead to it.
	At Position
	// Conflict is the field that a build has set against the one at Path. The finding is shown there.
	Conflict Path
	// On holds the clusters where the fault shows, if not all that get the object.
	On  clusterset.Set
	Fix *Fix
	// Related holds the other places that take part in the fault, and each that the message names.
	Related []Related

	// Doubts are those that the check itself has. Grading leaves all that bear on the finding.
	Doubts Doubts
	// Accepted is set by a rule of errors for a case that the applier and the server let through. It only warns.
	Accepted bool
	// Unchecked is set if the finding only says that something was not checked, and is the reason that the
	// result gives for that. Formats for people sum such warnings up.
	Unchecked string
	// Absence is set if the fault is that something is missing from the package.
	// That only warns when files are given one by one.
	Absence bool
	// NamesObject is set if the field names an object or one of its keys, and so is no secret though it is a
	// chart's value.
	NamesObject bool
	// TooLong is set if the fault is the length of the value.
	TooLong bool
	// OfChange is set if the finding says that a part of the change itself is unchecked.
	// Neither the base nor a baseline hides it.
	OfChange bool
	// Findings of a rule with the same Group become one, with a count of their objects.
	Group string
	// GroupsErrors extends that from warnings to errors, where the objects share one cause.
	GroupsErrors bool

	// The report stage fills in the rest.

	Location
	Resource        *Resource
	Clusters, Syncs []string
	// Members counts the objects of the Group.
	Members int
	// Fails is set if the finding is at or above its package's fail-on.
	Fails bool
	// Source is the file where the object is written. File may be a patch of it.
	Source string
	// Index is the position of the object's document in its file.
	Index   int
	Excerpt *Excerpt
}

// Location is a range of a file. Line is 0 if only the file is known.
type Location struct {
	File string
	Range
}

// Range counts lines and characters from 1. Its end is exclusive, and 0 if it is unknown.
type Range struct {
	Line, Column       int
	EndLine, EndColumn int
}

// Related is a second place that a finding is about, such as the first of two objects with one name.
type Related struct {
	Location
	// Message says what is there.
	Message string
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
	// Edits make the repair in the finding's file. They are set only for the formats that show them.
	Edits []Edit
}

// Edit puts a text in the place of a range.
type Edit struct {
	Range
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
	// IsInput is set if the last line gives a value to a chart or a variable, and so perhaps to a Secret.
	IsInput bool
}

// Sort orders findings by file, line, column and rule, so that every run prints the same.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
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
