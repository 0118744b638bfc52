package argocd

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

// policy is what an Application and Argo CD's own settings say of how its objects are applied.
type policy struct {
	// namespace is that of the Application itself. isLocal is set if it applies to Argo CD's own cluster.
	namespace string
	isLocal   bool
	options   []string
	// fromPlaceholders is set if it comes, however indirectly, from a chart that lacked its real values.
	fromPlaceholders bool
	// ignored is empty unless the Application has RespectIgnoreDifferences.
	ignored []ignoredFields
	// filters has one for each argocd-cm that may be the cluster's, and server is the destination's address.
	filters []resourceFilter
	server  string
	// permissions is nil if no project restricts the Application.
	permissions *permissions
	// managedNamespace is what managedNamespaceMetadata makes, or nil.
	managedNamespace *manifest.Object
}

// Applier implements follow.Policy.
func (*policy) Applier() applier.Name { return applier.ArgoCD }

var noPolicy policy

// policyOf returns the zero value for a sync that no Application declares.
func policyOf(d *follow.Declaration) *policy {
	if own, isOwn := d.Policy.(*policy); isOwn {
		return own
	}
	return &noPolicy
}

func (p *policy) has(option string) bool { return slices.Contains(p.options, option) }

// HasOption reports whether the sync's Application has an entry in syncOptions.
func HasOption(t *target.Sync, option string) bool { return policyOf(t.Declaration).has(option) }

// readSettings takes over what argocd-cm says of the Application's objects.
func (a *application) readSettings(argo *instance, to cluster) {
	a.policy.isLocal, a.policy.server, a.policy.filters = to.server == inCluster.server, to.server, argo.filters()
	if a.policy.has("RespectIgnoreDifferences=true") {
		a.policy.ignored = slices.Concat(a.Spec.IgnoreDifferences, argo.config().ignoredFields())
	}
	if name := a.object.Name; len(name) > validation.LabelValueMaxLength && argo.tracksByLabel() {
		const format = "Argo CD puts the Application's name in a label of each object, and it has %d characters"
		a.fault(InvalidApplication, a.Metadata.Name, fmt.Sprintf(format, len(name)),
			"shorten it to 63, or set application.resourceTrackingMethod to annotation in argocd-cm")
	}
}

// readManagedNamespace checks managedNamespaceMetadata, and notes the Namespace that it makes.
func (a *application) readManagedNamespace() {
	managed, name := a.Spec.SyncPolicy.ManagedNamespaceMetadata, a.Spec.Destination.Namespace.Value()
	if isZero(managed.Node) || name == "" {
		return
	}
	if !a.sync.CreatesNamespace {
		a.warn(InvalidApplication, managed, "managedNamespaceMetadata has no effect without CreateNamespace=true",
			"add that to syncOptions, or declare the Namespace among the Application's objects")
		return
	}
	for _, f := range metadataFaults(managed) {
		a.fault(InvalidApplication, f.at, "the managed Namespace is invalid: "+f.problem, f.help)
	}
	content := map[string]any{
		"apiVersion": "v1", "kind": known.Namespace.Kind,
		"metadata": mergePatch(managed.Object(), map[string]any{"name": name}),
	}
	a.policy.managedNamespace = manifest.Derive(a.object.Doc.File, content, func(path diag.Path) manifest.Site {
		return a.object.Site(slices.Concat(managed.Path, path[min(len(path), 1):]))
	})
}

// metadataFault is a label or an annotation that the server refuses.
type metadataFault struct {
	at            manifest.Field
	problem, help string
}

// metadataFaults checks the labels and annotations below a field. Their types are left to its schema.
func metadataFaults(metadata manifest.Field) (faults []metadataFault) {
	isKnown := func(entry manifest.Field) bool {
		return metadata.Owner == nil || !metadata.Owner.Doc.Unknown.Touches(entry.Path)
	}
	const keyHelp = "use at most 63 letters, digits, dashes, dots and underscores, after an optional DOMAIN/"
	for _, label := range metadata.Child("labels").Entries() {
		switch {
		case !isKnown(label):
		case len(validation.IsQualifiedName(label.Key)) > 0:
			faults = append(faults, metadataFault{label, fmt.Sprintf("%.80q is not a valid label key", label.Key), keyHelp})
		case len(validation.IsValidLabelValue(label.Str())) > 0:
			faults = append(faults, metadataFault{
				label, fmt.Sprintf("the label %s has the invalid value %.80q", label.Key, label.Text),
				"use at most 63 letters, digits, dashes, dots and underscores, or make it an annotation",
			})
		}
	}
	for _, annotation := range metadata.Child("annotations").Entries() {
		if isKnown(annotation) && len(validation.IsQualifiedName(strings.ToLower(annotation.Key))) > 0 {
			problem := fmt.Sprintf("%.80q is not a valid annotation key", annotation.Key)
			faults = append(faults, metadataFault{annotation, problem, keyHelp})
		}
	}
	return faults
}

// checkWatched warns of an Application that its parent puts outside the namespace that Argo CD reads.
func (a *application) checkWatched(argo *instance) {
	parent, own := policyOf(argo.Parent()), a.object.Namespace
	if !parent.isLocal || parent.namespace == "" || own == "" || own == parent.namespace || argo.mayWatch(own) {
		return
	}
	if a.policy.fromPlaceholders || a.object.Doc.Unknown.Touches(diag.AtNamespace) {
		return
	}
	const format = "this goes to the namespace %s, but Argo CD reads only %s, so it would never be synced"
	a.sync.Faults = append(a.sync.Faults, diag.Finding{
		Rule: UnwatchedApplication, Path: diag.AtNamespace, Message: fmt.Sprintf(format, own, parent.namespace),
		Help: "set metadata.namespace to " + parent.namespace + ", or add " + own +
			" to application.namespaces in argocd-cmd-params-cm",
	})
}

// mayWatch reports whether the repository shows a sign that some Argo CD reads a further namespace.
func (argo *instance) mayWatch(namespace string) bool {
	isNamedForIt := strings.Contains(namespace, "argo") || strings.Contains(namespace, "gitops")
	return isNamedForIt || len(argo.Passages("application.namespaces")) > 0 || len(argo.Passages("sourceNamespaces")) > 0
}
