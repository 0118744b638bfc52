package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	_ "github.com/knvet/knvet/rules" // Each rule registers itself.
)

// Topic is one answer of knvet explain.
type Topic struct {
	// Name is a code, a rule id or a message in quotes.
	Name, Title, Text string
	// Shown are the rules to give in full, and Others those to list.
	Shown, Others []*analysis.Rule
	// Unseen describes the cases that no rule catches.
	Unseen string
	// plain is set if the topic is no more than its one rule.
	plain bool
}

// All returns the topic of each code, then of each rule.
func All() []Topic {
	return slices.SortedFunc(maps.Values(topics()), func(a, b Topic) int { return strings.Compare(a.Name, b.Name) })
}

func topics() index {
	x, codes := index{}, map[diag.Code]Code{}
	for _, rule := range analysis.All() {
		x[string(rule.ID)] = Topic{Name: string(rule.ID), Title: rule.Summary(), Shown: []*analysis.Rule{rule}, plain: true}
		for _, code := range rule.Codes() {
			codes[code] = Code{Code: code}
		}
	}
	for _, code := range Codes() {
		codes[code.Code] = code
	}
	for name, code := range codes {
		x[strings.ToLower(string(name))] = codeTopic(code)
	}
	return x
}

func rulesWhere(keep func(*analysis.Rule) bool) []*analysis.Rule {
	return slices.DeleteFunc(slices.Clone(analysis.All()), func(r *analysis.Rule) bool { return !keep(r) })
}

// mostShown is how many rules a topic gives in full.
const mostShown = 3

func codeTopic(c Code) Topic {
	t := Topic{Name: string(c.Code), Title: c.Title, Text: c.Text, Unseen: c.Unseen}
	has := func(r *analysis.Rule) bool { return slices.Contains(r.Codes(), c.Code) }
	if t.Shown = rulesWhere(func(r *analysis.Rule) bool { return r.Code == c.Code }); len(t.Shown) == 0 {
		t.Shown = rulesWhere(has)
	}
	if main := rulesWhere(func(r *analysis.Rule) bool { return string(r.ID) == c.Main }); len(main) > 0 && (len(t.Shown) == 0 || len(t.Shown) > mostShown) {
		t.Shown = main
	}
	t.Shown = t.Shown[:min(len(t.Shown), mostShown)]
	t.Others = rulesWhere(func(r *analysis.Rule) bool { return has(r) && !slices.Contains(t.Shown, r) })
	if t.Title == "" {
		t.Title, t.plain = t.Shown[0].Summary(), len(t.Shown) == 1
	}
	if c.Now != nil {
		t.Text = "Config Sync now prints " + join(c.Now, " or ") + " for this."
	}
	if len(t.Shown) == 0 {
		t.Unseen = cmp.Or(t.Unseen, notInManifests)
	}
	return t
}

func messageTopic(m Message) Topic {
	return Topic{Name: `"` + strings.Replace(m.Phrases[0], "*", "...", 1) + `"`, Text: m.Text, Unseen: m.Unseen,
		Shown: rulesWhere(func(r *analysis.Rule) bool {
			return slices.Contains(m.Rules, string(r.ID))
		})}
}

// needsSnapshot goes by the rule's example.
func needsSnapshot(r *analysis.Rule) bool {
	return strings.Contains(r.Example.Diff, example.SnapshotHead)
}

func join(codes []diag.Code, separator string) string {
	names := make([]string, len(codes))
	for i, code := range codes {
		names[i] = string(code)
	}
	return strings.Join(names, separator)
}
