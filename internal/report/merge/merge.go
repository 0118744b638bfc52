// Package merge makes one finding of a fault that shows in several syncs or on several versions.
package merge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

// Version is what one sync gave on one Kubernetes version.
type Version struct {
	Name     string
	Findings []diag.Finding
}

// place is what two findings of one fault have in common, whatever their words.
type place struct {
	file         string
	line, column int
	rule         diag.RuleID
	severity     diag.Severity
	fails        bool
	// subject is the object and field, where no line tells them.
	subject string
}

func placeOf(f *diag.Finding) place {
	p := place{file: f.File, line: f.Line, column: f.Column, rule: f.Rule, severity: f.Severity, fails: f.Fails}
	if f.Line == 0 {
		p.subject = fmt.Sprint(f.Resource, f.Index, f.Path)
	}
	return p
}

// Versions merges the findings of one sync. One that does not hold on all the versions names those where it does.
func Versions(versions []Version) []diag.Finding {
	if len(versions) == 1 {
		return versions[0].Findings
	}
	// A message may name the version, so findings at one place are paired in their order.
	type key struct {
		place
		field string
		nth   int
	}
	var merged []diag.Finding
	var holds [][]string
	index := map[key]int{}
	for _, version := range versions {
		seen := map[key]int{}
		for _, f := range version.Findings {
			k := key{placeOf(&f), f.Path.String(), 0}
			seen[k]++
			k.nth = seen[k]
			if _, known := index[k]; !known {
				index[k], merged, holds = len(merged), append(merged, f), append(holds, nil)
			}
			holds[index[k]] = append(holds[index[k]], version.Name)
		}
	}
	for i := range merged {
		if len(holds[i]) < len(versions) {
			merged[i].Message += " (on Kubernetes " + strings.Join(holds[i], ", ") + ")"
		}
	}
	return merged
}

// Syncs merges the findings of a run, and sorts them. Each names all its syncs and clusters.
func Syncs(findings []diag.Finding) []diag.Finding {
	diag.Sort(findings)
	merged, index := []diag.Finding{}, map[fault]int{}
	for _, f := range findings {
		keys := faultsOf(&f)
		i := slices.IndexFunc(keys, func(k fault) bool { _, known := index[k]; return known })
		if i < 0 {
			for _, k := range keys {
				index[k] = len(merged)
			}
			f.Syncs, f.Clusters = slices.Clip(f.Syncs), slices.Clip(f.Clusters)
			merged = append(merged, f)
			continue
		}
		first := &merged[index[keys[i]]]
		first.Members += f.Members
		first.Syncs, first.Clusters = append(first.Syncs, f.Syncs...), append(first.Clusters, f.Clusters...)
		if first.Fix != nil && f.Fix == nil {
			// Another sync builds on the file as it is.
			first.Fix = nil
		}
	}
	for i := range merged {
		finish(&merged[i])
	}
	return merged
}

// fault is equal for two findings that are one.
type fault struct {
	place
	text string
}

func faultsOf(f *diag.Finding) []fault {
	if f.Group != "" && (f.Severity == diag.Warning || f.GroupsErrors) {
		group := fault{place{rule: f.Rule, fails: f.Fails}, f.Group}
		if f.OfChange {
			group.file = f.File
		}
		return []fault{group}
	}
	keys := []fault{{placeOf(f), f.Message}}
	if r := f.Resource; r != nil && f.Line > 0 && r.Name != "" {
		// Overlays give one object different names and namespaces.
		nameless := strings.ReplaceAll(f.Message, r.Name, "\x00")
		if r.Namespace != "" {
			nameless = strings.ReplaceAll(nameless, r.Namespace, "\x00")
		}
		keys = append(keys, fault{placeOf(f), nameless})
		if f.Source != f.File && slices.Equal(f.Path, diag.AtName) {
			// One prefix spoils many names, and each kind has its own words for that.
			keys = append(keys, fault{placeOf(f), f.Path.String()})
		}
	}
	return keys
}

func finish(f *diag.Finding) {
	f.Syncs, f.Clusters = distinct(f.Syncs), distinct(f.Clusters)
	slices.Sort(f.Clusters)
	switch {
	case f.Members < 2:
	case f.Rule == analysis.UncheckedSync:
		f.Message += fmt.Sprintf(" (the first of %d syncs)", f.Members)
	default:
		f.Message += fmt.Sprintf(" (the first of %d objects)", f.Members)
	}
}

// distinct keeps the first of each name.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
