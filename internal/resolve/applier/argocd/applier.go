package argocd

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	plain "github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, behavior{target.Basic{Effects: effects}}) }

// profile is that of the application controller, as of Argo CD 3.
var profile = applier.Profile{
	Name: applier.ArgoCD, Title: "Argo CD",

	ReadsFile:        applier.ExceptKptfile,
	Parse:            parseOptions,
	RendersCharts:    true,
	SendsLocalConfig: true,
	Skips:            func(o *manifest.Object) bool { return len(phasesOf(o)) == 0 },
	Hooks: applier.Hooks{
		known.ArgoHook: slices.Concat(phaseNames, []string{"Skip"}),
		known.HelmHook: slices.Concat(known.HelmEvents, []string{"crd-install"}),
	},
	DropsNullIn: []string{"labels"},

	DropsStrayNamespace: true, AllowsOtherNamespaces: true, NeedsNamespace: true,
	Duplicates: applier.DuplicatesOverride,

	Order:         order,
	FieldManagers: []string{"argocd-controller"},
	Annotations:   []string{"argocd.argoproj.io/tracking-id"},
	Recreates:     isRecreated,

	Orphans: "no resources-finalizer, or with preserveResourcesOnDeletion in an ApplicationSet",
	Keep:    applier.Annotation{Key: known.ArgoSyncOptions, Value: "Prune=false"},
}

var effects = applier.Effects{
	applier.Invalid: {Blocks: diag.BlocksSync, Text: "Argo CD would apply nothing of the Application"},
	applier.Refused: {
		Blocks: diag.BlocksObject, Text: "the apply of this object would fail, and the sync stop after its wave",
	},
	applier.UnknownKind:    {Blocks: diag.BlocksSync},
	applier.UnknownVersion: {Blocks: diag.BlocksSync},
}

type behavior struct{ target.Basic }

func (behavior) Followers() []follow.Follower {
	return []follow.Follower{Applications, ApplicationSets}
}

// Renderer builds a kustomization with the options of argocd-cm. If Argo CD is only assumed to apply
// the directory, a plugin may build it, so those options do not count.
func (b behavior) Renderer(dir follow.Directory) render.Renderer {
	if dir.ApplierIsSet && dir.HasKustomization() {
		return Build(dir.Path, dir.Index)
	}
	return b.Basic.Renderer(dir)
}

func (behavior) Layout(pkg *plain.Package, _ settings.Settings) (target.Layout, error) {
	skipped := map[*manifest.File]bool{}
	for _, document := range pkg.Documents {
		if _, asked := skipped[document.File]; !asked && !document.File.Explicit && !document.Rendered {
			skipped[document.File] = skipsFile(document.File)
		}
	}
	return layout{skipped: skipped}, nil
}

func (b behavior) Apply(t *target.Sync, o *target.Object) applier.Apply {
	apply := b.Basic.Apply(t, o)
	switch {
	case t.Declaration.Replace || HasSyncOption(o.Object, "Replace=true"):
		apply.Method = applier.Replace
	case HasSyncOption(o.Object, "ServerSideApply=false"):
		apply.Method = applier.ClientSideApply
	case HasSyncOption(o.Object, "ServerSideApply=true"):
		apply.Method = applier.ServerSideApply
	}
	apply.GeneratesName = isHook(o.Object) || apply.Method == applier.Replace
	apply.DropsUnknownFields = apply.Method != applier.ServerSideApply
	apply.Force = HasSyncOption(o.Object, "Force=true") || reconcilesBinding(t, o, apply.Method)
	apply.KeepsLive = policyOf(t.Declaration).keptFields(o, t.Settings.Namespace)
	apply.ComparesByKey = t.ServerSide
	apply.ServerSideHelp = serverSideHelp
	return apply
}

// reconcilesBinding reports whether kubectl auth reconcile runs first, which recreates a binding whose role changes.
func reconcilesBinding(t *target.Sync, o *target.Object, method applier.Method) bool {
	if !t.KnowsPast() || (!o.Is(known.RoleBinding) && !o.Is(known.ClusterRoleBinding)) {
		return false
	}
	if method == applier.ServerSideApply {
		return slices.ContainsFunc(versionsShown(t.Passages), reconcilesServerSide)
	}
	return method == applier.ClientSideApply
}

const serverSideHelp = "add ServerSideApply=true to the Application's syncOptions, or to the object's annotation " +
	known.ArgoSyncOptions

// Prune goes by the option Prune for an object that leaves its Application, and by Delete if the Application goes.
func (behavior) Prune(t *target.Sync, _ known.ID, live *manifest.Object) target.PruneAction {
	if live == nil {
		return target.Deleted
	}
	if !t.Declaration.Removed {
		return target.KeptIf(isHook(live) || HasSyncOption(live, "Prune=false") || HasSyncOption(live, "Prune=confirm"))
	}
	isMarked := HasSyncOption(live, "Delete=false") || HasSyncOption(live, "Delete=confirm")
	return target.KeptIf(isMarked || isHook(live) || live.Is(known.CRD) || applier.HelmKeep.On(live))
}

type layout struct {
	target.Flat
	skipped map[*manifest.File]bool
}

func (l layout) Reads(file *manifest.File) bool { return !l.skipped[file] }

// Select leaves out the kinds that Argo CD excludes, and shows the managed Namespace to admission.
func (l layout) Select(t *target.Sync) {
	l.Flat.Select(t)
	excluded := map[schema.GroupKind]bool{}
	for _, o := range t.Declared {
		kind := o.GroupKind()
		if _, seen := excluded[kind]; !seen {
			excluded[kind] = ExclusionOf(t, kind) != NotExcluded
		}
		o.Unsent = excluded[kind]
	}
	if managed := policyOf(t.Declaration).managedNamespace; managed != nil {
		t.All = append(t.All, &target.Object{Object: managed, Local: true})
	}
}

// Place sends only the last of the objects that share an identity.
func (l layout) Place(t *target.Sync) error {
	err := l.Flat.Place(t)
	for same := range t.Duplicates() {
		for _, earlier := range same[:len(same)-1] {
			earlier.Unsent = earlier.Unsent || earlier.Name != ""
		}
	}
	return err
}

var parseOptions = manifest.ParseOptions{AnyKindIsList: true}

// skipsFile passes over a marked file, and YAML whose first document is no object, unless it looks like a manifest.
func skipsFile(file *manifest.File) bool {
	has := func(text string) bool { return bytes.Contains(file.Data, []byte(text)) }
	if has("+argocd:skip-file-rendering") {
		return true
	}
	if file.IsJSON() || has("apiVersion:") && has("kind:") && has("metadata:") {
		return false
	}
	for _, document := range new(*file).Documents() {
		document = document.Parse(parseOptions)
		if len(document.Objects) > 0 || document.PastLimit() != nil {
			return false
		}
		if len(document.Defects) > 0 {
			// The decoder asks only for a kind.
			return document.Defects[0].Cause != manifest.NoAPIVersion
		}
	}
	return false
}

// HasSyncOption reports whether an object's own annotation has the option.
func HasSyncOption(o *manifest.Object, option string) bool {
	return slices.Contains(applier.ListIn(o, known.ArgoSyncOptions), option)
}
