package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// inputKeys are the fields by which a sync or a kustomization gives values to a chart or to variables.
// Only a render shows which of those reach a Secret.
const inputKeys = `values|valuesObject|valuesInline|parameters|substitute`

var (
	// inputTakers are the kinds and fields that have such keys.
	inputTakers = []string{
		"HelmRelease", "Kustomization", "Application", "ApplicationSet", "RootSync", "RepoSync",
		"HelmChart", "HelmChartConfig", "helmCharts", "postBuild",
	}
	takesInputs = regexp.MustCompile(`\b(` + strings.Join(inputTakers, "|") + `)\b`)
	opensInputs = regexp.MustCompile(`(^|[\s{,"'])(` + inputKeys + `)["']?\s*:`)
)

// Inputs returns the values that an object, which declares a sync, gives to the render.
func Inputs(root *tree.Node) (values []string) {
	root.Walk(func(_ diag.Path, node *tree.Node) bool {
		if !slices.Contains(inputWords, node.Key) {
			return true
		}
		values = append(values, Scalars(node)...)
		return false
	})
	return values
}

// InputHolders returns the names of the ConfigMaps and Secrets from which such an object takes more values.
func InputHolders(root *tree.Node) (names []string) {
	spec := root.Get("spec")
	for _, entry := range slices.Concat(spec.Get("valuesFrom").Items(), spec.Get("postBuild", "substituteFrom").Items()) {
		names = append(names, entry.Get("name").Str())
	}
	return names
}

// TakesInputs reports whether objects of a kind give values to a render.
func TakesInputs(kind string) bool { return takesInputs.MatchString(kind) }

// IsInput reports whether a path leads into the values that an object gives to a render.
func IsInput(kind string, path diag.Path) bool {
	return TakesInputs(kind) &&
		slices.ContainsFunc(path, func(step diag.Step) bool { return slices.Contains(inputWords, step.Key) })
}

// InputLines reports for each line of a document whether it gives values to a render. It returns nil if none
// can. It goes by indentation and brackets, since the document may not parse.
func InputLines(document []byte) (inputs []bool) {
	if !hasInputWord(string(document)) || !matchesLine(document, inputTakers, takesInputs) {
		return nil
	}
	const outside = -1
	// margin is the indentation of the key whose block the line is in, and open counts its unclosed brackets.
	margin, open := outside, 0
	for line := range strings.Lines(string(document)) {
		text := strings.TrimLeft(line, " \t")
		indent := len(line) - len(text)
		continues := indent > margin || indent == margin && strings.HasPrefix(text, "- ") ||
			open > 0 || strings.TrimSpace(text) == "" || text[0] == '#' || strings.Contains(line[:indent], "\t")
		if margin != outside && continues {
			inputs = append(inputs, true)
			if open > 0 {
				open += unclosedBrackets(text)
			}
			continue
		}
		var key []int
		if hasInputWord(line) {
			key = opensInputs.FindStringIndex(line)
		}
		// A line that has slipped out of the block by one space is still a part of it.
		inputs = append(inputs, key != nil && strings.TrimSpace(line[key[1]:]) != "" || margin != outside && indent%2 == 1)
		margin, open = outside, 0
		if key != nil {
			margin, open = len(line)-len(strings.TrimLeft(line, " -")), unclosedBrackets(line[key[1]:])
		}
	}
	return inputs
}

var inputWords = strings.Split(inputKeys, "|")

// hasInputWord spares most text the patterns, which are a hundred times slower.
func hasInputWord(text string) bool {
	return slices.ContainsFunc(inputWords, func(word string) bool { return strings.Contains(text, word) })
}

func unclosedBrackets(text string) int {
	return strings.Count(text, "{") + strings.Count(text, "[") - strings.Count(text, "}") - strings.Count(text, "]")
}

// WithoutInputs returns a document less the lines that give values to a render.
func WithoutInputs(document []byte) []byte {
	inputs := InputLines(document)
	if inputs == nil {
		return document
	}
	var rest []byte
	for i, line := range slices.Collect(strings.Lines(string(document))) {
		if !inputs[i] {
			rest = append(rest, line...)
		}
	}
	return rest
}

// quoting matches where an error of kustomize or of a parser starts to quote content.
var quoting = regexp.MustCompile("\n|map\\[|\\[patch|[{`\"]|literal sources|env source files|file sources|key name|" +
	`(?i:\bvalue\b)|anchor|!!|near |number |bytes|illegal`)

// CutAtContent ends the message of a failed build where it starts to quote what the build has read.
func CutAtContent(message string) string {
	at := quoting.FindStringIndex(message)
	if at == nil {
		return message
	}
	return strings.TrimRight(message[:at[1]], " \n[{`!\"") + " … (the rest is withheld, as it may quote a Secret)"
}

var mentioned = regexp.MustCompile(`(?i)kind\W+\w*secret|secretGenerator|stringData`)

// IsMentioned reports whether a file that a build reads holds, generates or refers to a Secret.
func IsMentioned(file []byte) bool { return mentioned.Match(file) }
