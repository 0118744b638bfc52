// Package argocd follows Argo CD's Applications and ApplicationSets to what they apply.
package argocd

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// The rules that report what shows as an object is followed.
const (
	InvalidApplication    diag.RuleID = "invalid-application"
	InvalidApplicationSet diag.RuleID = "invalid-application-set"
	ProjectForbids        diag.RuleID = "project-forbids"
	OutsideFile           diag.RuleID = "outside-file"
)

// Applications follows an Application.
var Applications = follow.Follower{
	Kind:    known.Application,
	Applier: applier.ArgoCD,
	Sources: func(object *manifest.Object) []follow.Source { return newApplication(object).gitSources() },
	Follow: func(ctx follow.Context, object *manifest.Object) []follow.Sync {
		return []follow.Sync{newApplication(object).follow(newInstance(ctx, object))}
	},
}

// application is an Application, as written or as generated.
type application struct {
	field
	// declared gives the field of the declaring object that a field of the Application comes from.
	declared func(diag.Path) diag.Path
	sync     follow.Sync
}

func newApplication(object *manifest.Object) *application {
	return &application{field: rootOf(object), declared: func(path diag.Path) diag.Path { return path }}
}

func (a *application) sources() []field {
	if sources := a.each("spec", "sources"); len(sources) > 0 {
		return sources
	}
	return []field{a.get("spec", "source")}
}

// gitSources returns the sources that are directories, and not charts of a registry.
func (a *application) gitSources() (sources []follow.Source) {
	for _, source := range a.sources() {
		if !isRemoteChart(source) && source.text("repoURL") != "" && source.text("path")+source.text("ref") != "" {
			sources = append(sources, a.locationOf(source))
		}
	}
	return sources
}

func (a *application) locationOf(source field) follow.Source {
	url := source.text("repoURL")
	return follow.Source{
		Key: url, URL: url, Artifact: strings.HasPrefix(url, "oci://"),
		Path: cmp.Or(source.text("path"), "."), Field: a.declared(source.path.Key("path")),
	}
}

func (a *application) follow(argo *instance) follow.Sync {
	a.sync = follow.Sync{Applier: applier.ArgoCD}
	a.sync.Name = known.Application.Kind + " " + path.Join(a.object.Namespace, a.object.Name)
	a.sync.Field = a.declared(a.sources()[0].path)
	a.readPolicy()
	if a.Get("spec", "sourceHydrator").IsSet() {
		a.sync.Unchecked = &diag.Unchecked{Why: "Argo CD's source hydrator makes its manifests", Help: "check the branch that the hydrator writes"}
		return a.sync
	}
	if a.sync.Unchecked = unknownIn(a.object, "source", "sources", "destination"); a.sync.Unchecked != nil {
		return a.sync
	}
	if a.checkDestination() && a.checkSources() {
		to := argo.clusterAt(a.get("spec", "destination"))
		a.sync.Destination = to.destination()
		a.checkProject(argo, to)
		a.readSources(argo)
	}
	return a.sync
}

// unknownIn says why an object cannot be followed, if only the cluster knows a value in one of these fields of its spec.
func unknownIn(object *manifest.Object, keys ...string) *diag.Unchecked {
	if !slices.ContainsFunc(keys, func(key string) bool { return object.Doc.Unknown.Touches(diag.At("spec", key)) }) {
		return nil
	}
	return &diag.Unchecked{Why: "it has a variable whose value only the cluster knows", Help: "give the variable a value in the repository"}
}

// readPolicy takes over what the Application says of applying and pruning.
func (a *application) readPolicy() {
	options := a.texts("spec", "syncPolicy", "syncOptions")
	has := func(option string) bool { return slices.Contains(options, option) }
	automated := a.Get("spec", "syncPolicy", "automated")
	enabled := !automated.Get("enabled").IsSet() || automated.Get("enabled").Bool()
	a.sync.Prune = enabled && automated.Get("prune").Bool() && !has("Prune=false") && !has("Prune=confirm")
	a.sync.PruneOnRemoval = !has("Delete=false") && !has("Delete=confirm") && slices.ContainsFunc(a.texts("metadata", "finalizers"), func(finalizer string) bool {
		return strings.HasPrefix(finalizer, resourcesFinalizer)
	})
	a.sync.Replace, a.sync.CreatesNamespace = has("Replace=true"), has("CreateNamespace=true")
	a.sync.SkipsMissingKinds = has("SkipDryRunOnMissingResource=true")
	namespace, serverSide := a.readNamespace(), has("ServerSideApply=true")
	a.sync.Configure = func(s *settings.Settings) { s.Namespace, s.ServerSide = namespace, &serverSide }
}

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// readNamespace returns the destination's namespace, or "" if it has no valid one.
func (a *application) readNamespace() string {
	namespace := a.get("spec", "destination", "namespace")
	if namespace.text() == "" || len(validation.IsDNS1123Label(namespace.text())) == 0 {
		return namespace.text()
	}
	a.sync.InvalidNamespace = &diag.Diagnostic{
		Path:    a.declared(namespace.path),
		Message: fmt.Sprintf("the destination's namespace %.80q is not the name of a namespace", namespace.text()),
		Help:    "use at most 63 lower-case letters, digits and dashes",
	}
	return ""
}

// fault records an error at a field of the Application. It returns false, for a check to pass on.
func (a *application) fault(rule diag.RuleID, at field, message, help string) bool {
	a.sync.Faults = append(a.sync.Faults, diag.Diagnostic{Rule: rule, Path: a.declared(at.path), Message: message, Help: help})
	return false
}

func (a *application) checkDestination() bool {
	destination := a.get("spec", "destination")
	switch server, name := destination.text("server"), destination.text("name"); {
	case server != "" && name != "":
		return a.fault(InvalidApplication, destination.get("name"), "the destination has both a server and a name", "keep one of them")
	case server == "" && name == "":
		return a.fault(InvalidApplication, destination, "the destination has neither a server nor a name", "set name: in-cluster for Argo CD's own cluster")
	}
	return true
}

func (a *application) checkSources() bool {
	sound, several, refs := true, len(a.each("spec", "sources")) > 0, map[string]bool{}
	for _, source := range a.sources() {
		switch ref := source.text("ref"); {
		case !source.IsSet():
			sound = a.fault(InvalidApplication, source, "the Application has no source", "set source or sources")
		case source.text("repoURL") == "":
			sound = a.fault(InvalidApplication, source, "the source has no repoURL", "set it")
		case source.text("path") == "" && source.text("chart") == "" && (!several || ref == ""):
			sound = a.fault(InvalidApplication, source, "the source has neither a path nor a chart", "set one; the top of a repository is path: .")
		case source.text("chart") != "" && source.text("targetRevision") == "":
			sound = a.fault(InvalidApplication, source.get("targetRevision"), "a chart needs a targetRevision", "set it to the chart's version")
		case ref != "" && refs[ref]:
			sound = a.fault(InvalidApplication, source.get("ref"), "two sources have the ref "+ref, "rename one")
		case path.IsAbs(source.text("path")) && source.text("chart") == "":
			sound = a.fault(InvalidApplication, source.get("path"), "the path is absolute", "take off its first slash; it starts at the top of the repository")
		}
		refs[source.text("ref")] = true
	}
	return sound
}
