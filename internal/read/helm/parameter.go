package helm

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Parameter is one value as --set takes it, though a comma in it needs no backslash.
type Parameter struct {
	Name, Value string
	// AsText is --set-string.
	AsText bool
	// Field is where the value is written.
	Field Field
}

// targetParameter takes text in quotes for a string, and any other as --set would.
func targetParameter(v Values) Parameter {
	p := Parameter{Name: v.Target, Value: string(v.Text), Field: v.Field}
	if text := p.Value; len(text) > 1 && strings.ContainsRune(`'"`, rune(text[0])) && text[len(text)-1] == text[0] {
		p.Value, p.AsText = text[1:len(text)-1], true
	}
	return p
}

var bareComma = regexp.MustCompile(`\\.|,`)

// flag passes the parameter to helm itself, since a number is an integer there and a float in a file.
func (p Parameter) flag() string {
	value := p.Value
	if !p.isList() {
		value = bareComma.ReplaceAllStringFunc(value, func(match string) string {
			if match == "," {
				return `\,`
			}
			return match
		})
	}
	if p.AsText {
		return "--set-string=" + p.Name + "=" + value
	}
	return "--set=" + p.Name + "=" + value
}

func (p Parameter) isList() bool {
	return strings.HasPrefix(p.Value, "{") && strings.HasSuffix(p.Value, "}")
}

func (p Parameter) layer() layer {
	value := p.typed(p.Value)
	if p.isList() {
		var items []any
		for item := range strings.SplitSeq(p.Value[1:len(p.Value)-1], ",") {
			items = append(items, p.typed(item))
		}
		value = items
	}
	return p.layerOf(value)
}

func (p Parameter) layerOf(value any) layer {
	// Any value that typed returns can be encoded.
	root, _ := tree.From(map[string]any{"value": value})
	return layer{prefix: parseName(p.Name), root: root.Get("value"), site: func(*tree.Node, diag.Path) manifest.Site { return p.Field.site() }}
}

func (p Parameter) typed(text string) any {
	number, err := strconv.ParseInt(text, 10, 64)
	switch word := strings.ToLower(text); {
	case p.AsText:
		return text
	case word == "true" || word == "false":
		return word == "true"
	case word == "null":
		return nil
	case err == nil && (text == "0" || text[0] != '0'):
		return number
	default:
		return text
	}
}

var (
	nameStep = regexp.MustCompile(`\[(\d{1,9})\]|(?:\\.|[^.\[\\])+`)
	escaped  = regexp.MustCompile(`\\(.)`)
)

// parseName reads a name such as hosts[0].labels.example\.com/team.
func parseName(name string) (path diag.Path) {
	for _, step := range nameStep.FindAllStringSubmatch(name, tree.MaxDepth) {
		if index, err := strconv.Atoi(step[1]); err == nil {
			path = path.Index(index)
		} else {
			path = path.Key(escaped.ReplaceAllString(step[0], "$1"))
		}
	}
	return path
}
