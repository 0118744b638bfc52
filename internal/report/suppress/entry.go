package suppress

import (
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// entry is one rule id or code of an ignore entry in the settings.
type entry struct {
	ignore *settings.Ignore
	name   name
	used   atomic.Bool
}

// selects takes the namespaces that the report's object ends up in.
func (e *entry) selects(r *analysis.Report, namespaces []string) bool {
	if e.ignore.Files != nil && !e.selectsFile(r) {
		return false
	}
	if e.ignore.Fields != nil && !slices.ContainsFunc(e.ignore.Fields, func(p settings.FieldPattern) bool { return p.Match(r.Path) }) {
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

func (e *entry) selectsFile(r *analysis.Report) bool {
	name, absolute := fileOf(r)
	return name+absolute != "" && source.MatchAny(e.ignore.Files, name, absolute)
}

func fileOf(r *analysis.Report) (name, absolute string) {
	if r.Doc != nil {
		return r.Doc.File.Name, r.Doc.File.Absolute
	}
	if r.File != "" {
		// Without a working directory, the name alone is matched.
		absolute, _ = filepath.Abs(r.File)
	}
	return r.File, absolute
}

// hidesUnused reports whether the entry hides the warnings about its config's other entries.
func (e *entry) hidesUnused() bool {
	return e.name == name(analysis.UnusedSuppression) && e.selects(&analysis.Report{
		Finding: diag.Finding{Location: diag.Location{File: e.ignore.File}},
	}, nil)
}

func matches(pattern, value string) bool {
	matched, _ := path.Match(pattern, value)
	return pattern == "" || pattern == value || matched
}
