package applier

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

const helmHook = "helm.sh/hook"

var helmEvents = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete", "test", "test-success",
}

var helmKeep = Annotation{"helm.sh/resource-policy", "keep"}

// Helm is helm install and helm upgrade, as of Helm 4.
var Helm = register(Profile{
	Name: "helm", Title: "Helm",

	ReadsFile:         func(file *manifest.File) bool { return !file.IsKptfile() && !file.IsHidden() },
	Parse:             manifest.ParseOptions{ItemsInherit: true},
	RendersCharts:     true,
	SendsLocalConfig:  true,
	Hooks:             Hooks{helmHook: helmEvents},
	DropsNullMetadata: true,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true,
	StopsAll: "Helm would stop and install nothing",

	ServerSide:        true,
	MethodOf:          helmMethod,
	DropsUnknownField: isNotServerSide,
	StepOf:            helmStep,
	OnRefusal:         Effect{diag.BlocksObject, "the apply of this object would fail, and with it the release"},
	OnUnknownKind:     Effect{Blocks: diag.BlocksSync},
	OnUnknownVersion:  Effect{Blocks: diag.BlocksSync},
	FieldManagers:     []string{"helm", "helm-controller"},
	Labels:            map[string]string{"app.kubernetes.io/managed-by": "Helm"},
	Annotations:       []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace"},
	Recreates:         isHelmHook,

	AlwaysPrunes: true,
	Orphans:      "the annotation helm.sh/resource-policy: keep on each of them",
	Keep:         helmKeep,
	// Neither hooks nor the files under crds/ are part of a release.
	Spares: func(o *manifest.Object) bool {
		return isHelmHook(o) || slices.Contains(strings.Split(o.Doc.File.Dir(), "/"), "crds") && !strings.Contains(o.Doc.File.Name, "templates/")
	},
})

func isHelmHook(o *manifest.Object) bool { return o.HasAnnotation(helmHook) }

// helmMethod takes a client-side apply for Helm 3's, which keeps the manifest in the release.
func helmMethod(_ *manifest.Object, ofSync Method) Method {
	if ofSync == ClientSideApply {
		return CreateOrUpdate
	}
	return ofSync
}

func isNotServerSide(_ *manifest.Object, method Method) bool { return method != ServerSideApply }

func helmStep(o *manifest.Object) Step {
	switch {
	case !isHelmHook(o):
		return Step{Phase: 1, Name: "the release itself"}
	case slices.Contains(listIn(o, helmHook), "pre-install"):
		return Step{0, hookWeight(o), fmt.Sprintf("the pre-install hooks of weight %d", hookWeight(o))}
	case slices.Contains(listIn(o, helmHook), "post-install"):
		return Step{2, hookWeight(o), fmt.Sprintf("the post-install hooks of weight %d", hookWeight(o))}
	default:
		return Step{Phase: 3, Name: "the hooks of a later upgrade or removal"}
	}
}

func hookWeight(o *manifest.Object) int {
	text, _ := o.Annotation("helm.sh/hook-weight")
	weight, _ := strconv.Atoi(text)
	return weight
}

// listIn returns the items of an annotation that is a list with commas.
func listIn(o *manifest.Object, key string) (items []string) {
	text, _ := o.Annotation(key)
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
