package applier

import (
	"bytes"
	"fmt"
	"regexp"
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

	ReadsFile:     func(file *manifest.File) bool { return !file.IsKptfile() && !file.IsHidden() },
	Parse:         manifest.ParseOptions{ItemsInherit: true},
	RendersCharts: true, InstallsCharts: true,
	SendsLocalConfig:  true,
	Hooks:             Hooks{helmHook: helmEvents},
	DropsNullMetadata: true,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true,
	Duplicates: DuplicatesUnordered,
	StopsAll:   "Helm would stop and install nothing",

	ServerSide:        true,
	MethodOf:          helmMethod,
	DropsUnknownField: isNotServerSide,
	Order:             helmOrder,
	OnRefusal:         Effect{diag.BlocksObject, "the apply of this object would fail, and with it the release"},
	OnUnknownKind:     Effect{Blocks: diag.BlocksSync},
	OnUnknownVersion:  Effect{Blocks: diag.BlocksSync},
	FieldManagers:     []string{"helm", "helm-controller"},
	Labels:            map[string]string{"app.kubernetes.io/managed-by": "Helm"},
	Annotations:       []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace"},
	Recreates:         isHelmHook,
	OnlyInstalls:      isUnderCRDs,
	DiffersOnUpgrade:  dependsOnRelease,

	AlwaysPrunes: true,
	Orphans:      "the annotation helm.sh/resource-policy: keep on each of them",
	Keep:         helmKeep,
	// Neither hooks nor the files under crds/ are part of a release.
	NeverPrunes: func(o *manifest.Object) bool {
		return isHelmHook(o) || isUnderCRDs(o)
	},
})

func isHelmHook(o *manifest.Object) bool { return o.HasAnnotation(helmHook) }

var lookupCall = regexp.MustCompile(`\{\{[^}]*\blookup\s`)

// dependsOnRelease tells an object whose template reads the cluster, or may put the revision in its name.
// helm template finds nothing on the cluster, and always has revision 1.
func dependsOnRelease(o *manifest.Object) bool {
	template := o.Doc.File.Data
	return bytes.Contains(template, []byte("lookup")) && lookupCall.Match(template) ||
		strings.Contains(o.Name, "1") && bytes.Contains(template, []byte(".Release.Revision"))
}

// helmMethod takes a client-side apply for Helm 3's, which keeps the manifest in the release.
func helmMethod(_ *manifest.Object, ofSync Method) Method {
	if ofSync == ClientSideApply {
		return CreateOrUpdate
	}
	return ofSync
}

func isNotServerSide(_ *manifest.Object, method Method) bool { return method != ServerSideApply }

func isUnderCRDs(o *manifest.Object) bool {
	return slices.Contains(strings.Split(o.Doc.File.Dir(), "/"), "crds") && !strings.Contains(o.Doc.File.Name, "templates/")
}

var helmOrder = Order{
	StepOf: helmStepsOf("install"), UpgradeStepOf: helmStepsOf("upgrade"),
	WaitsFor:    func(o *manifest.Object) bool { return isHelmHook(o) && (o.Kind == "Job" || o.Kind == "Pod") },
	LooksUpKind: func(o *manifest.Object) bool { return !isHelmHook(o) },
	KindHelp:    "move a CRD to the chart's crds/ directory, install the definition with a release of its own, or make this object a post-install hook",
	Help:        "make what it needs a hook of the same event with a lower helm.sh/hook-weight, or make this object a hook that runs after the release",
}

// helmStepsOf returns the steps of an install or an upgrade.
func helmStepsOf(action string) func(*manifest.Object) Step {
	return func(o *manifest.Object) Step {
		// Hooks run one at a time, and those of one weight by name.
		hook := func(phase int, event string) Step {
			return Step{phase, hookWeight(o), o.Name, fmt.Sprintf("the %s hooks of weight %d", event, hookWeight(o))}
		}
		switch {
		case isUnderCRDs(o):
			return Step{Phase: -1, Name: "the files under crds/"}
		case !isHelmHook(o):
			return Step{Phase: 1, Name: "the release itself"}
		case slices.Contains(listIn(o, helmHook), "pre-"+action):
			return hook(0, "pre-"+action)
		case slices.Contains(listIn(o, helmHook), "post-"+action):
			return hook(2, "post-"+action)
		default:
			return Step{Phase: 3, Name: "the hooks of another event"}
		}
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
