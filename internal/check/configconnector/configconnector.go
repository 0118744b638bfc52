// Package configconnector knows what Config Connector's webhooks and controllers
// do with an object, as far as its CRD tells.
package configconnector

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// domain ends the name of each API group, and starts each annotation.
const domain = "cnrm.cloud.google.com"

// The annotations.
const (
	DeletionPolicy = domain + "/deletion-policy"
	ProjectID      = domain + "/project-id"
	StateIntoSpec  = domain + "/state-into-spec"
)

// The values of DeletionPolicy.
const (
	Abandon = "abandon"
	Delete  = "delete"
)

// WebhookLabels mark the CRDs of the kinds that are built on Terraform or DCL. The webhooks look only at those.
var WebhookLabels = []string{domain + "/tf2crd", domain + "/dcl2crd"}

// Manages reports whether the objects of a group stand for cloud resources. Those of core configure Config Connector itself.
func Manages(group string) bool {
	service, found := strings.CutSuffix(group, "."+domain)
	return found && service != "core" && !strings.HasSuffix(service, ".core")
}

// IsAbandoned reports whether deleting the object leaves its cloud resource alone.
func IsAbandoned(object *manifest.Object) bool {
	policy, _ := object.Annotation(DeletionPolicy)
	return policy == Abandon
}

func hasWebhookLabel(crd *tree.Node) bool {
	return slices.ContainsFunc(WebhookLabels, func(label string) bool { return crd.Get("metadata", "labels", label).Str() == "true" })
}

var phrases = sync.OnceValue(func() (p struct{ immutable, target *regexp.Regexp }) {
	p.immutable = regexp.MustCompile(`(^|\.\s+|\n\s*)Immutable\.`)
	p.target = regexp.MustCompile("[`']([A-Z]\\w*[a-z]\\w*)[`']|(?:externally\\s+managed|name\\s+of\\s+an?)\\s+([A-Z]\\w+)\\s+resource")
	return p
})

func isImmutable(description string) bool { return phrases().immutable.MatchString(description) }

// targetKind returns the one kind that the description of a reference's field names, or "".
func targetKind(description string) (kind string) {
	for _, match := range phrases().target.FindAllStringSubmatch(description, -1) {
		named := match[1] + match[2]
		if kind != "" && kind != named {
			return ""
		}
		kind = named
	}
	return kind
}

// ShortDescription returns as much of a field's description as the checks read.
func ShortDescription(field, description string) string {
	var sentences []string
	if isImmutable(description) {
		sentences = append(sentences, "Immutable.")
	}
	if kind := targetKind(description); kind != "" && (field == "external" || field == "name") {
		sentences = append(sentences, "Names a resource of the kind `"+kind+"`.")
	}
	return strings.Join(sentences, " ")
}
