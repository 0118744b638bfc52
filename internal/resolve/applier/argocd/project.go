package argocd

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

// projects are the AppProjects that have one name. Which of them
// an Application gets is not known, so what any permits is permitted.
type projects []*projectObject

func (argo *instance) projectsNamed(name string) (found projects) {
	if applied := argo.applied(known.AppProject, name); applied != nil {
		return projects{new(manifest.Bind[projectObject](applied.Root()))}
	}
	for _, project := range argo.Named(known.AppProject, name) {
		found = append(found, new(manifest.Bind[projectObject](project.Root())))
	}
	return found
}

func (p projects) permit(permits func(project *projectObject) bool) bool {
	return slices.ContainsFunc(p, permits)
}

func (a *application) checkProject(argo *instance, to cluster) {
	name := cmp.Or(a.Spec.Project, "default")
	project := argo.projectsNamed(name)
	if len(project) == 0 || !argo.addGlobalProjects(project) {
		return
	}
	where := "the AppProject " + name + " in " + project[0].Self.Owner.Where()
	for _, source := range a.sources() {
		if !project.permit(func(p *projectObject) bool { return permitsSource(p, source.RepoURL.Value()) }) {
			a.fault(ProjectForbids, source.RepoURL, "the project "+name+" does not permit this repository",
				"add it to sourceRepos of "+where)
		}
	}
	own := a.Spec.Destination.Namespace.Value()
	permitsNamespace := func(namespace string) bool {
		return project.permit(func(p *projectObject) bool { return permitsDestination(p, to, namespace) })
	}
	reached := permitsNamespace(own)
	if !reached {
		at, what := a.Spec.Destination.Self, "this cluster"
		if own != "" && project.permit(func(p *projectObject) bool { return permitsCluster(p, to) }) {
			at, what = a.Spec.Destination.Namespace, "the namespace "+own+" on this cluster"
		} else if own == "" {
			what += " without a namespace"
		}
		a.fault(ProjectForbids, at, "the project "+name+" does not permit "+what, "add it to destinations of "+where)
	}
	// Without metadata to manage, Argo CD leaves a namespace alone once it exists.
	managed, ownID := a.Spec.SyncPolicy.ManagedNamespaceMetadata, known.ID{GroupKind: known.Namespace, Name: own}
	if managed.IsSet() && a.sync.CreatesNamespace && own != "" &&
		!project.permit(func(p *projectObject) bool { return permitsKind(p, ownID, false) }) {
		a.fault(ProjectForbids, managed, "the project "+name+" does not permit the Namespace that this manages",
			"add it to clusterResourceWhitelist of "+where)
	}
	a.policy.permissions = &permissions{
		projects: project, name: name, where: where, to: to, namespace: own, reached: reached,
	}
}

// permissions is what a project lets one Application apply.
type permissions struct {
	projects
	// name and where are the project's, for messages.
	name, where string
	// to and namespace are the destination, and reached is set if the project permits that.
	to        cluster
	namespace string
	reached   bool
}

// Forbidden says why the sync's project does not let it apply an object, or returns nil.
func Forbidden(t *target.Sync, id known.ID, namespaced bool) *diag.Finding {
	p := policyOf(t.Declaration).permissions
	if p == nil {
		return nil
	}
	if !p.permit(func(project *projectObject) bool { return permitsKind(project, id, namespaced) }) {
		return &diag.Finding{
			Path: diag.AtKind, Group: id.GroupKind.String(),
			Message: fmt.Sprintf("the project %s does not permit the kind %s", p.name, id.Kind),
			Help:    fmt.Sprintf("permit it by %sWhitelist and %[1]sBlacklist of %s", kindListPrefix(namespaced), p.where),
		}
	}
	goesElsewhere := namespaced && p.reached && id.Namespace != "" && id.Namespace != p.namespace
	permits := func(project *projectObject) bool { return permitsDestination(project, p.to, id.Namespace) }
	if !goesElsewhere || p.permit(permits) {
		return nil
	}
	return &diag.Finding{
		Path: diag.AtNamespace, Group: id.Namespace, Help: "change the namespace, or add it to destinations of " + p.where,
		Message: fmt.Sprintf("the project %s does not permit the namespace %s", p.name, id.Namespace),
	}
}

