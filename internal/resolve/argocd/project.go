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
)

// projects are the specs of the AppProjects that have one name. Which of them
// an Application gets is not known, so what any permits is permitted.
type projects []field

func (argo *instance) projectsNamed(name string) (specs projects) {
	if applied := argo.applied(known.AppProject, name); applied != nil {
		return projects{rootOf(applied).get("spec")}
	}
	for _, project := range argo.written(known.AppProject, name) {
		specs = append(specs, rootOf(project).get("spec"))
	}
	return specs
}

func (p projects) permit(permits func(project field) bool) bool {
	return slices.ContainsFunc(p, permits)
}

func (a *application) checkProject(argo *instance, to cluster) {
	name := cmp.Or(a.text("spec", "project"), "default")
	project := argo.projectsNamed(name)
	// Global projects add permissions to others.
	if len(project) == 0 || argo.config().sets("globalProjects", "") {
		return
	}
	where := "the AppProject " + name + " in " + project[0].object.Where()
	for _, source := range a.sources() {
		if !project.permit(func(p field) bool { return permitsSource(p, source.text("repoURL")) }) {
			a.fault(ProjectForbids, source.get("repoURL"), "the project "+name+" does not permit this repository", "add it to sourceRepos of "+where)
		}
	}
	own := a.text("spec", "destination", "namespace")
	permitsNamespace := func(namespace string) bool {
		return project.permit(func(p field) bool { return permitsDestination(p, to, namespace) })
	}
	reached := permitsNamespace(own)
	if !reached {
		at, what := a.get("spec", "destination"), "this cluster"
		if own != "" && project.permit(func(p field) bool { return permitsCluster(p, to) }) {
			at, what = at.get("namespace"), "the namespace "+own+" on this cluster"
		} else if own == "" {
			what += " without a namespace"
		}
		a.fault(ProjectForbids, at, "the project "+name+" does not permit "+what, "add it to destinations of "+where)
	}
	// Without metadata to manage, Argo CD leaves a namespace alone once it exists.
	if managed := a.get("spec", "syncPolicy", "managedNamespaceMetadata"); managed.IsSet() && a.sync.CreatesNamespace && own != "" &&
		!project.permit(func(p field) bool { return permitsKind(p, known.ID{GroupKind: known.Namespace, Name: own}, false) }) {
		a.fault(ProjectForbids, managed, "the project "+name+" does not permit the Namespace that this manages", "add it to clusterResourceWhitelist of "+where)
	}
	a.sync.Forbids = func(id known.ID, namespaced bool) *diag.Diagnostic {
		switch {
		case !project.permit(func(p field) bool { return permitsKind(p, id, namespaced) }):
			return &diag.Diagnostic{
				Path: diag.AtKind, Group: id.GroupKind.String(),
				Message: fmt.Sprintf("the project %s does not permit the kind %s", name, id.Kind),
				Help:    fmt.Sprintf("permit it by %sWhitelist and %[1]sBlacklist of %s", kindListPrefix(namespaced), where),
			}
		case namespaced && reached && id.Namespace != "" && id.Namespace != own && !permitsNamespace(id.Namespace):
			return &diag.Diagnostic{
				Path: diag.AtNamespace, Group: id.Namespace, Help: "change the namespace, or add it to destinations of " + where,
				Message: fmt.Sprintf("the project %s does not permit the namespace %s", name, id.Namespace),
			}
		default:
			return nil
		}
	}
}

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

func permitsSource(project field, url string) (permitted bool) {
	for _, pattern := range project.texts("sourceRepos") {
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

func permitsCluster(project field, to cluster) bool {
	return slices.ContainsFunc(project.each("destinations"), func(entry field) bool {
		return mayMatch(entry.text("name"), to.name) || mayMatch(entry.text("server"), to.server)
	})
}

func permitsDestination(project field, to cluster, namespace string) (permitted bool) {
	for _, entry := range project.each("destinations") {
		name, server, namespaces := entry.text("name"), entry.text("server"), entry.text("namespace")
		byName, byServer, byNamespace := mayMatch(name, to.name), mayMatch(server, to.server), matchesEntry(namespaces, namespace)
		surelyByServer := byServer && (to.server != "" || server == "*")
		switch {
		case (byName || byServer) && byNamespace:
			permitted = true
		case !byName && denies(name), !byServer && denies(server) && byNamespace, !byNamespace && denies(namespaces) && surelyByServer:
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
func permitsKind(project field, id known.ID, namespaced bool) bool {
	lists := func(entry field) bool {
		fits := func(key, text string) bool {
			matched, _ := path.Match(entry.text(key), text)
			return matched
		}
		return fits("group", id.Group) && fits("kind", id.Kind) && (namespaced || entry.text("name") == "" || fits("name", id.Name))
	}
	whitelist, blacklist := project.get(kindListPrefix(namespaced)+"Whitelist"), project.get(kindListPrefix(namespaced)+"Blacklist")
	return (namespaced && !whitelist.IsSet() || slices.ContainsFunc(whitelist.each(), lists)) && !slices.ContainsFunc(blacklist.each(), lists)
}
