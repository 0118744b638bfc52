package discover

import (
	"slices"

	"github.com/knvet/knvet/internal/read/workspace"
)

// nextBatch picks the entry points to read next: those that declare syncs, and that no other's syncs lead to.
// If each is led to, as in a cycle, it picks all that declare syncs. Those that declare none come last.
func nextBatch(entries []*entry) (batch, rest []*entry) {
	namedBy := entriesByNamedDir(entries)
	isFirst := func(e *entry) bool { return e.declares && !isLedTo(e, namedBy) }
	if batch, rest = partition(entries, isFirst); len(batch) > 0 {
		return batch, rest
	}
	if batch, rest = partition(entries, func(e *entry) bool { return e.declares }); len(batch) > 0 {
		return batch, rest
	}
	return entries, nil
}

// isLedTo reports whether the syncs of another entry point name this one, or a directory above it.
func isLedTo(e *entry, namedBy map[string][]*entry) bool {
	for dir := range workspace.Upward(e.path) {
		if slices.ContainsFunc(namedBy[dir], func(other *entry) bool { return other != e }) {
			return true
		}
	}
	return false
}

// entriesByNamedDir returns up to two entry points that name each directory: enough to tell that another one does.
func entriesByNamedDir(entries []*entry) map[string][]*entry {
	namedBy := map[string][]*entry{}
	for _, e := range entries {
		for _, dir := range e.namedDirs {
			if len(namedBy[dir]) < 2 && !slices.Contains(namedBy[dir], e) {
				namedBy[dir] = append(namedBy[dir], e)
			}
		}
	}
	return namedBy
}

// partition splits a list by a test, and keeps the order.
func partition[T any](list []T, test func(T) bool) (passed, failed []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}
