package suppress

import (
	"cmp"
	"fmt"
	"path"

	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/settings"
	"github.com/knvet/knvet/rules"
)

// Entry is one rule id or code of an ignore entry in the settings.
type Entry struct {
	ignore   settings.Ignore
	name     name
	used     bool
	severity finding.Severity
	failOn   settings.FailOn
}

func (e *Entry) selects(r *rules.Report) bool {
	if globs := e.ignore.Files; globs != nil && (r.Doc == nil || !settings.MatchAny(globs, r.Doc.File.Name, r.Doc.File.Absolute)) {
		return false
	}
	var resource finding.Resource
	if r.Object != nil {
		resource = *r.Object.Ref()
	}
	return matches(e.ignore.Kind, resource.Kind) && matches(e.ignore.Namespace, resource.Namespace) && matches(e.ignore.Name, resource.Name)
}

func matches(pattern, value string) bool {
	matched, _ := path.Match(pattern, value)
	return pattern == "" || pattern == value || matched
}

// Idle reports the entries that hid nothing in any of the packages that share them.
func Idle(entries []Entry) (findings []finding.Finding) {
	type key struct {
		file  string
		index int
		name  name
	}
	settled := map[key]bool{}
	for _, e := range entries {
		k := key{e.ignore.File, e.ignore.Index, e.name}
		settled[k] = settled[k] || e.used || e.name == name(rules.UnusedSuppression.ID)
	}
	for _, e := range entries {
		if k := (key{e.ignore.File, e.ignore.Index, e.name}); !settled[k] {
			settled[k] = true
			findings = append(findings, finding.Finding{
				Rule: rules.UnusedSuppression.ID, Severity: e.severity, Blocking: e.failOn.Fails(e.severity),
				Message: fmt.Sprintf("this ignore entry names %s, and hides nothing with it", e.name), Help: cmp.Or(e.name.hint(), "take it out of the config"),
				File: e.ignore.File, Line: e.ignore.Line, Column: e.ignore.Column, Field: finding.At("spec", "ignore").Index(e.ignore.Index),
			})
		}
	}
	return findings
}
