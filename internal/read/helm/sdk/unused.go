package sdk

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// A key has no effect if the chart's own values lack it, and neither removing nor changing it alters the output.

// maxTrials bounds the passes that one release spends on that.
const maxTrials = 24

// keySearch tries many keys in each pass.
type keySearch struct {
	*release
	templates map[string]template
	// documented are the values of the chart and its subcharts, merged are those of the release.
	documented, merged map[string]any
	// conditions are the keys that switch dependencies on.
	conditions []string
	// output is what the release gives as it is.
	output map[string]string
	trials int
}

func (r *release) findUnused(p *run) {
	given := r.given.values
	for _, name := range r.Wraps {
		if own, isMap := r.given.defaults[name].(map[string]any); isMap {
			given = Merge(map[string]any{name: own}, given)
		}
	}
	if len(given) == 0 {
		return
	}
	s := &keySearch{release: r, templates: templatesOf(p.chart), merged: p.values(), output: p.output}
	s.document(p.chart)
	for _, keys := range s.unusedAmong(s.candidates(given, s.documented, nil)) {
		value := valueAt(given, keys)
		r.result.Unused = append(r.result.Unused, UnusedValue{keys, meant(s.documented, keys, value)})
	}
}

// document gathers the values that the authors of the charts have listed.
func (s *keySearch) document(processed *chart.Chart) {
	s.documented = s.ownValues(s.top(s.given.defaults), nil)
	// The chart's values now hold what it imports from its subcharts.
	for key, value := range processed.Values {
		if _, found := s.documented[key]; !found {
			s.documented[key] = value
		}
	}
}

func (s *keySearch) ownValues(c *chart.Chart, keys []string) map[string]any {
	values := Merge(nil, c.Values)
	names := map[string]string{}
	for _, subchart := range c.Dependencies() {
		names[subchart.Name()] = subchart.Name()
	}
	for _, dependency := range c.Metadata.Dependencies {
		if dependency.Alias != "" {
			delete(names, dependency.Name)
		}
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			s.conditions = append(s.conditions, strings.Join(append(slices.Clip(keys), strings.TrimSpace(condition)), "."))
		}
	}
	for _, dependency := range c.Metadata.Dependencies {
		names[nameOf(dependency)] = dependency.Name
	}
	for key, name := range names {
		i := slices.IndexFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == name })
		if i < 0 || isMissing(c.Dependencies()[i]) {
			// It may take any key.
			values[key] = map[string]any{}
			continue
		}
		parents, _ := values[key].(map[string]any)
		if c.IsRoot() && slices.Contains(s.Wraps, key) {
			parents = nil
		}
		values[key] = Merge(s.ownValues(c.Dependencies()[i], append(slices.Clip(keys), key)), parents)
	}
	return values
}

// candidates returns the outermost keys that the chart neither lists nor names. A map that it leaves empty
// takes any key.
func (s *keySearch) candidates(given, documented map[string]any, keys []string) (found [][]string) {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		at := append(slices.Clip(keys), key)
		own, isDocumented := documented[key]
		ownFields, _ := own.(map[string]any)
		fields, _ := given[key].(map[string]any)
		switch {
		case key == "global" || key == "tags" || key == "exports" || given[key] == nil:
		case len(ownFields) > 0:
			found = append(found, s.candidates(fields, ownFields, at)...)
		case isDocumented || s.isNamed(at):
		case !s.isSwitchedOff(keys) || isTypo(key, documented):
			found = append(found, at)
		}
	}
	return found
}

// isSwitchedOff reports whether a map, or one around it, has enabled: false. Its keys may then only show once it is on.
func (s *keySearch) isSwitchedOff(keys []string) bool {
	for depth := range len(keys) + 1 {
		enabled := valueAt(s.merged, append(slices.Clone(keys[:depth]), "enabled"))
		if on, isBool := enabled.(bool); isBool && !on {
			return true
		}
	}
	return false
}

// isNamed reports whether a condition or a template spells out a key.
func (s *keySearch) isNamed(keys []string) bool {
	name := strings.Join(keys, ".")
	if slices.ContainsFunc(s.conditions, func(c string) bool { return c == name || strings.HasPrefix(c, name+".") }) {
		return true
	}
	for _, t := range s.templates {
		if len(t.keys) < len(keys) && slices.Equal(t.keys, keys[:len(t.keys)]) &&
			hasWord(t.text, ".Values."+strings.Join(keys[len(t.keys):], ".")) {
			return true
		}
	}
	return false
}

// hasWord reports whether a text has a word, and not just a longer one that starts with it.
func hasWord(text []byte, word string) bool {
	for {
		_, after, found := bytes.Cut(text, []byte(word))
		if !found || len(after) == 0 || !strings.ContainsRune(letters+digits+"_", rune(after[0])) {
			return found
		}
		text = after
	}
}

// unusedAmong tries all the keys at once. If that alters the output, it drops those
// whose names show in the difference, or else tries each half.
func (s *keySearch) unusedAmong(candidates [][]string) [][]string {
	if len(candidates) == 0 || s.trials >= maxTrials {
		return nil
	}
	difference, differs := s.try(candidates, nil)
	if !differs {
		if difference, differs = s.try(candidates, changed); !differs {
			return candidates
		}
	}
	if len(candidates) == 1 {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(candidates), func(keys []string) bool {
		return hasWord(difference, " "+keys[len(keys)-1])
	})
	if len(rest) < len(candidates) {
		return s.unusedAmong(rest)
	}
	half := len(candidates) / 2
	return slices.Concat(s.unusedAmong(candidates[:half]), s.unusedAmong(candidates[half:]))
}

// try renders with the keys changed or, if change is nil, removed. It returns the lines that the output loses.
func (s *keySearch) try(candidates [][]string, change func(any) any) (lost []byte, differs bool) {
	s.trials++
	in := s.given
	for _, keys := range candidates {
		in = inputs{edited(in.defaults, keys, change), edited(in.values, keys, change)}
	}
	p, fault := s.prepare(in)
	if fault != nil || p.execute() != nil {
		return nil, true
	}
	for source, before := range s.output {
		if after := p.output[source]; after != before {
			lost, differs = appendLost(lost, before, after), true
		}
	}
	return lost, differs || len(p.output) != len(s.output)
}

func appendLost(lost []byte, before, after string) []byte {
	kept := map[string]int{}
	for line := range strings.Lines(after) {
		kept[line]++
	}
	for line := range strings.Lines(before) {
		if kept[line]--; kept[line] < 0 {
			lost = append(append(lost, ' '), line...)
		}
	}
	return lost
}

// edited returns the values with one of them changed or removed. It copies only the maps on the way.
func edited(values map[string]any, keys []string, change func(any) any) map[string]any {
	value, found := values[keys[0]]
	if !found {
		return values
	}
	values = maps.Clone(values)
	switch fields, isMap := value.(map[string]any); {
	case len(keys) > 1 && isMap:
		values[keys[0]] = edited(fields, keys[1:], change)
	case len(keys) > 1:
	case change == nil:
		delete(values, keys[0])
	default:
		values[keys[0]] = change(value)
	}
	return values
}

// changed returns a value of the same shape that differs in every part.
func changed(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{"changed": "yes"}
		for key, field := range value {
			fields[key] = changed(field)
		}
		return fields
	case []any:
		items := []any{"changed"}
		for _, item := range value {
			items = append(items, changed(item))
		}
		return items
	case string:
		return value + "x"
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	default:
		return "changed"
	}
}
