// Package argocd follows Argo CD's Applications and ApplicationSets to what they apply.
package argocd

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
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
	EmptyGenerator        diag.RuleID = "empty-generator"
	UnwatchedApplication  diag.RuleID = "unwatched-application"
	OutsideFile           diag.RuleID = "outside-file"
)

// Applications follows an Application.
var Applications = follow.Follower{
	Kind:    known.Application,
	Applier: applier.ArgoCD,
	Sources: func(object *manifest.Object) []follow.Source { return newApplication(object).gitSources() },
	IsPatch: isPatch,
	Follow: func(ctx follow.Context, object *manifest.Object) []follow.Sync {
		return []follow.Sync{newApplication(object).follow(newInstance(ctx, object))}
	},
}

var isPatch = follow.LacksSeveral("project", "destination", "repoURL")

// application is an Application, as written or as generated.
type application struct {
	applicationObject
	object *manifest.Object
	// declared gives the field of the declaring object that a field of the Application comes from.
	declared func(diag.Path) diag.Path
	sync     follow.Sync
	policy   *policy
	// missingParameters are the warnings of a generated one.
	missingParameters []diag.Finding
	// partial is set on the template of a generator that knvet cannot run, with placeholders for its parameters.
	partial bool
}

func newApplication(object *manifest.Object) *application {
	return applicationAt(object.Root())
}

// applicationAt reads an Application, or the template of one, where it is written.
func applicationAt(at manifest.Field) *application {
	return &application{
		applicationObject: manifest.Bind[applicationObject](at), object: at.Owner,
		declared: func(path diag.Path) diag.Path { return path },
	}
}

func (a *application) sources() []sourceSpec {
	if len(a.Spec.Sources) > 0 {
		return a.Spec.Sources
	}
	return []sourceSpec{a.Spec.Source}
}

// gitSources returns the sources that are directories, and not charts of a registry.
func (a *application) gitSources() (sources []follow.Source) {
	for _, source := range a.sources() {
		if !isRemoteChart(source) && source.RepoURL.Value() != "" && source.Dir.Value()+source.Ref.Value() != "" {
			sources = append(sources, a.locationOf(source))
		}
	}
	return sources
}

func (a *application) locationOf(source sourceSpec) follow.Source {
	location := sourceAt(source.RepoURL.Value(), source.TargetRevision.Value())
	location.Path, location.Field = cmp.Or(source.Dir.Value(), "."), a.declared(source.Dir.Path)
	if source.TargetRevision.IsSet() {
		location.RevisionField = a.declared(source.TargetRevision.Path)
	}
	return location
}

func (a *application) follow(argo *instance) follow.Sync {
	a.sync = follow.Sync{Applier: applier.ArgoCD}
	a.sync.Name = known.Application.Kind + " " + path.Join(a.object.Namespace, a.object.Name)
	a.sync.Field = a.declared(a.sources()[0].Self.Path)
	a.readPolicy()
	a.policy.fromPlaceholders = policyOf(argo.Parent()).fromPlaceholders ||
		a.object.Doc.Doubts.Has(diag.ReleaseNameAssumed)
	a.checkWatched(argo)
	if a.Spec.SourceHydrator.IsSet() {
		a.sync.Unchecked = &diag.Unchecked{Why: "Argo CD's source hydrator makes its manifests",
			Help: "check the branch that the hydrator writes"}
		return a.sync
	}
	if a.sync.Unchecked = unknownIn(a.object, "source", "sources", "destination"); a.sync.Unchecked != nil {
		return a.sync
	}
	if a.checkDestination() && a.checkSources() {
		to := argo.clusterAt(a.Spec.Destination)
		a.sync.Destination = to.destination()
		a.readSettings(argo, to)
		a.readManagedNamespace()
		if !a.partial {
			a.checkProject(argo, to)
		}
		a.readSources(argo)
	}
	return a.sync
}

// unknownIn says why an object cannot be followed, if only the cluster knows a value in one of these
// fields of its spec.
func unknownIn(object *manifest.Object, keys ...string) *diag.Unchecked {
	if !slices.ContainsFunc(keys, func(key string) bool { return object.Doc.Unknown.Touches(diag.At("spec", key)) }) {
		return nil
	}
	return &diag.Unchecked{Why: "it has a variable whose value only the cluster knows",
		Help: "give the variable a value in the repository"}
}

