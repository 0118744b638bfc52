package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/argocd/params"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/nearest"
)

// generatorOf returns the generator in an entry of generators. The last key of its path says which it is.
func generatorOf(entry manifest.Field) generatorSpec {
	for _, f := range entry.Entries() {
		if f.Key != "selector" {
			return manifest.Bind[generatorSpec](f)
		}
	}
	return manifest.Bind[generatorSpec](entry.Child(""))
}

// setCost is the work of making one set of parameters.
const setCost = 16 * budget.Step

// generate returns the parameters of an entry of generators. Within a matrix, outer holds those of the first.
func (s *applicationSet) generate(entry manifest.Field, outer params.Set) (sets []params.Set, err error) {
	generator := generatorOf(entry)
	kind := generator.Self.Path[len(generator.Self.Path)-1].Key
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
		err = uncheckedAt(generator.Self, "its "+kind+" generator asks another system",
			"check the sources of its Applications by themselves, with --applier argocd")
	default:
		err = uncheckedAt(generator.Self, "it has a generator that knvet does not know",
			"check the generator's spelling; knvet follows list, git, clusters, matrix and merge")
	}
	// Nested generators multiply, even if a selector then drops what they give.
	if len(sets) > maxApplications || s.engine.Budget.Spend(setCost*float64(len(sets))) != nil {
		return nil, budget.ErrExceeded
	}
	selector := manifest.Bind[labelSelector](entry.Child("selector"))
	if !selector.Self.IsSet() || len(sets) == 0 {
		return sets, err
	}
	sets = slices.DeleteFunc(sets, func(set params.Set) bool { return !selector.selects(params.Flatten(set)) })
	if len(sets) == 0 && kind != "clusters" && !s.guessed {
		s.noteUnmatched(selector.Self, "the selector drops all that the generator gives", "correct its keys and values")
	}
	return sets, err
}

// noteUnmatched records why a generator may give nothing. That is reported if the top generator then gives nothing.
func (s *applicationSet) noteUnmatched(at manifest.Field, message, help string) {
	s.unmatched = &diag.Finding{
		Rule: EmptyGenerator, Path: at.Path, Message: message + ", so no Application is made", Help: help,
	}
}

// interpolate puts the outer parameters into a generator.
// Its values may name its own parameters too, so they stay where that fails.
func (s *applicationSet) interpolate(generator generatorSpec, outer params.Set) (generatorSpec, error) {
	content := generator.Self.Object()
	delete(content, "values")
	delete(content, "template")
	rendered, err := s.engine.Value(content, generator.Self.Path, outer)
	if err != nil {
		return generator, err
	}
	values := map[string]any{}
	for _, value := range generator.Values.Fields() {
		text, err := s.engine.Text(value.Text, outer)
		values[value.Key] = text
		if err != nil || strings.Contains(text, noValue) {
			values[value.Key] = value.Text
		}
	}
	interpolated := generator.Self
	interpolated.Node, err = tree.From(mergePatch(rendered, map[string]any{"values": values}))
	if err != nil {
		return generator, budget.ErrExceeded
	}
	return manifest.Bind[generatorSpec](interpolated), nil
}

// noValue is what a Go template prints for a parameter that is not there.
const noValue = "<no value>"

