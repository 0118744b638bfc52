package baseline

import (
	"cmp"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
)

// way is one way in which a finding can be a recorded one.
type way struct {
	// key is what the two must share.
	key func(entry) entry
	// found and recorded tell those that may match so. If one is nil, all may.
	found, recorded func(entry) bool
}

// ways lists them, the most exact first.
func (b *Baseline) ways(checked func(entry) bool) []way {
	grouped := func(e entry) bool { return e.Group != "" }
	return []way{
		{key: func(e entry) entry { return entry{Identity: e.Identity} }},
		// A finding that stands for many objects names whichever comes first.
		{
			key:   func(e entry) entry { return entry{Identity: diag.Identity{Rule: e.Rule}, Group: e.Group} },
			found: grouped, recorded: checked,
		},
		// An object takes its findings along when its file is renamed.
		{
			key:   func(e entry) entry { e.File = ""; return entry{Identity: e.Identity} },
			found: func(e entry) bool { return e.Name != "" }, recorded: b.isGone,
		},

		// The first release recorded a patch's finding in the object's own file, and some under another rule or field,
		{key: func(e entry) entry {
			e.File = cmp.Or(e.source, e.File)
			return entry{Identity: withoutRenames(e.Identity)}
		}},
		// stored no group,
		{
			key: func(e entry) entry {
				e.File, e.Namespace, e.Name = "", "", ""
				return entry{Identity: withoutRenames(e.Identity)}
			},
			found: grouped, recorded: func(e entry) bool { return !grouped(e) && checked(e) },
		},
		// and named fields that are now hidden.
		{
			key:   func(e entry) entry { e.Field = ""; return entry{Identity: e.Identity} },
			found: func(e entry) bool { return strings.Contains(e.Field, secret.Hidden) },
		},
	}
}

// withoutRenames gives one identity to the findings whose rule or field has changed since the first release.
func withoutRenames(id diag.Identity) diag.Identity {
	switch {
	case id.Rule == "unknown-kind" && id.Field == "apiVersion":
		id.Field = "kind"
	case id.Rule == "refused-update" && (id.Field == "spec.versions[]" || id.Field == "spec.versions[].name"):
		id.Field = "spec.versions"
	case id.Rule == "non-string-namespace":
		id.Rule = "wrong-type"
	}
	return id
}

// match lets each finding use up one count of a recorded entry.
func (w way) match(found, recorded []entry) {
	keyOf := func(e entry, severity diag.Severity) entry {
		key := w.key(e)
		key.Severity = severity
		return key
	}
	waiting := map[entry][]*entry{}
	for i, e := range recorded {
		if e.Count > 0 {
			key := keyOf(e, e.Severity)
			waiting[key] = append(waiting[key], &recorded[i])
		}
	}
	// An accepted error covers a warning, but a warning that became an error is new.
	for _, severity := range []diag.Severity{"", diag.Error} {
		for i := range found {
			f := &found[i]
			if f.Count == 0 || f.Rule == analysis.InternalFault || w.found != nil && !w.found(*f) {
				continue
			}
			key := keyOf(*f, cmp.Or(severity, f.Severity))
			for f.Count > 0 && len(waiting[key]) > 0 {
				if e := waiting[key][0]; e.Count > 0 && (w.recorded == nil || w.recorded(*e)) {
					f.Count, e.Count = 0, e.Count-1
				} else {
					waiting[key] = waiting[key][1:]
				}
			}
		}
	}
}
