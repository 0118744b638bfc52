package discover

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/resolve/settings"
)

// environment is one values-ENV.yaml of a chart that declares syncs. It stands for a cluster.
type environment struct {
	name string
	// values are its files, weakest first.
	values []string
}

var valuesFileName = regexp.MustCompile(`^values[-._](.+)\.ya?ml$`)

var (
	// sharedValues lie under those of each environment.
	sharedValues = []string{"common", "default", "defaults", "global", "shared"}
	// otherValues are no environments.
	otherValues = []string{"ci", "example", "sample", "schema", "secret", "secrets", "template"}
)

// environmentsOf returns those of the values files at the top of a chart.
func (s *survey) environmentsOf(chart string) (environments []environment) {
	var shared []string
	for _, file := range s.index.Below(chart) {
		match := valuesFileName.FindStringSubmatch(filepath.Base(file.Absolute))
		if match == nil || filepath.Dir(file.Absolute) != chart {
			continue
		}
		words := strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune("-._", r) })
		switch {
		case slices.Contains(sharedValues, match[1]):
			shared = append(shared, file.Path)
		case !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(otherValues, word) }):
			environments = append(environments, environment{match[1], []string{file.Path}})
		}
	}
	for i := range environments {
		environments[i].values = slices.Concat(shared, environments[i].values)
	}
	return environments
}

// splitEnvironments replaces each outermost chart that declares syncs with an entry point for each of its
// environments. A chart that the settings give values, or that something else may apply, stays as it is.
func (s *survey) splitEnvironments(entries []*entry) (ofEnvironments, rest []*entry) {
	// A chart that installs such a chart for one environment is seldom rendered with the value that names it.
	isChart := func(e *entry) bool { return slices.Contains(s.declaringCharts, e.path) }
	namedBy := entriesByNamedDir(slices.DeleteFunc(slices.Clone(entries), isChart))
	environments := map[string][]environment{}
	for _, e := range entries {
		isConfigured := len(e.scope.fleet) > 0 || len(e.scope.settings.Values) > 0
		if isConfigured || !isChart(e) || isLedTo(e, namedBy) {
			continue
		}
		if found := s.environmentsOf(e.path); len(found) > 0 {
			environments[e.path] = found
		}
	}
	for _, e := range entries {
		others := slices.DeleteFunc(slices.Collect(maps.Keys(environments)),
			func(chart string) bool { return chart == e.path })
		if environments[e.path] == nil || s.isMentionedBy(others, e.path) {
			rest = append(rest, e)
			continue
		}
		for _, found := range environments[e.path] {
			member := *e
			member.environment = &found
			ofEnvironments = append(ofEnvironments, &member)
		}
	}
	return ofEnvironments, rest
}

// openEnvironment reads a chart with the values of an environment. If it does not render so,
// whoever installs it may give it more, and it is read as a chart whose values are not all known.
func (s *search) openEnvironment(ctx context.Context, e *entry, in Input, set settings.Settings) (*Sync, error) {
	set.Values = e.environment.values
	sync, err := s.open(ctx, e, new(in), set)
	if err == nil && sync.Package.RenderFailure != nil {
		in.mayLackValues = true
		sync, err = s.open(ctx, e, &in, set)
	}
	if err == nil {
		sync.Declaration.Name += " with " + filepath.Base(set.Values[len(set.Values)-1])
	}
	return sync, err
}