// selects is a label selector that takes any text for a key or a value.
func (selector labelSelector) selects(labels map[string]string) bool {
	for _, wanted := range selector.MatchLabels.Fields() {
		if value, found := labels[wanted.Key]; !found || value != wanted.Text {
			return false
		}
	}
	for _, expression := range selector.MatchExpressions {
		value, found := labels[expression.Key]
		listed := found && slices.Contains(expression.Values, value)
		holds := map[string]bool{"In": listed, "NotIn": !listed, "Exists": found, "DoesNotExist": !found}
		if !holds[expression.Operator] {
			return false
		}
	}
	return true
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

func (s *applicationSet) list(generator generatorSpec) (sets []params.Set, err error) {
	for _, element := range generator.Elements {
		s.noteElement(element)
		if s.engine.Go {
			sets = append(sets, asSet(element.Node))
			continue
		}
		if err := checkFlat(element); err != nil {
			return nil, err
		}
		sets = append(sets, flatSet(element.Object()))
	}
	more, _, err := tree.Parse([]byte(generator.ElementsYaml.Value()), tree.YAML11)
	if err != nil || more.IsSet() && more.Kind() != tree.List {
		return nil, faultAt(generator.ElementsYaml, "elementsYaml is not a list in YAML", "have it give a list of maps")
	}
	for _, element := range more.Items() {
		sets = append(sets, asSet(&element))
	}
	return sets, nil
}

// checkFlat holds an element to what Argo CD takes without goTemplate: strings, and a map of them under values.
func checkFlat(element manifest.Field) error {
	values := element.Child("values")
	for _, f := range slices.Concat(element.Entries(), values.Entries()) {
		isValues := f.Node == values.Node && f.Kind() == tree.Map
		if f.Kind() != tree.String && !isValues {
			const format = "the parameter %s is %s, and without goTemplate each must be a string"
			return faultAt(f, fmt.Sprintf(format, f.Key, f.Kind()), "put it in quotes, or set goTemplate: true")
		}
	}
	return nil
}

// withValues adds a generator's values, which may name the other parameters.
func (s *applicationSet) withValues(generator generatorSpec, set params.Set) (params.Set, error) {
	written := generator.Values
	if len(written.Fields()) == 0 {
		return set, nil
	}
	rendered, err := s.engine.Value(written.Object(), written.Path, set)
	values := params.Set{"values": rendered}
	if !s.engine.Go {
		values = flatSet(values)
	}
	maps.Copy(set, values)
	return set, err
}

func (s *applicationSet) matrix(generator generatorSpec) (sets []params.Set, err error) {
	entries := generator.Generators.Elements()
	if len(entries) != 2 {
		return nil, faultAt(generator.Generators, fmt.Sprintf("a matrix takes two generators, and this has %d", len(entries)),
			"nest a second matrix to combine more")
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

func (s *applicationSet) merge(generator generatorSpec) (sets []params.Set, err error) {
	entries, keys := generator.Generators.Elements(), generator.MergeKeys
	if len(entries) < 2 || len(keys) == 0 {
		return nil, faultAt(generator.Self, "a merge takes mergeKeys and at least two generators", "add them")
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
				return nil, faultAt(entry, "two elements of this generator have the same mergeKeys",
					"add a key that tells them apart; under goTemplate it cannot be a nested one")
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

func (s *applicationSet) clusters(generator generatorSpec) (sets []params.Set, err error) {
	clusters := s.knownClusters(generator.Selector)
	if clusters == nil {
		return nil, errNoClusters(generator.Self)
	}
	for _, c := range clusters {
		if !generator.Selector.selects(c.labels) {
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
	if len(sets) == 0 {
		s.noteMisspeltLabel(generator.Selector, clusters)
	}
	if generator.FlatList {
		return []params.Set{{"clusters": sets}}, nil
	}
	return sets, nil
}

func errNoClusters(generator manifest.Field) error {
	return uncheckedAt(generator, "its clusters generator needs the clusters that Argo CD knows",
		"name them, with their labels, in the fleet setting")
}

// noteMisspeltLabel looks for a typo in a selector. One that simply selects no cluster is the usual
// way to switch an add-on off.
func (s *applicationSet) noteMisspeltLabel(selector labelSelector, clusters []cluster) {
	var written []string
	for _, c := range clusters {
		for key, value := range c.labels {
			written = append(written, key+": "+value)
		}
	}
	slices.Sort(written)
	for _, wanted := range selector.MatchLabels.Entries() {
		label := wanted.Key + ": " + wanted.Text
		isTypo := func(other string) bool { return nearest.IsOneTypo(label, other) }
		if i := slices.IndexFunc(written, isTypo); i >= 0 && !slices.Contains(written, label) {
			s.noteUnmatched(wanted, "no cluster has the label "+label, "did you mean "+written[i]+"?")
		}
	}
}

func textSet(texts map[string]string) params.Set {
	set := params.Set{}
	for key, text := range texts {
		set[key] = text
	}
	return set
}

// knownClusters returns those of the cluster Secrets and of the fleet setting, or else Argo CD's own if it is selected.
func (s *applicationSet) knownClusters(selector labelSelector) []cluster {
	if s.argo == nil {
		return nil
	}
	clusters := s.argo.clusters()
	// Argo CD's own cluster needs no Secret, but without one it has no labels to select.
	hasOwn := slices.ContainsFunc(clusters, func(c cluster) bool { return c.server == inCluster.server })
	listsOwn := isZero(selector.Self.Node) && !s.argo.config().sets("cluster.inClusterEnabled", "false")
	if len(clusters) > 0 && listsOwn && !hasOwn {
		clusters = append(clusters, inCluster)
	}
	for _, c := range s.argo.fleet() {
		if !slices.ContainsFunc(clusters, func(other cluster) bool { return other.name == c.name }) {
			clusters, s.guessed = append(clusters, c), true
		}
	}
	if len(clusters) == 0 && listsOwn {
		// A Secret from outside the repository may give it labels, and add other clusters.
		clusters, s.guessed, s.lacksClusters = []cluster{inCluster}, true, true
	}
	return clusters
}
