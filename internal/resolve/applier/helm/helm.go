// Package helm models helm install and helm upgrade, as of Helm 4, which helm-controller runs too.
package helm

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, behavior{target.Basic{Effects: effects}}) }

var profile = applier.Profile{
	Name: applier.Helm, Title: "Helm",

	ReadsFile:        func(file *manifest.File) bool { return !file.IsKptfile() && !file.IsHidden() },
	Parse:            manifest.ParseOptions{ItemsInherit: true},
	RendersCharts:    true,
	SendsLocalConfig: true,
	Hooks:            applier.Hooks{known.HelmHook: known.HelmEvents},
	DropsNullIn:      applier.LabelsAndAnnotations,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true,
	Duplicates: applier.DuplicatesUnordered,

	ServerSide:    true,
	Order:         order,
	FieldManagers: []string{"helm", "helm-controller"},
	Labels:        map[string]string{"app.kubernetes.io/managed-by": "Helm"},
	Annotations:   []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace"},
	Recreates:     isHook,

	AlwaysPrunes: true,
	Orphans:      "the annotation helm.sh/resource-policy: keep on each of them",
	Keep:         applier.HelmKeep,
}

var effects = applier.Effects{
	applier.Invalid: {Blocks: diag.BlocksSync, Text: "Helm would stop and install nothing"},
	applier.Refused: {Blocks: diag.BlocksObject,
		Text: "the apply of this object would fail, and with it the release"},
	applier.UnknownKind:    {Blocks: diag.BlocksSync},
	applier.UnknownVersion: {Blocks: diag.BlocksSync},
}

type behavior struct{ target.Basic }

func (behavior) Layout(*source.Package, settings.Settings) (target.Layout, error) {
	return layout{}, nil
}

// Apply takes a client-side apply for Helm 3's, which keeps the manifest in the release.
func (b behavior) Apply(t *target.Sync, o *target.Object) applier.Apply {
	apply := b.Basic.Apply(t, o)
	switch {
	case t.Declaration.Replace:
		apply.Method = applier.Replace
	case !t.ServerSide:
		apply.Method = applier.CreateOrUpdate
	}
	apply.DropsUnknownFields = apply.Method != applier.ServerSideApply
	apply.CreateOnly = isUnderCRDs(o.Object) && !t.Declaration.UpdatesCRDs
	return apply
}

// Prune keeps the files under crds/, which are no more part of a release than hooks are.
func (b behavior) Prune(t *target.Sync, id known.ID, live *manifest.Object) target.PruneAction {
	if live != nil && isUnderCRDs(live) {
		return target.Kept
	}
	return b.Basic.Prune(t, id, live)
}

type layout struct{ target.Flat }

// Select marks the objects whose template reads the cluster, or may put the revision in their names.
// A render finds nothing on the cluster, and always has revision 1.
func (l layout) Select(t *target.Sync) {
	l.Flat.Select(t)
	var file *manifest.File
	var readsCluster, readsRevision bool
	for _, o := range t.Declared {
		if o.Doc.File != file {
			file = o.Doc.File
			readsCluster = bytes.Contains(file.Data, []byte("lookup")) && lookupCall.Match(file.Data)
			readsRevision = bytes.Contains(file.Data, []byte(".Release.Revision"))
		}
		o.DiffersOnUpgrade = readsCluster || (readsRevision && strings.Contains(o.Name, "1"))
	}
}

var lookupCall = regexp.MustCompile(`\{\{[^}]*\blookup\s`)

func isHook(o *manifest.Object) bool { return o.HasAnnotation(known.HelmHook) }

func isUnderCRDs(o *manifest.Object) bool {
	name := "/" + o.Doc.File.Name
	return strings.Contains(name, "/crds/") && !strings.Contains(name, "templates/")
}

var order = applier.Order{
	StepOf: stepsOf("install"), UpgradeStepOf: stepsOf("upgrade"),
	WaitsFor:    func(o *manifest.Object) bool { return isHook(o) && (o.Kind == "Job" || o.Kind == "Pod") },
	LooksUpKind: func(o *manifest.Object) bool { return !isHook(o) },
	KindHelp: "move a CRD to the chart's crds/ directory, install the definition with a release of its own, " +
		"or make this object a post-install hook",
	Help: "make what it needs a hook of the same event with a lower helm.sh/hook-weight, " +
		"or make this object a hook that runs after the release",
}

// stepsOf returns the steps of an install or an upgrade.
func stepsOf(action string) func(*manifest.Object) applier.Step {
	return func(o *manifest.Object) applier.Step {
		// Hooks run one at a time, and those of one weight by name.
		hook := func(phase int, event string) applier.Step {
			weight := applier.HookWeight(o)
			name := fmt.Sprintf("the %s hooks of weight %d", event, weight)
			return applier.Step{Phase: phase, Wave: weight, Turn: o.Name, Name: name}
		}
		switch {
		case isUnderCRDs(o):
			return applier.Step{Phase: -1, Name: "the files under crds/"}
		case !isHook(o):
			return applier.Step{Phase: 1, Name: "the release itself"}
		case runsAt(o, "pre-"+action):
			return hook(0, "pre-"+action)
		case runsAt(o, "post-"+action):
			return hook(2, "post-"+action)
		default:
			return applier.Step{Phase: 3, Name: "the hooks of another event"}
		}
	}
}

func runsAt(hook *manifest.Object, event string) bool {
	return slices.ContainsFunc(applier.ListIn(hook, known.HelmHook), func(listed string) bool {
		return strings.EqualFold(listed, event)
	})
}
