package reference

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
)

// index holds the references of one cluster.
type index struct {
	cluster *target.Cluster
	// checked holds the references that the rules look at.
	checked map[*target.Sync][]use
	// used holds what something refers to, once with the reference's namespace and once with a wildcard.
	used map[usage]bool
	// waiting holds, for each object that an applier needs, the syncs that cannot start without it.
	waiting map[waitingSync]bool
	// declared holds the syncs by the objects that declare them.
	declared map[known.ID]*target.Sync
	// makers holds the names of the unread releases and the custom resources, after which more may be named.
	makers map[known.ID]target.ClusterObject
	// isWhole is set if Flux is followed from where it starts, so that all its syncs are in sight.
	isWhole bool
	// entryDirs are those of the entry points that are single files. The files beside one are applied with it.
	entryDirs map[string]bool

	candidates memo.Map[known.ID, *candidates]
	parts      memo.Map[known.ID, providedParts]
}

// use is a reference, with the object that has it.
type use struct {
	*Reference
	from target.ClusterObject
}

type usage struct {
	id      known.ID
	isBound bool
}

type waitingSync struct {
	sync  *target.Sync
	needs known.ID
}

var indexOf = target.PerCluster(newIndex)

func newIndex(c *target.Cluster) *index {
	x := &index{
		cluster: c, checked: map[*target.Sync][]use{}, used: map[usage]bool{}, waiting: map[waitingSync]bool{},
		declared: map[known.ID]*target.Sync{}, makers: map[known.ID]target.ClusterObject{},
		entryDirs: map[string]bool{},
	}
	for _, t := range c.Syncs {
		if t.Declaration.Object == nil && len(t.Documents) > 0 && t.Documents[0].File.Path == t.Declaration.Name {
			x.entryDirs[path.Dir(t.Declaration.Name)] = true
		}
		if o := t.Declaration.Object; o != nil {
			x.declared[known.ID{GroupKind: o.GroupKind(), Namespace: o.Namespace, Name: o.Name}] = t
		}
	}
	objects := slices.Collect(c.Objects())
	for i, references := range parallel.Map(objects, referencesOf) {
		x.noteMaker(objects[i])
		for j := range references {
			x.add(use{&references[j], objects[i]})
		}
	}
	return x
}

func referencesOf(o target.ClusterObject) (references []Reference) {
	namespace := o.Namespace
	if isNamedClusterScoped(o.GroupKind()) || o.PlacementUnknown {
		namespace = ""
	}
	if namespace != "" {
		references = []Reference{{
			ID: target.NamespaceID(namespace), Path: diag.AtNamespace, effect: "the API server would refuse the object",
		}}
	}
	if mayRefer(o.GroupKind()) {
		references = append(references, of(o.GroupKind(), o.Tree(), namespace)...)
	}
	return references
}

func (x *index) add(u use) {
	if u.inValues && !x.readsValues(u.from) {
		return
	}
	id := u.ID
	if u.anyNamespace {
		id.Namespace = ""
	}
	x.used[usage{id, u.Need == toBeBound}] = true
	id.Namespace = provider.Wildcard
	x.used[usage{id, u.Need == toBeBound}] = true
	if sync := x.declared[u.from.ID()]; sync != nil && u.Need == ToSync {
		x.waiting[waitingSync{sync, u.ID}] = true
		parent := sync.Declaration.Parent
		isFirst := u.from.Is(known.FluxKustomization) && (parent == nil || parent.Object == nil)
		if isFirst && u.Group == known.FluxSourceGroup && !x.isWhole && !x.cluster.IsFragment() {
			x.isWhole = x.cluster.Lookup(u.ID).Presence == target.Present || x.isAppliedByHand(u)
		}
	}
	if u.isChecked() {
		x.checked[u.from.By] = append(x.checked[u.from.By], u)
	}
}

// readsValues reports whether a release goes to this cluster, and its chart was not rendered.
// If it was, the objects that it makes show what the values come to.
func (x *index) readsValues(release target.ClusterObject) bool {
	if sync := x.declared[release.ID()]; sync != nil {
		return sync.WhyUnchecked() != nil
	}
	return release.Is(known.HelmRelease) && !isForOtherCluster(release.Tree().Get("spec"))
}

