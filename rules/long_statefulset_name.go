package rules

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "long-statefulset-name", Severity: diag.Warning,
	Doc: `A StatefulSet's name is too long for its Pods.

Each Pod gets the label controller-revision-hash: the name, a dash and up to ten
characters. A label's value may have 63, so the StatefulSet is stored and its
Pods are refused. A name of 52 characters always fits.`,
	Example: example.Example{Diff: strings.NewReplacer(" kind: Deployment", " kind: StatefulSet",
		"\n   name: web", "\n-  name: warehouse-inventory-database-secondary-europe-west-archive\n+  name: inventory-archive").Replace(example.Deployment)},
	Check: func(p *analysis.Pass) {
		const longest = validation.LabelValueMaxLength - len("-0123456789")
		for _, set := range p.OfKind(schema.GroupKind{Group: "apps", Kind: "StatefulSet"}) {
			if len(set.Name) > longest && p.Sends(set) && !refuses(p, set, diag.AtName) {
				p.Report(set, diag.Finding{
					Path: diag.AtName,
					Message: fmt.Sprintf("metadata.name has %d characters, and past %d its Pods' controller-revision-hash label can be too long, so that it gets no Pod",
						len(set.Name), longest),
					Help: fmt.Sprintf("shorten it to %d characters; the names of its volume claims change with it, so move the data of any that exist", longest),
				})
			}
		}
	},
})