// readPolicy takes over what the Application says of applying and pruning.
func (a *application) readPolicy() {
	a.policy = &policy{namespace: a.object.Namespace, options: a.Spec.SyncPolicy.SyncOptions}
	a.sync.Policy = a.policy
	has := a.policy.has
	automated := a.Spec.SyncPolicy.Automated
	enabled := automated.Enabled == nil || *automated.Enabled
	a.sync.Prune = enabled && automated.Prune && !has("Prune=false") && !has("Prune=confirm")
	cascades := slices.ContainsFunc(a.Metadata.Finalizers, func(finalizer string) bool {
		return strings.HasPrefix(finalizer, resourcesFinalizer)
	})
	a.sync.PruneOnRemoval = cascades && !has("Delete=false") && !has("Delete=confirm")
	a.sync.Replace, a.sync.CreatesNamespace = has("Replace=true"), has("CreateNamespace=true")
	a.sync.SkipsMissingKinds = has("SkipDryRunOnMissingResource=true")
	namespace, serverSide := a.readNamespace(), has("ServerSideApply=true")
	a.sync.Configure = func(s *settings.Settings) { s.Namespace, s.ServerSide = namespace, &serverSide }
}

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// readNamespace returns the destination's namespace, or "" if it has no valid one.
func (a *application) readNamespace() string {
	namespace := a.Spec.Destination.Namespace
	if namespace.Value() == "" || len(validation.IsDNS1123Label(namespace.Value())) == 0 {
		return namespace.Value()
	}
	a.sync.InvalidNamespace = &diag.Finding{
		Path:    a.declared(namespace.Path),
		Message: fmt.Sprintf("the destination's namespace %.80q is not the name of a namespace", namespace.Value()),
		Help:    "use at most 63 lower-case letters, digits and dashes",
	}
	return ""
}

// fault records an error at a field of the Application. It returns false, for a check to pass on.
func (a *application) fault(rule diag.RuleID, at manifest.Field, message, help string) bool {
	fault := diag.Finding{Rule: rule, Path: a.declared(at.Path), Message: message, Help: help}
	if a.policy.fromPlaceholders {
		fault.Doubts = fault.Doubts.With(diag.PlaceholderValues, "")
	}
	a.sync.Faults = append(a.sync.Faults, fault)
	return false
}

// warn records what Argo CD accepts, and then does not do as its author meant.
func (a *application) warn(rule diag.RuleID, at manifest.Field, message, help string) {
	a.fault(rule, at, message, help)
	a.sync.Faults[len(a.sync.Faults)-1].Accepted = true
}

func (a *application) checkDestination() bool {
	destination := a.Spec.Destination
	switch server, name := destination.Server, destination.Name.Value(); {
	case server != "" && name != "":
		return a.fault(InvalidApplication, destination.Name, "the destination has both a server and a name",
			"keep one of them")
	case server == "" && name == "":
		return a.fault(InvalidApplication, destination.Self, "the destination has neither a server nor a name",
			"set name: in-cluster for Argo CD's own cluster")
	}
	return true
}

var validRef = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (a *application) checkSources() bool {
	sound, refs := true, map[string]bool{}
	refuse := func(at manifest.Field, message, help string) { sound = a.fault(InvalidApplication, at, message, help) }
	for _, source := range a.sources() {
		dir, chart, ref := source.Dir.Value(), source.Chart.Value(), source.Ref.Value()
		givesValues := len(a.Spec.Sources) > 0 && ref != ""
		switch {
		case !source.Self.IsSet():
			refuse(source.Self, "the Application has no source", "set source or sources")
		case source.RepoURL.Value() == "":
			refuse(source.Self, "the source has no repoURL", "set it")
		case dir == "" && chart == "" && !givesValues:
			refuse(source.Self, "the source has neither a path nor a chart",
				"set one; the top of a repository is path: .")
		case chart != "" && source.TargetRevision.Value() == "":
			refuse(source.TargetRevision, "a chart needs a targetRevision", "set it to the chart's version")
		case givesValues && !validRef.MatchString(ref):
			refuse(source.Ref, "a ref may have only letters, digits, dashes and underscores", "rename it")
		case ref != "" && refs[ref]:
			refuse(source.Ref, "two sources have the ref "+ref, "rename one")
		case path.IsAbs(dir) && chart == "":
			refuse(source.Dir, "the path is absolute", "take off its first slash; it starts at the top of the repository")
		}
		refs[ref] = true
	}
	return sound
}
