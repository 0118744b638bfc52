package reference

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// shape is a usual way to write a reference in a custom resource or in a chart's values.
type shape struct {
	// endings are those of the field's key, in lower case.
	endings []string
	// mapsOnly is set if a text in the field may be the secret itself.
	mapsOnly bool
	row
}

// shapes are tried in order.
var shapes = []shape{
	// cert-manager writes to this one.
	{endings: []string{"privatekeysecretref"}, row: row{}},
	{endings: []string{"pullsecret", "pullsecrets"}, row: row{to: known.Secret, effect: noPull}},
	{
		endings: []string{
			"secretref", "secretrefs", "secretkeyref", "secretkeyselector", "secretname", "existingsecret",
			"envfromsecret", "envfromsecrets",
		},
		row: row{to: known.Secret, part: "key"},
	},
	{endings: []string{"secret", "secrets"}, mapsOnly: true, row: row{to: known.Secret, part: "key"}},
	{
		endings: []string{"configmapref", "configmapkeyref", "configmapname", "configmap"},
		row:     row{to: known.ConfigMap, part: "key"},
	},
	{endings: []string{"existingclaim", "claimname", "persistentvolumeclaim"}, row: row{to: known.Claim}},
	{endings: []string{"serviceaccountname", "serviceaccountref"}, row: row{to: known.ServiceAccount}},
	{endings: []string{"storageclass", "storageclassname"}, row: row{to: known.StorageClass, effect: noVolume}},
	{endings: []string{"ingressclassname"}, row: row{to: ingressClass, effect: "no controller would serve it"}},
	{endings: []string{"issuerref"}, row: row{to: issuer, typed: true, effect: noCert}},
	{
		endings: []string{"secretstoreref", "storeref"},
		row:     row{to: secretStore, typed: true, effect: "the Secret would not be created"},
	},
	{
		endings: []string{"parentrefs"},
		row:     row{to: known.Gateway, typed: true, part: "sectionName", effect: noTraffic},
	},
}

func shapeRow(field, _ *tree.Node) (row, bool) {
	if field.Key == "" {
		return row{}, false
	}
	key := strings.ToLower(field.Key)
	for _, s := range shapes {
		if !slices.ContainsFunc(s.endings, func(ending string) bool { return strings.HasSuffix(key, ending) }) {
			continue
		}
		isText := field.Kind() == tree.String || len(field.Items()) > 0 && field.Children[0].Kind() == tree.String
		// Such as SECRET_NAME, which is a variable of some program.
		isVariable := field.Key == strings.ToUpper(field.Key)
		return s.row, s.to.Kind != "" && !isVariable && (!s.mapsOnly || !isText)
	}
	return row{}, false
}

// mountedKinds are the types of a volume in the charts built on bjw-s's common library.
var mountedKinds = map[string]schema.GroupKind{"secret": known.Secret, "configMap": known.ConfigMap}

// isKeySelector reports whether a map has a name and a key, and no more than such a selector may.
func isKeySelector(node *tree.Node) bool {
	isOther := func(field tree.Node) bool {
		return !slices.Contains([]string{"name", "key", "optional", "namespace"}, field.Key)
	}
	return node.Get("name").Str() != "" && node.Get("key").Str() != "" && !slices.ContainsFunc(node.Fields(), isOther)
}

// templateGroups are those whose objects describe others, for other namespaces or for later.
var templateGroups = []string{
	"kyverno.io", "policies.kyverno.io", "apiextensions.crossplane.io", "kro.run", "tekton.dev", "triggers.tekton.dev",
	"template.openshift.io", "policy.open-cluster-management.io", "redhatcop.redhat.io", known.ConstraintGroup,
	"templates.gatekeeper.sh", "mutations.gatekeeper.sh", known.ConfigSyncGroup,
}

// hasShapes reports whether references are looked for anywhere in the spec of a custom kind.
func hasShapes(kind schema.GroupKind) bool {
	isApplication := kind == known.Application || kind == known.ApplicationSet
	return !isApplication && kind.Kind != "ResourceSet" && !slices.Contains(templateGroups, kind.Group)
}

// isSwitchedOff reports whether a block of values does nothing, or has the chart create what it names.
func isSwitchedOff(block *tree.Node) bool {
	enabled := block.Get("enabled")
	return enabled.Kind() == tree.Bool && !enabled.Bool() || block.Get("create").Bool()
}
