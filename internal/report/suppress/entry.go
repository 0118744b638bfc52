package suppress

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Entry is one rule id or code of an ignore entry in the settings.
type Entry struct {
	ignore   settings.Ignore
	name     name
	used     bool
	severity diag.Severity
	failOn   settings.FailOn
}

// selects takes the namespaces that the report's object ends up in.
func (e *Entry) selects(r *analysis.Report, namespaces []string) bool {
	if e.ignore.Files != nil && !e.selectsFile(r) {
		return false
	}
	var resource diag.Resource
	if r.Object != nil {
		resource = *r.Object.Ref()
	}
	if resource.Namespace != "" || len(namespaces) == 0 {
		namespaces = []string{resource.Namespace}
	}
	return matches(e.ignore.Kind, resource.Kind) && matches(e.ignore.Name, resource.Name) &&
		!slices.ContainsFunc(namespaces, func(namespace string) bool { return !matches(e.ignore.Namespace, namespace) })
}

func (e *Entry) selectsFile(r *analysis.Report) bool {
	if r.Doc != nil {
		return source.MatchAny(e.ignore.Files, r.Doc.File.Name, r.Doc.File.Absolute)
	}
	absolute, err := filepath.Abs(r.File)
	return r.File != "" && err == nil && source.MatchAny(e.ignore.Files, r.File, absolute)
}

// hidesUnused reports whether the entry hides the warnings about its config's other entries.
func (e *Entry) hidesUnused() bool {
	return e.name == name(analysis.UnusedSuppression) && e.selects(&analysis.Report{Diagnostic: diag.Diagnostic{File: e.ignore.File}}, nil)
}

func matches(pattern, value string) bool {
	matched, _ := path.Match(pattern, value)
	return pattern == "" || pattern == value || matched
}

// Unused reports the entries that hid nothing in any of the packages that share them.
func Unused(entries []Entry) (findings []diag.Diagnostic) {
	type key struct {
		file string
		path string
		name name
	}
	settled, excused := map[key]bool{}, map[string]bool{}
	for _, e := range entries {
		k := key{e.ignore.File, e.ignore.Path.String(), e.name}
		settled[k] = settled[k] || e.used || e.name == name(analysis.UnusedSuppression)
		excused[k.file] = excused[k.file] || e.hidesUnused()
	}
	for _, e := range entries {
		if k := (key{e.ignore.File, e.ignore.Path.String(), e.name}); !settled[k] && !excused[k.file] {
			settled[k] = true
			findings = append(findings, diag.Diagnostic{
				Rule: analysis.UnusedSuppression, Severity: e.severity, Fails: e.failOn.Fails(e.severity),
				Message: fmt.Sprintf("this ignore entry names %s, and hides nothing with it", e.name), Help: cmp.Or(e.name.hint(), "take it out of the config"),
				File: e.ignore.File, Line: e.ignore.Line, Column: e.ignore.Column, Path: e.ignore.Path,
			})
		}
	}
	return findings
}
