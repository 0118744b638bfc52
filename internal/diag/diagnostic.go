// Package diag defines what every stage reports. It imports nothing of knvet's.
package diag

import (
	"cmp"
	"slices"
	"strings"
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

// Diagnostic is one fault. Its JSON form is part of the command's contract.
type Diagnostic struct {
	Rule     string    `json:"rule"`
	Code     Code      `json:"code,omitempty"`
	Aliases  []Code    `json:"aliases,omitempty"`
	Severity Severity  `json:"severity"`
	Message  string    `json:"message"`
	Effect   string    `json:"-"`
	Help     string    `json:"help,omitempty"`
	File     string    `json:"file,omitempty"`
	Line     int       `json:"line,omitempty"`
	Column   int       `json:"column,omitempty"`
	Field    Path      `json:"field,omitempty"`
	Resource *Resource `json:"resource,omitempty"`
	Clusters []string  `json:"clusters,omitempty"`

	// Blocking is set if the finding is at or above its package's fail-on.
	Blocking bool `json:"-"`
	// Index is the position of the object's document in its file.
	Index   int      `json:"-"`
	Fix     *Fix     `json:"-"`
	Excerpt *Excerpt `json:"-"`
	// Group is set if the finding stands for all of its rule that share it, and names only the first.
	Group string `json:"-"`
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
