package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/report/merge"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

// combine makes one result of all syncs, and of the findings on unused ignore entries.
func combine(all checked, repository *discover.Repository) *diag.Result {
	var targets []*target.Sync
	bySync := map[*follow.Declaration][]outcome{}
	for _, o := range all.outcomes {
		if bySync[o.target.Declaration] == nil {
			targets = append(targets, o.target)
		}
		bySync[o.target.Declaration] = append(bySync[o.target.Declaration], o)
	}
	findings, named := slices.Clone(all.unused), namedClusters(targets)
	for _, t := range targets {
		findings = append(findings, findingsOf(bySync[t.Declaration], named[t.Cluster])...)
	}
	result := &diag.Result{Findings: merge.Syncs(findings), Syncs: cluster.Describe(targets)}
	result.Summary = total(targets, bySync, repository)
	for _, t := range targets {
		if !t.Declaration.Loose {
			result.Unchecked = append(result.Unchecked, bySync[t.Declaration][0].unchecked...)
		}
	}
	result.Unchecked = byReason(result.Unchecked)
	for _, objects := range result.Unchecked {
		result.Summary.Unchecked += objects.Count
	}
	result.Incomplete = slices.ContainsFunc(result.Findings, func(f diag.Finding) bool {
		return f.Rule == analysis.InternalFault
	})
	result.Recount()
	return result
}

// namedClusters returns those that findings must name: syncs of one name may go to each of several.
func namedClusters(targets []*target.Sync) map[*target.Cluster]bool {
	named, inFleet := map[*target.Cluster]bool{}, false
	for _, t := range targets {
		if t.Declaration.IsKnown() || t.Settings.FleetCluster != nil {
			named[t.Cluster], inFleet = true, inFleet || t.Settings.FleetCluster != nil
		}
	}
	if len(named) == 1 && !inFleet {
		return nil
	}
	return named
}

// findingsOf returns those of one sync, on all its versions.
func findingsOf(outcomes []outcome, nameCluster bool) []diag.Finding {
	versions := make([]merge.Version, len(outcomes))
	for i, o := range outcomes {
		versions[i] = merge.Version{Name: o.target.Version.String(), Findings: o.findings}
	}
	t, findings := outcomes[0].target, merge.Versions(versions)
	for i := range findings {
		f := &findings[i]
		if name := t.Declaration.Name; name != "" && !t.Declaration.Loose {
			f.Syncs = []string{name}
		}
		if nameCluster && f.Clusters == nil {
			f.Clusters = []string{t.Cluster.Name}
		}
	}
	return findings
}

// total counts each sync's objects once, however many versions it was tried on.
func total(
	targets []*target.Sync, bySync map[*follow.Declaration][]outcome, repository *discover.Repository,
) diag.Summary {
	sum := diag.Summary{LooseFiles: len(repository.Loose), OtherFiles: repository.OtherFiles}
	appliers, reasons, versions, notes := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	unread := map[string]bool{}
	for _, t := range targets {
		first := bySync[t.Declaration][0]
		if t.Declaration.Loose || t.Declaration.Removed {
			continue
		}
		sum.Syncs++
		if t.WhyUnchecked() != nil {
			sum.UncheckedSyncs++
		}
		for _, defect := range t.Defects {
			unread[defect.Doc.File.Path] = true
		}
		sum.Objects += first.summary.Objects
		sum.Suppressed += first.summary.Suppressed
		sum.Declared = sum.Declared || t.Declaration.IsKnown()
		appliers[first.summary.Applier], reasons[first.summary.Reason] = true, true
		for _, o := range bySync[t.Declaration] {
			versions[o.summary.KubernetesVersion] = true
		}
		for _, note := range first.summary.Notes {
			notes[note] = true
		}
	}
	sum.Applier, sum.KubernetesVersion = joined(appliers), joined(versions)
	sum.Notes = append(slices.Sorted(maps.Keys(notes)), repository.Notes...)
	sum.UnreadFiles = len(unread)
	if len(reasons) == 1 {
		sum.Reason = joined(reasons)
	}
	return sum
}

func joined(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ",") }