// IsRenderedValue reports whether a field is among the values of a release whose chart was rendered.
func IsRenderedValue(t *target.Sync, o target.PlacedObject, field diag.Path) bool {
	isValue := slices.ContainsFunc(field, func(step diag.Step) bool { return strings.HasPrefix(step.Key, "values") })
	release := target.ClusterObject{PlacedObject: o, By: t}
	return isValue && valuesAt[o.GroupKind()] != nil && !indexOf(t.Cluster).readsValues(release)
}

// isUsed reports whether some reference of the same sort as u leads to an object.
func (x *index) isUsed(id known.ID, u use) bool {
	anywhere := known.ID{GroupKind: id.GroupKind, Name: id.Name}
	if id.Namespace == "" {
		id.Namespace = provider.Wildcard
	}
	isBound := u.Need == toBeBound
	return x.used[usage{id, isBound}] || x.used[usage{anywhere, isBound}]
}

// noteMaker records an object after which something that knvet cannot see may name others.
func (x *index) noteMaker(o target.ClusterObject) {
	names, namespace := []string{o.Name}, o.Namespace
	switch kind := o.GroupKind(); {
	case valuesAt[kind] != nil && x.readsValues(o):
		spec := o.Tree().Get("spec")
		namespace = releaseNamespace(spec, namespace)
		names = append(names, spec.Get("releaseName").Str(), spec.Get("values", "fullnameOverride").Str(),
			spec.Get("chart", "spec", "chart").Str(), spec.Get("source", "chart").Str())
	case makesNothing(kind):
		return
	}
	for _, name := range names {
		if key := (known.ID{Namespace: namespace, Name: name}); name != "" && !x.isRelease(x.makers[key]) {
			x.makers[key] = o
		}
	}
}

func (x *index) isRelease(o target.ClusterObject) bool {
	return o.By != nil && valuesAt[o.GroupKind()] != nil
}

// makesNothing reports whether the tables know all that comes of a kind.
func makesNothing(kind schema.GroupKind) bool {
	isRoute := strings.HasSuffix(kind.Kind, "Route")
	isMonitoring := strings.HasSuffix(kind.Kind, "Monitor") || kind.Kind == "PrometheusRule"
	isSecret := strings.HasSuffix(kind.Kind, "Secret") || strings.HasSuffix(kind.Kind, "SecretStore")
	return release.IsBuiltinGroup(kind.Group) || known.SteersApplier(kind) || isRoute || isMonitoring || isSecret ||
		kind.Group == issuer.Group
}

// namedAfter returns a release or custom resource whose name starts or ends that of the object.
func (x *index) namedAfter(id known.ID) (maker target.ClusterObject, found bool) {
	words := strings.Split(id.Name, "-")
	for n := min(len(words), maxWords); n > 0; n-- {
		for _, name := range []string{strings.Join(words[:n], "-"), strings.Join(words[len(words)-n:], "-")} {
			inNamespace, anywhere := known.ID{Namespace: id.Namespace, Name: name}, known.ID{Name: name}
			if maker = cmp.Or(x.makers[inNamespace], x.makers[anywhere]); maker.By != nil {
				return maker, true
			}
		}
	}
	return maker, false
}

// lookup is that of a sync. For a reference without a known namespace, it tries all that have the name.
func lookup(t *target.Sync, r Reference) target.Answer {
	answer := t.Lookup(r.ID)
	if !r.anyNamespace {
		return answer
	}
	answer.Searched = answer.Searched && isNamedClusterScoped(r.GroupKind)
	if len(answer.Providers) > 0 {
		return answer
	}
	if namespaces := t.Cluster.NamespacesOf(r.GroupKind, r.Name); len(namespaces) > 0 {
		answer = t.Lookup(known.ID{GroupKind: r.GroupKind, Namespace: namespaces[0], Name: r.Name})
		if len(namespaces) > 1 {
			// Which of them is meant is not known.
			answer.Presence = target.Unknown
		}
	}
	return answer
}
