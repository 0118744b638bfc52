package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unknown-cluster", Severity: diag.Warning, Requires: analysis.ConfigSync,
	Doc: `A cluster-name-selector names no cluster of the fleet.

Config Sync takes any name, and the cluster that was meant then goes without the
object. With the fleet setting, each name must be one of its clusters or of the
Cluster objects. Without it, a name is reported only if it is a typo of a Cluster
object's, since a cluster needs no such object.`,
	Example: example.Example{Diff: `
 apiVersion: clusterregistry.k8s.io/v1alpha1
 kind: Cluster
 metadata:
   name: west
 ---` + example.ShopConfigMap + `
   annotations:
-    configsync.gke.io/cluster-name-selector: wets
+    configsync.gke.io/cluster-name-selector: west`},
	Check: checkUnknownCluster,
})

func checkUnknownCluster(p *analysis.Pass) {
	selectsByName := func(o *target.Object) bool { return o.HasAnnotation(known.SelectClusterNames) }
	if !slices.ContainsFunc(p.Declared, selectsByName) {
		return
	}
	names := clusterNames(p)
	if len(names) == 0 {
		return
	}
	isKnown := map[string]bool{}
	for _, name := range names {
		isKnown[strings.ToLower(name)] = true
	}
	index := nearest.NewIndex(names)
	for _, object := range p.Declared {
		selected, _ := object.Annotation(known.SelectClusterNames)
		for _, name := range settings.SplitList(selected) {
			if isKnown[strings.ToLower(name)] {
				continue
			}
			f := diag.Finding{
				Path: diag.AtAnnotations.Key(known.SelectClusterNames), Group: name,
				Message: fmt.Sprintf("no cluster is known by the name %q, so it selects nothing", name),
				Help:    "correct the name, or add the cluster to the fleet setting",
			}
			meant, near := index.To(name)
			if near {
				f.Help = "did you mean " + meant + "? If not, add the cluster to the fleet setting"
			}
			if len(p.Settings.Fleet) > 0 || (near && isTypoOfCluster(name, meant)) {
				p.Report(object, f)
			}
		}
	}
}

// clusterNames returns those of the fleet and of the source's Cluster objects.
func clusterNames(p *analysis.Pass) (names []string) {
	for _, cluster := range p.Settings.Fleet {
		names = append(names, cluster.Name)
	}
	for _, cluster := range p.OfKind(known.Cluster) {
		names = append(names, cluster.Name)
	}
	return names
}

// isTypoOfCluster is false for names that differ as those of a series do: in a number, or in a letter by itself.
func isTypoOfCluster(name, meant string) bool {
	stem := func(text string) string {
		words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
		return strings.Join(slices.DeleteFunc(words, func(word string) bool { return len(word) == 1 }), "-")
	}
	return nearest.IsOneTypo(name, meant) && stem(name) != stem(meant)
}
