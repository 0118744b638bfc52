package params

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/support/budget"
)

func (e *Engine) execute(text string, set Set) (string, error) {
	parsed, err := e.parse(text)
	if err != nil {
		return "", inPlainWords(err)
	}
	output := &meteredBuilder{budget: &e.Budget}
	err = e.Budget.Timed(func() error { return parsed.Execute(output, set) })
	if errors.Is(err, budget.ErrExceeded) {
		return "", budget.ErrExceeded
	}
	if err != nil {
		return "", inPlainWords(err)
	}
	return output.text.String(), nil
}

var errorPrefix = regexp.MustCompile(`^template: [^:]*:[\d:]+ (executing "[^"]*" )?`)

func inPlainWords(err error) error { return errors.New(errorPrefix.ReplaceAllString(err.Error(), "")) }

var knownOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func (e *Engine) parse(text string) (*template.Template, error) {
	if e.parsed == nil {
		e.parsed, e.functions = map[string]*template.Template{}, e.metered(functions())
	}
	if parsed := e.parsed[text]; parsed != nil {
		return parsed, nil
	}
	// Adding all the functions to each template would take longer than the rest.
	named := template.FuncMap{stepName: e.functions[stepName]}
	for _, word := range identifier.FindAllString(text, -1) {
		if function := e.functions[word]; function != nil {
			named[word] = function
		}
	}
	options := slices.DeleteFunc(slices.Clone(e.Options), func(option string) bool { return !slices.Contains(knownOptions, option) })
	parsed, err := template.New("").Funcs(named).Option(options...).Parse(text)
	if err != nil {
		return nil, err
	}
	step := template.Must(template.New("").Funcs(named).Parse("{{" + stepName + "}}")).Root.Nodes[0]
	for _, defined := range parsed.Templates() {
		countSteps(defined.Root, step)
	}
	e.parsed[text] = parsed
	return parsed, nil
}

var identifier = regexp.MustCompile(`\w+`)

// countSteps puts a step at the start of each list, since nothing else can end a loop or a recursion.
func countSteps(list *parse.ListNode, step parse.Node) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		default:
			continue
		}
		countSteps(branch.List, step)
		countSteps(branch.ElseList, step)
	}
	list.Nodes = slices.Insert(list.Nodes, 0, step)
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
	// The built-in ones are named so that they are metered too.
	all["print"], all["printf"], all["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	all["html"], all["js"], all["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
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
