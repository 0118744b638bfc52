package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/explain"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/settings"
)

func rulesPage() string {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- make docs writes this page from rules/ and internal/explain. -->\n\n" +
		"`knvet explain` prints any entry of this page, and also takes the text of an error.\n" +
		"In an example, `-` marks the fault and `+` its repair, and `==` starts a file.\n" +
		"To hide a finding or change its severity, see [Settings](settings.md#suppression).\n\n" +
		"| Rule | Code | Severity | Fault |\n|---|---|---|---|\n")
	for _, rule := range analysis.All() {
		fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", link(rule), rule.Code, rule.Severity, format.Markdown(rule.Summary()))
	}
	page.WriteString("\n## By code\n\n| Code | Meaning | Rules |\n|---|---|---|\n")
	for _, topic := range explain.All() {
		if _, isCode := diag.ParseCode(topic.Name); isCode {
			var links []string
			for _, rule := range append(topic.Shown, topic.Others...) {
				links = append(links, link(rule))
			}
			fmt.Fprintf(&page, "| %s | %s | %s |\n", topic.Name, format.Markdown(topic.Title), strings.Join(links, ", "))
		}
	}
	for _, rule := range analysis.All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", rule.ID, format.RuleMarkdown(rule))
		if codes := rule.Codes(); codes != nil {
			fmt.Fprintf(&page, "Codes: %s. ", strings.Trim(fmt.Sprint(codes), "[]"))
		}
		fmt.Fprintf(&page, "Severity: %s. Checked for: %s. Needs %s.\n", rule.Severity, rule.Requires, explain.Input(rule))
	}
	return page.String()
}

func link(rule *analysis.Rule) string { return fmt.Sprintf("[%s](#%[1]s)", rule.ID) }

const (
	tableStart = "<!-- make docs writes this table. -->\n"
	tableEnd   = "<!-- end of table -->\n"
)

func withSettingsTable(page string) (string, error) {
	before, rest, _ := strings.Cut(page, tableStart)
	_, after, marked := strings.Cut(rest, tableEnd)
	if !marked {
		return "", errors.New("docs/settings.md has lost the comments around its table")
	}
	table := "\n| Flag and ConfigMap key | `Knvet` field | Values | Meaning |\n|---|---|---|---|\n"
	for _, d := range settings.Definitions {
		values := map[settings.Type]string{settings.Text: "text", settings.List: "list", settings.Boolean: "`true`, `false`", settings.Number: "number"}[d.Type]
		if d.Choices != nil {
			choices := "`" + strings.Join(d.Choices, "`, `") + "`"
			if values = choices; d.Type == settings.List {
				values = "list of " + choices
			}
		}
		table += fmt.Sprintf("| `%s` | `%s` | %s | %s |\n", d.Name, d.Field(), values, format.Markdown(d.Doc))
	}
	return before + tableStart + table + "\n" + tableEnd + after, nil
}
