//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/knvet/knvet/internal/diag"
)

// site is a field or list item of a manifest.
type site struct {
	path  diag.Path
	value any
	set   func(any)
	// holder is the map that has the field, and nil for an item.
	holder map[string]any
}

func (s site) key() string { return s.path[len(s.path)-1].Key }

// sitesOf lists all but the fields that say which API to ask.
func sitesOf(content map[string]any) []site {
	var sites []site
	var visit func(path diag.Path, value any)
	visit = func(path diag.Path, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if len(path) > 0 || key != "apiVersion" && key != "kind" {
					sites = append(sites, site{path.Key(key), value[key], func(v any) { value[key] = v }, value})
					visit(path.Key(key), value[key])
				}
			}
		case []any:
			for i := range value {
				sites = append(sites, site{path: path.Index(i), value: value[i], set: func(v any) { value[i] = v }})
				visit(path.Index(i), value[i])
			}
		}
	}
	visit(nil, content)
	return sites
}

// owner is the last key of a path, which says roughly what type is there.
func owner(m manifest, path diag.Path) string {
	if len(path) == 0 || len(path) == 1 && path[0].Key != "metadata" {
		if kind := m.gvk().Kind; kind != "Pod" || len(path) == 0 {
			return kind + path.String()
		}
	}
	for _, step := range slices.Backward(path) {
		if !step.InList {
			return step.Key
		}
	}
	return ""
}

// mutator makes mistakes of the kinds that people make.
type mutator struct {
	*rand.Rand
	// donors holds the fields of the whole corpus, by the owner of their map.
	donors map[string][]site
}

func newMutator(seed, stream uint64, corpus []manifest) *mutator {
	m := &mutator{Rand: rand.New(rand.NewPCG(seed, stream)), donors: map[string][]site{}}
	for _, donor := range corpus {
		for _, s := range sitesOf(donor.content) {
			if s.holder != nil {
				name := owner(donor, s.path[:len(s.path)-1])
				m.donors[name] = append(m.donors[name], s)
			}
		}
	}
	return m
}

func pick[T any](m *mutator, choices ...T) T { return choices[m.IntN(len(choices))] }

// mutations returns count different manifests, each a base with one change.
// Half the draws give every base the same chance, and half every field.
func (m *mutator) mutations(bases []manifest, count int) []manifest {
	var byField []int
	seen := map[string]bool{}
	for i, base := range bases {
		byField = append(byField, slices.Repeat([]int{i}, len(sitesOf(base.content)))...)
		seen[compact(base.content)] = true
	}
	var mutants []manifest
	// A few small bases have only so many mutations.
	for attempt := 0; len(mutants) < count && attempt < 1000*count; attempt++ {
		mutant := bases[pick(m, m.IntN(len(bases)), pick(m, byField...))]
		mutant.content = runtime.DeepCopyJSON(mutant.content)
		sites := sitesOf(mutant.content)
		s := pick(m, sites...)
		change := pick(m, m.drop, m.misspell, m.retype, m.move, m.stretch, m.stretch, m.stretch, m.repeat, m.repeat, m.graft, m.graft, m.graft)(mutant, s, sites)
		if text := compact(mutant.content); change != "" && !seen[text] {
			seen[text], mutant.change = true, s.path.String()+" "+change
			mutants = append(mutants, mutant)
		}
	}
	return mutants
}

// Each kind of mutation describes its change, or returns "" if it does not suit the site.

func (m *mutator) drop(_ manifest, s site, _ []site) string {
	if s.holder == nil {
		return ""
	}
	delete(s.holder, s.key())
	return "dropped"
}

func (m *mutator) misspell(_ manifest, s site, _ []site) string {
	key := s.key()
	if s.holder == nil || key == "" {
		return ""
	}
	i := m.IntN(len(key))
	wrong := pick(m, key[:i]+key[i+1:], key[:i+1]+key[i:], key+"s", strings.ToLower(key), strings.ToUpper(key[:1])+key[1:])
	delete(s.holder, key)
	s.holder[wrong] = s.value
	return "misspelt " + wrong
}

func (m *mutator) retype(_ manifest, s site, _ []site) string {
	others := []any{nil, int64(7), 1.5, true, "text", []any{s.value}, map[string]any{"name": s.value}}
	switch value := s.value.(type) {
	case int64, float64, bool:
		others = append(others, fmt.Sprint(value))
	case []any:
		others = append(others, value[:min(1, len(value))]...)
	}
	value := pick(m, others...)
	s.set(value)
	return "retyped to " + compact(value)
}

// move takes a field one level up or down.
func (m *mutator) move(mutant manifest, s site, sites []site) string {
	if s.holder == nil {
		return ""
	}
	parent := s.path[:len(s.path)-1]
	near := slices.DeleteFunc(append(sites, site{value: mutant.content}), func(other site) bool {
		_, isMap := other.value.(map[string]any)
		distance := len(other.path) - len(parent)
		return !isMap || distance == 0 || max(distance, -distance) > 2 || other.path.HasPrefix(s.path) ||
			!other.path.HasPrefix(parent) && !parent.HasPrefix(other.path) ||
			len(other.path) == 0 && (s.key() == "kind" || s.key() == "apiVersion")
	})
	if len(near) == 0 {
		return ""
	}
	target := pick(m, near...)
	delete(s.holder, s.key())
	target.value.(map[string]any)[s.key()] = s.value
	return "moved to " + target.path.Key(s.key()).String()
}

// stretch keeps the type and tries the edges of its range.
func (m *mutator) stretch(_ manifest, s site, _ []site) string {
	var value any
	switch old := s.value.(type) {
	case int64:
		value = pick(m, -1, 0, 1, old+1, old*1000, 101, 65536, 1<<31-1, 1<<31, 1<<40)
	case float64:
		value = pick(m, -old, old*4, 1e30)
	case bool:
		value = !old
	case string:
		value = pick(m, "", "", strings.ToUpper(old), strings.ToLower(old), old+" ", old+".", old+"_x", "-"+old, "0"+old, "../"+old, "/"+old,
			old+"/a", old+".a", "*", "0", "-1", "150%", strings.Repeat("a", 64), strings.Repeat("a", 254))
	case []any:
		value = []any{}
	default:
		value = map[string]any{}
	}
	s.set(value)
	return "set to " + compact(value)
}

func (m *mutator) repeat(_ manifest, s site, _ []site) string {
	items, _ := s.value.([]any)
	if len(items) == 0 {
		return ""
	}
	i := m.IntN(len(items))
	s.set(append(items, items[i]))
	return fmt.Sprintf("has entry %d repeated", i)
}

// graft gives a map a field that a like map has elsewhere, which tries the rules between fields.
func (m *mutator) graft(mutant manifest, s site, _ []site) string {
	fields, isMap := s.value.(map[string]any)
	donors := m.donors[owner(mutant, s.path)]
	if !isMap || len(donors) == 0 {
		return ""
	}
	donor := pick(m, donors...)
	fields[donor.key()] = runtime.DeepCopyJSONValue(donor.value)
	return fmt.Sprintf("given %s: %s", donor.key(), compact(donor.value))
}

func compact(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // It came from JSON.
	}
	return string(text)
}
