package rules

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Each GKE advisory is a rule.
var _ = analysis.RegisterFamily(onGKE, func() (rules []*analysis.Rule) {
	for _, advisory := range gke.Load().Advisories {
		rules = append(rules, &analysis.Rule{
			ID: diag.RuleID(advisory.Rule()), Severity: diag.Warning, Requires: onGKE, Doc: advisory.Doc(), Example: advisory.Example(),
			Check: func(p *analysis.Pass) { checkAdvisory(p, advisory) },
		})
	}
	return rules
})

var onGKE = &analysis.Requirement{Note: ", on GKE", Holds: func(t *target.Sync) bool {
	return len(gkeAdvisories(t)) > 0
}}

func checkAdvisory(p *analysis.Pass, advisory *gke.Advisory) {
	for _, applicable := range gkeAdvisories(p.Sync) {
		if applicable.Advisory != advisory {
			continue
		}
		pkg, declared := gkePackage(p.Sync)
		for _, warning := range applicable.Warnings(pkg) {
			if object := declared[warning.Object]; object != nil {
				p.Report(object, warning.Finding)
			} else {
				p.ReportPackage(warning.Finding)
			}
		}
	}
}

func gkePackage(t *target.Sync) (*gke.Package, map[*manifest.Object]*target.Object) {
	pkg, declared := &gke.Package{}, map[*manifest.Object]*target.Object{}
	for _, c := range t.Placed {
		// A manifest's first namespace stands for them all.
		if t.Sends(c.Object) && declared[c.Object.Object] == nil {
			declared[c.Object.Object] = c.Object
			pkg.Objects = append(pkg.Objects, gke.Object{Object: c.Object.Object, Namespace: c.Namespace})
		}
	}
	pkg.Pruned = func(kind schema.GroupKind) (pruned []gke.Object) {
		for _, candidate := range t.Pruned() {
			if candidate.GroupKind == kind {
				header := &manifest.Object{GVK: kind.WithVersion(""), Kind: kind.Kind, Name: candidate.Name}
				pruned = append(pruned, gke.Object{Object: header, Namespace: candidate.Namespace})
			}
		}
		return pruned
	}
	if t.Live != nil {
		pkg.Live = func(o gke.Object) *tree.Node {
			if live := t.Live.Get(known.ID{GroupKind: o.GroupKind(), Namespace: o.Namespace, Name: o.Name}); live != nil {
				return live.Tree()
			}
			return nil
		}
	}
	return pkg, declared
}
