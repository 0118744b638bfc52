package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/argocd/params"
	"github.com/knvet/knvet/internal/support/budget"
)

// generatorOf returns the field of an entry of generators that says which it is.
func generatorOf(entry field) field {
	for _, f := range entry.Fields() {
		if f.Key != "selector" {
			return entry.get(f.Key)
		}
	}
	return entry.get("")
}

// setCost is the work of making one set of parameters.
const setCost = 16 * budget.Step

// generate returns the parameters of an entry of generators. Within a matrix, outer holds those of the first.
func (s *applicationSet) generate(entry field, outer params.Set) (sets []params.Set, err error) {
	generator := generatorOf(entry)
	kind := generator.path[len(generator.path)-1].Key
	if len(outer) > 0 {
		if generator, err = s.interpolate(generator, outer); err != nil {
			return nil, err
		}
	}
	switch kind {
	case "list":
		sets, err = s.list(generator)
	case "git":
		sets, err = s.git(generator)
	case "clusters":
		sets, err = s.clusters(generator)
	case "matrix":
		sets, err = s.matrix(generator)
	case "merge":
		sets, err = s.merge(generator)
	case "scmProvider", "pullRequest", "clusterDecisionResource", "plugin":
		err = uncheckedAt(generator, "its "+kind+" generator asks another system", "check the sources of its Applications by themselves, with --applier argocd")
	default:
		err = uncheckedAt(generator, "it has a generator that knvet does not know", "check the generator's spelling; knvet follows list, git, clusters, matrix and merge")
	}
	// Nested generators multiply, even if a selector then drops what they give.
	if len(sets) > maxApplications || s.engine.Budget.Spend(setCost*float64(len(sets))) != nil {
		return nil, budget.ErrExceeded
	}
	return slices.DeleteFunc(sets, func(set params.Set) bool {
		return entry.Get("selector").IsSet() && !selects(entry.get("selector"), params.Flatten(set))
	}), err
}

// interpolate puts the outer parameters into a generator. Its values may name its own parameters too, so they stay where that fails.
func (s *applicationSet) interpolate(generator field, outer params.Set) (field, error) {
	content := generator.Object()
	delete(content, "values")
	delete(content, "template")
	rendered, err := s.engine.Value(content, generator.path, outer)
	if err != nil {
		return generator, err
	}
	values := map[string]any{}
	for _, value := range generator.Get("values").Fields() {
		if values[value.Key], err = s.engine.Text(value.Text, outer); err != nil || strings.Contains(fmt.Sprint(values[value.Key]), noValue) {
			values[value.Key] = value.Text
		}
	}
	generator.Node, err = tree.From(mergePatch(rendered, map[string]any{"values": values}))
	if err != nil {
		return generator, budget.ErrExceeded
	}
	return generator, nil
}

// noValue is what a Go template prints for a parameter that is not there.
const noValue = "<no value>"

// selects is a label selector that takes any text for a key or a value.
func selects(selector field, labels map[string]string) bool {
	for _, wanted := range selector.Get("matchLabels").Fields() {
		if value, found := labels[wanted.Key]; !found || value != wanted.Text {
			return false
		}
	}
	return !slices.ContainsFunc(selector.each("matchExpressions"), func(expression field) bool {
		value, found := labels[expression.text("key")]
		listed := found && slices.Contains(expression.texts("values"), value)
		return !map[string]bool{"In": listed, "NotIn": !listed, "Exists": found, "DoesNotExist": !found}[expression.text("operator")]
	})
}

// asSet reads a map as JSON gives it to Argo CD, where every number is a float.
func asSet(node *tree.Node) params.Set {
	set := params.Set{}
	if data, err := json.Marshal(node.Object()); err == nil {
		_ = json.Unmarshal(data, &set)
	}
	return set
}

func flatSet(set params.Set) params.Set {
	flat := params.Set{}
	for name, value := range params.Flatten(set) {
		flat[name] = value
	}
	return flat
}

func (s *applicationSet) list(generator field) (sets []params.Set, err error) {
	for _, element := range generator.each("elements") {
		if s.noteElement(element); s.engine.Go {
			sets = append(sets, asSet(element.Node))
			continue
		}
		values := element.get("values")
		for _, holder := range []field{element, values} {
			for _, f := range holder.Fields() {
				if written := holder.get(f.Key); f.Kind() != tree.String && (written.Node != values.Node || f.Kind() != tree.Map) {
					return nil, faultAt(written, "the parameter "+f.Key+" is "+f.Kind().String()+", and without goTemplate each must be a string",
						"put it in quotes, or set goTemplate: true")
				}
			}
		}
		sets = append(sets, flatSet(element.Object()))
	}
	more, _, err := tree.Parse([]byte(generator.text("elementsYaml")), tree.YAML11)
	if err != nil || more.IsSet() && more.Kind() != tree.List {
		return nil, faultAt(generator.get("elementsYaml"), "elementsYaml is not a list in YAML", "have it give a list of maps")
	}
	for _, element := range more.Items() {
		sets = append(sets, asSet(&element))
	}
	return sets, nil
}

