package rules

import (
	"cmp"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// advisoryRules makes a rule of each GKE advisory. They are not registered, so
// that a run for another cluster never reads the data. Their cure is a version
// of GKE, which an Example cannot show.
var advisoryRules = sync.OnceValue(func() map[*gke.Advisory]*Rule {
	rules := map[*gke.Advisory]*Rule{}
	for _, advisory := range gke.Load().Advisories {
		rules[advisory] = &Rule{ID: advisory.Rule(), Severity: Warning, Doc: advisory.Doc()}
	}
	return rules
})

func gkeThreats(t *target.Target) []gke.Threat {
	nodes := cmp.Or(t.Settings.NodeVersion, &t.Version)
	return gke.Cluster{ControlPlane: t.Version, Nodes: *nodes, Features: t.Settings.GKEFeatures}.Threats()
}

// checkAdvisories reports the advisories that hold for the cluster and that the package meets.
func checkAdvisories(t *target.Target) []*Report {
	threats := gkeThreats(t)
	if len(threats) == 0 {
		return nil
	}
	pkg, declared := gkePackage(t)
	var reports []*Report
	for _, threat := range threats {
		p := &Pass{Target: t, rule: advisoryRules()[threat.Advisory]}
		for _, warning := range threat.Warnings(pkg) {
			f := Finding{Path: warning.Path, Message: warning.Message, Help: warning.Help}
			if warning.Shared {
				f.Group = threat.ID
			}
			if object := declared[warning.Object.Object]; object != nil {
				p.Report(object, f)
			} else {
				p.ReportPackage(f)
			}
		}
		reports = append(reports, p.reports...)
	}
	return reports
}

func gkePackage(t *target.Target) (*gke.Package, map[*manifest.Object]*target.Object) {
	pkg, declared := &gke.Package{}, map[*manifest.Object]*target.Object{}
	for _, c := range t.Copies {
		// A manifest's first namespace stands for them all.
		if t.Sends(c.Object) && declared[c.Object.Object] == nil {
			declared[c.Object.Object] = c.Object
			pkg.Objects = append(pkg.Objects, gke.Object{Object: c.Object.Object, Namespace: c.Namespace})
		}
	}
	pkg.Pruned = func(kind schema.GroupKind) (pruned []gke.Object) {
		for _, departure := range t.Pruned() {
			if departure.GroupKind == kind {
				header := &manifest.Object{GVK: kind.WithVersion(""), Kind: kind.Kind, Name: departure.Name}
				pruned = append(pruned, gke.Object{Object: header, Namespace: departure.Namespace})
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
