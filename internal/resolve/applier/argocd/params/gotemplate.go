package params

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/support/gotemplate"
)

var knownOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func (e *Engine) execute(text string, set Set) (string, error) {
	if e.templates == nil {
		isUnknown := func(option string) bool { return !slices.Contains(knownOptions, option) }
		options := slices.DeleteFunc(slices.Clone(e.Options), isUnknown)
		e.templates = gotemplate.New(gotemplate.Dialect{Functions: functions(), Options: options}, &e.Budget)
	}
	return e.templates.Execute(text, set)
}

// functions are Argo CD's: Sprig's, less those that read the environment, and a few more.
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	all["normalize"], all["slugify"] = Normalize, slugify
	all["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	all["fromYaml"], all["fromYamlArray"] = fromYAML[map[string]any], fromYAML[[]any]
	return all
}

func fromYAML[T any](text string) (value T, err error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return value, errors.New("the text is not YAML of that shape")
	}
	return value, nil
}

var separators = regexp.MustCompile(`[-.]+`)

// slugify takes a length, whether to cut at a word, and a text. Only the last is required.
func slugify(args ...any) string {
	size, atWord, text := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			size = arg
		case bool:
			atWord = arg
		case string:
			text = arg
		}
	}
	slug := separators.ReplaceAllString(Normalize(text), "-")
	if size <= 0 || len(slug) <= size {
		return slug
	}
	if dash := strings.LastIndex(slug[:size+1], "-"); atWord && dash > 0 {
		size = dash
	}
	return slug[:size]
}