// withValues adds a generator's values, which may name the other parameters.
func (s *applicationSet) withValues(generator field, set params.Set) (params.Set, error) {
	written := generator.get("values")
	if len(written.Fields()) == 0 {
		return set, nil
	}
	rendered, err := s.engine.Value(written.Object(), written.path, set)
	values := params.Set{"values": rendered}
	if !s.engine.Go {
		values = flatSet(values)
	}
	maps.Copy(set, values)
	return set, err
}

func (s *applicationSet) matrix(generator field) (sets []params.Set, err error) {
	entries := generator.each("generators")
	if len(entries) != 2 {
		return nil, faultAt(generator.get("generators"), fmt.Sprintf("a matrix takes two generators, and this has %d", len(entries)), "nest a second matrix to combine more")
	}
	firsts, err := s.generate(entries[0], nil)
	if err != nil {
		return nil, err
	}
	var seconds []params.Set
	dependent := hasTemplate(entries[1].Node)
	for i, first := range firsts {
		if i == 0 || dependent {
			seconds, err = s.generate(entries[1], first)
		}
		if err != nil {
			return nil, err
		}
		if len(sets)+len(seconds) > maxApplications {
			return nil, budget.ErrExceeded
		}
		for _, second := range seconds {
			if name, found := clash(first, second); found && !s.engine.Go {
				return nil, faultAt(entries[1], "both generators of the matrix give the parameter "+name+", with different values",
					"rename one; a git generator takes a pathParamPrefix")
			}
			sets = append(sets, params.Merge(second, first))
		}
	}
	return sets, nil
}

// hasTemplate reports whether a generator may read the parameters of another.
func hasTemplate(generator *tree.Node) bool {
	if generator.Key == "template" && generator.Get("spec").IsSet() {
		return false
	}
	return strings.Contains(generator.Key+generator.Text, "{{") ||
		slices.ContainsFunc(generator.Children, func(child tree.Node) bool { return hasTemplate(&child) })
}

func clash(a, b params.Set) (name string, found bool) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if other, both := b[name]; both && fmt.Sprint(other) != fmt.Sprint(a[name]) {
			return name, true
		}
	}
	return "", false
}

func (s *applicationSet) merge(generator field) (sets []params.Set, err error) {
	entries, keys := generator.each("generators"), generator.texts("mergeKeys")
	if len(entries) < 2 || len(keys) == 0 {
		return nil, faultAt(generator, "a merge takes mergeKeys and at least two generators", "add them")
	}
	positions := map[string]int{}
	for i, entry := range entries {
		given, err := s.generate(entry, nil)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, set := range given {
			identity := ""
			for _, key := range keys {
				identity += fmt.Sprintf("%#v\n", set[key])
			}
			if seen[identity] {
				return nil, faultAt(entry, "two elements of this generator have the same mergeKeys", "add a key that tells them apart; under goTemplate it cannot be a nested one")
			}
			seen[identity] = true
			if at, found := positions[identity]; found {
				sets[at] = params.Merge(sets[at], set)
			} else if i == 0 {
				positions[identity], sets = len(sets), append(sets, set)
			}
		}
	}
	return sets, nil
}

func (s *applicationSet) clusters(generator field) (sets []params.Set, err error) {
	clusters := s.knownClusters(generator.get("selector"))
	if clusters == nil {
		return nil, uncheckedAt(generator, "its clusters generator needs the clusters that Argo CD knows", "name them, with their labels, in the fleet setting")
	}
	for _, c := range clusters {
		if !selects(generator.get("selector"), c.labels) {
			continue
		}
		set := params.Set{
			"name": c.name, "nameNormalized": params.Normalize(c.name), "server": c.server, "project": c.project,
			"metadata": params.Set{"labels": textSet(c.labels), "annotations": textSet(c.annotations)},
		}
		if !s.engine.Go {
			set = flatSet(set)
		}
		if set, err = s.withValues(generator, set); err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	if generator.Get("flatList").Bool() {
		return []params.Set{{"clusters": sets}}, nil
	}
	return sets, nil
}

func textSet(texts map[string]string) params.Set {
	set := params.Set{}
	for key, text := range texts {
		set[key] = text
	}
	return set
}

// knownClusters returns those of the cluster Secrets and of the fleet setting, or nil if neither names any.
func (s *applicationSet) knownClusters(selector field) []cluster {
	if s.argo == nil {
		return nil
	}
	clusters := s.argo.clusters()
	// Argo CD's own cluster needs no Secret, but without one it has no labels to select.
	if len(clusters) > 0 && isZero(selector.Node) && !slices.ContainsFunc(clusters, func(c cluster) bool { return c.server == inCluster.server }) {
		clusters = append(clusters, inCluster)
	}
	for _, c := range s.argo.fleet() {
		if !slices.ContainsFunc(clusters, func(other cluster) bool { return other.name == c.name }) {
			clusters, s.guessed = append(clusters, c), true
		}
	}
	return clusters
}
