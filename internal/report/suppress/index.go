package suppress

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// index finds the entries that may select a report, so that each report need not be tried
// on every entry. An entry is filed under the rarest word that a report must have to match it.
type index map[indexKey][]*entry

// indexKey has no word for an entry that is all wildcards.
type indexKey struct {
	name name
	word string
}

func newIndex(entries []*entry) index {
	counts := map[string]int{}
	for _, e := range entries {
		for _, word := range slices.Concat(e.wordSets()...) {
			counts[word]++
		}
	}
	x := index{}
	for _, e := range entries {
		for _, words := range e.wordSets() {
			key := indexKey{name: e.name}
			if len(words) > 0 {
				key.word = slices.MinFunc(words, func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
			}
			x[key] = append(x[key], e)
		}
	}
	return x
}

// wordSets returns, for each of the entry's files or else fields, the words that a report must all have.
func (e *entry) wordSets() (sets [][]string) {
	common := []string{e.ignore.Kind, e.ignore.Namespace, e.ignore.Name}
	if len(e.ignore.Fields) == 1 {
		common = append(common, e.ignore.Fields[0]...)
	}
	add := func(words []string) {
		sets = append(sets, slices.DeleteFunc(slices.Concat(common, words), func(word string) bool {
			return word == "" || word == "." || word == ".." || strings.ContainsAny(word, `*?[]\`)
		}))
	}
	for _, glob := range e.ignore.Files {
		// Braces may hold slashes.
		certain, _, hasChoices := strings.Cut(glob.Pattern, "{")
		if hasChoices {
			certain += "*"
		}
		add(strings.Split(certain, "/"))
	}
	if sets == nil {
		for _, field := range e.ignore.Fields {
			add(field)
		}
	}
	if sets == nil {
		add(nil)
	}
	return sets
}

// candidates yields the entries that may select a report, some more than once.
func (x index) candidates(r *analysis.Report, namespaces []string) iter.Seq[*entry] {
	name, absolute := fileOf(r)
	words := append(strings.Split(filepath.ToSlash(name+"/"+absolute), "/"), "")
	for _, step := range r.Path {
		words = append(words, settings.StepText(step))
	}
	if r.Object != nil {
		// An entry must match all the namespaces, and so the first.
		words = append(append(words, r.Object.Kind, r.Object.Namespace, r.Object.Name), namespaces[:min(len(namespaces), 1)]...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	return func(yield func(*entry) bool) {
		for _, n := range namesOf(r) {
			for _, word := range words {
				for _, e := range x[indexKey{n, word}] {
					if !yield(e) {
						return
					}
				}
			}
		}
	}
}