// ManagesNamespace reports whether the sync applies managedNamespaceMetadata to its namespace.
func ManagesNamespace(t *target.Sync) bool { return policyOf(t.Declaration).managedNamespace != nil }

// maxGlob bounds the wildcards of a pattern, since matching may take exponential time.
const maxGlob = 16

// matches takes a pattern that does not compile for one that matches nothing, as Argo CD does.
func matches(pattern, text string, separators ...rune) (matched bool) {
	// The library panics on some patterns that it compiles.
	defer func() { _ = recover() }()
	if strings.Count(pattern, "*")+strings.Count(pattern, "{") > maxGlob {
		return true
	}
	compiled, err := glob.Compile(pattern, separators...)
	return err == nil && compiled.Match(text)
}

func denies(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// matchesEntry is matches for a project, where a ! negates.
func matchesEntry(pattern, text string, separators ...rune) bool {
	if denies(pattern) {
		return !matches(pattern[1:], text, separators...)
	}
	return pattern == "*" || matches(pattern, text, separators...)
}

var scpLike = regexp.MustCompile(`^(!?[^/:@]*@[^/:]+):`)

// normalizeURL spells a repository, or a pattern of them, as Argo CD compares it.
func normalizeURL(url string) string {
	url = scpLike.ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "$1/")
	return strings.Replace(strings.TrimSuffix(url, ".git"), "ssh://", "", 1)
}

func permitsSource(project *projectObject, url string) (permitted bool) {
	for _, pattern := range project.Spec.SourceRepos {
		if matchesEntry(normalizeURL(pattern), normalizeURL(url), '/') {
			permitted = true
		} else if denies(pattern) {
			return false
		}
	}
	return permitted
}

// mayMatch gives a cluster's unknown name or server the benefit of the doubt.
func mayMatch(pattern, text string) bool {
	return pattern != "" && (text == "" || matchesEntry(pattern, text))
}

func permitsCluster(project *projectObject, to cluster) bool {
	return slices.ContainsFunc(project.Spec.Destinations, func(entry destinationPattern) bool {
		return mayMatch(entry.Name, to.name) || mayMatch(entry.Server, to.server)
	})
}

func permitsDestination(project *projectObject, to cluster, namespace string) (permitted bool) {
	for _, entry := range project.Spec.Destinations {
		name, server, namespaces := entry.Name, entry.Server, entry.Namespace
		byName, byServer := mayMatch(name, to.name), mayMatch(server, to.server)
		byNamespace := matchesEntry(namespaces, namespace)
		surelyByServer := byServer && (to.server != "" || server == "*")
		switch {
		case (byName || byServer) && byNamespace:
			permitted = true
		case !byName && denies(name),
			!byServer && denies(server) && byNamespace,
			!byNamespace && denies(namespaces) && surelyByServer:
			return false
		}
	}
	return permitted
}

func kindListPrefix(namespaced bool) string {
	if namespaced {
		return "namespaceResource"
	}
	return "clusterResource"
}

// permitsKind permits every namespaced kind unless there is a whitelist, and no other unless it is on one.
func permitsKind(project *projectObject, id known.ID, namespaced bool) bool {
	fits := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text)
		return matched
	}
	lists := func(entry kindPattern) bool {
		fitsName := namespaced || entry.Name == "" || fits(entry.Name, id.Name)
		return fits(entry.Group, id.Group) && fits(entry.Kind, id.Kind) && fitsName
	}
	spec := &project.Spec
	if !namespaced {
		return slices.ContainsFunc(spec.ClusterResourceWhitelist, lists) &&
			!slices.ContainsFunc(spec.ClusterResourceBlacklist, lists)
	}
	isWhitelisted := spec.NamespaceResourceWhitelist == nil || slices.ContainsFunc(*spec.NamespaceResourceWhitelist, lists)
	return isWhitelisted && !slices.ContainsFunc(spec.NamespaceResourceBlacklist, lists)
}
