package format

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
)

// Markdown escapes plain text.
func Markdown(text string) string {
	return strings.NewReplacer(`\`, `\\`, "<", `\<`, "*", `\*`, "_", `\_`, "|", `\|`, "](", `\](`).Replace(text)
}

// RuleMarkdown gives a rule's documentation and its example.
func RuleMarkdown(rule *analysis.Rule) string {
	text := Markdown(rule.Doc) + "\n"
	if rule.Example.Args != "" {
		text += "\nWith `" + rule.Example.Args + "`:\n"
	}
	if rule.Example.Diff != "" {
		text += "\n```diff\n" + strings.Trim(rule.Example.Diff, "\n") + "\n```\n"
	}
	return text
}
