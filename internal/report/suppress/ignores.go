package suppress

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Ignores holds the ignore entries and annotations of a run, each once however many syncs share it. The zero value is ready for use.
type Ignores struct {
	mutex sync.Mutex
	lists map[listKey]*list
	// annotations holds those that hid something.
	annotations sync.Map
}

type listKey struct{ file, firstEntry string }

// list is one ignore list of a config.
type list struct {
	entries []*entry
	index   index
	// incomplete is set if a sync that it serves was not read in full, so that an entry may be for the rest.
	incomplete atomic.Bool
	// isError and fails are set if any of those syncs grades an unused entry so.
	isError, fails atomic.Bool
}

// listsOf splits a sync's entries into the lists that they came from.
func (all *Ignores) listsOf(ignores []settings.Ignore) (lists []*list) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.lists == nil {
		all.lists = map[listKey]*list{}
	}
	for len(ignores) > 0 {
		last := ignores[len(ignores)-1].Path
		start := len(ignores) - 1 - last[len(last)-1].Index
		key := listKey{ignores[start].File, ignores[start].Path.String()}
		if all.lists[key] == nil {
			all.lists[key] = newList(ignores[start:])
		}
		lists, ignores = append(lists, all.lists[key]), ignores[:start]
	}
	return lists
}

func newList(ignores []settings.Ignore) *list {
	l := &list{}
	for i := range ignores {
		var names []name
		for _, rule := range ignores[i].Rules {
			if n := nameOf(rule); !slices.Contains(names, n) {
				names, l.entries = append(names, n), append(l.entries, &entry{ignore: &ignores[i], name: n})
			}
		}
	}
	l.index = newIndex(l.entries)
	return l
}

// Unused reports the entries that hid nothing in the whole run, in no order.
func (all *Ignores) Unused() (findings []diag.Finding) {
	excused := map[string]bool{}
	for key, l := range all.lists {
		excused[key.file] = excused[key.file] || slices.ContainsFunc(l.entries, (*entry).hidesUnused)
	}
	for key, l := range all.lists {
		severity := diag.Warning
		if l.isError.Load() {
			severity = diag.Error
		}
		for _, e := range l.entries {
			if excused[key.file] || e.used.Load() || e.name == name(analysis.UnusedSuppression) {
				continue
			}
			if hint := e.name.hint(); hint != "" || !l.incomplete.Load() {
				findings = append(findings, diag.Finding{
					Rule: analysis.UnusedSuppression, Severity: severity, Fails: l.fails.Load(),
					Message: fmt.Sprintf("this ignore entry names %s, and hides nothing with it", e.name), Help: cmp.Or(hint, "take it out of the config"),
					Location: diag.Location{File: e.ignore.File, Range: diag.Range{Line: e.ignore.Line, Column: e.ignore.Column}},
					Path:     e.ignore.Path,
				})
			}
		}
	}
	return findings
}
