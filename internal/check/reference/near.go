package reference

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

const (
	// maxWords is the most words of a name that are compared one by one.
	maxWords = 12
	// maxTried is how many objects of one name or likeness are looked at.
	maxTried = 8
)

// miss is an object that a reference may have been meant for.
type miss struct {
	provider target.ClusterObject
	help     string
	// hasOwnRule is set if another rule reports the fault.
	hasOwnRule bool
}

// nearMiss tries the likeliest mistakes first.
func (x *index) nearMiss(t *target.Sync, u use) (miss, bool) {
	if u.GroupKind == provider.Destination || u.GroupKind == known.AppProject {
		// Argo CD's own objects are often applied apart from the Applications.
		if t.IsWritten(u.ID) {
			return miss{}, false
		}
	}
	searches := []func(use) (miss, bool){
		x.unapplied, x.ofSiblingKind, x.inOtherNamespace, x.withTypo, x.withLikeName, x.onlyOneUnused,
	}
	if x.mayBeMade(u) {
		searches = []func(use) (miss, bool){x.withUnusedTypo}
	}
	for _, search := range searches {
		if m, found := search(u); found {
			return m, true
		}
	}
	return miss{}, false
}

// mayBeMade reports whether an operator or an unread chart is likely to make an object of that name.
func (x *index) mayBeMade(u use) bool {
	maker, isNamedAfter := x.namedAfter(u.ID)
	switch {
	case !isNamedAfter || known.SteersApplier(u.GroupKind) || u.GroupKind == known.Namespace:
		return false
	case maker.PlacedObject != u.from.PlacedObject:
		return true
	case !x.isRelease(maker):
		// A custom resource names what it makes itself with fields that look like references.
		return u.GroupKind != known.Secret && u.GroupKind != known.ConfigMap
	default:
		return u.inValues && declaresInValues(maker, u)
	}
}

// declaresInValues reports whether a release's values have a block for the object that they refer to.
func declaresInValues(release target.ClusterObject, u use) bool {
	if u.GroupKind != known.Secret && u.GroupKind != known.ConfigMap {
		return true
	}
	suffix := strings.TrimPrefix(u.Name, release.Name+"-")
	for _, at := range valuesAt[release.GroupKind()] {
		for _, values := range fieldsAt(rootOf(release.Tree()), at) {
			if slices.ContainsFunc(values.Fields(), func(block tree.Node) bool {
				isOfKind := strings.HasPrefix(strings.ToLower(block.Key), strings.ToLower(u.Kind))
				return block.Key == suffix || isOfKind && (u.Name == release.Name || block.Get(suffix).IsSet())
			}) {
				return true
			}
		}
	}
	return false
}

// providerOf returns the object of a sync that is, or makes, an object.
func providerOf(c *target.Cluster, id known.ID) (target.ClusterObject, bool) {
	answer := c.Lookup(id)
	if answer.Presence != target.Present || answer.Providers[0].By == nil {
		return target.ClusterObject{}, false
	}
	return answer.Providers[0].ClusterObject, true
}

// byHand matches the paths of files that people or installers apply, and onlyShown those that nothing is meant to.
var (
	byHand    = regexp.MustCompile(`(?i)bootstrap|(^|/)(talos|terraform|opentofu|hack|scripts|manual)/`)
	onlyShown = regexp.MustCompile(`(?i)(^|/)(examples?|samples?|docs?|tests?|templates?)/`)
)

// unappliedProviders returns the objects that would provide what is missing, if some sync applied them.
func (x *index) unappliedProviders(u use) (objects []target.ClusterObject) {
	if x.cluster.Unapplied == nil {
		return nil
	}
	answer := x.cluster.Unapplied.Lookup(u.ID)
	for _, p := range answer.Providers[:min(len(answer.Providers), maxTried)] {
		if answer.Presence == target.Present && p.By != nil && !onlyShown.MatchString(p.Doc.File.Path) {
			objects = append(objects, p.ClusterObject)
		}
	}
	return objects
}

func (x *index) isAppliedByHand(u use) bool {
	return slices.ContainsFunc(x.unappliedProviders(u), func(p target.ClusterObject) bool {
		return x.isBesideEntry(p) || byHand.MatchString(p.Doc.File.Path) || p.By.IsNamedByScript(p.Doc.File)
	})
}

func (x *index) isBesideEntry(p target.ClusterObject) bool {
	for dir := range workspace.Upward(path.Dir(p.Doc.File.Path)) {
		if p.By.Declaration.Loose && x.entryDirs[filepath.ToSlash(dir)] {
			return true
		}
	}
	return false
}

// unapplied looks among the files that no sync applies.
func (x *index) unapplied(u use) (miss, bool) {
	if u.anyNamespace && !isNamedClusterScoped(u.GroupKind) {
		return miss{}, false
	}
	for _, p := range x.unappliedProviders(u) {
		isBeside := strings.HasPrefix(p.Doc.File.Path, path.Dir(u.from.Doc.File.Path)+"/")
		// A package that no sync names may be applied by something out of sight.
		isLeftOut := x.isWhole || p.By.Declaration.Loose && isBeside
		if isLeftOut && (p.Namespace == u.Namespace || isBeside) {
			help := fmt.Sprintf("it is in %s, which no sync applies: list that file in a kustomization", p.Where())
			return miss{provider: p, help: help}, true
		}
	}
	return miss{}, false
}

func (x *index) ofSiblingKind(u use) (miss, bool) {
	i := slices.IndexFunc(siblings, func(kinds []schema.GroupKind) bool { return slices.Contains(kinds, u.GroupKind) })
	if i < 0 {
		return miss{}, false
	}
	for _, other := range siblings[i] {
		namespaces := x.cluster.NamespacesOf(other, u.Name)
		id := known.ID{GroupKind: other, Namespace: u.Namespace, Name: u.Name}
		if isNamedClusterScoped(other) && len(namespaces) > 0 {
			id.Namespace = namespaces[0]
		} else if isNamedClusterScoped(u.GroupKind) {
			id.Namespace = u.from.Namespace
		}
		// Applications often have a Secret and a ConfigMap of one name, and create the Secret by hand.
		isTaken := u.Group == "" && x.isUsed(id, u)
		if p, found := providerOf(x.cluster, id); found && other != u.GroupKind && !isTaken {
			help := fmt.Sprintf("did you mean the %s of that name, in %s?", other.Kind, p.Where())
			return miss{provider: p, help: help}, true
		}
	}
	return miss{}, false
}

// inOtherNamespace passes over an object that serves its own namespace, unless it is one that namespaces share.
func (x *index) inOtherNamespace(u use) (miss, bool) {
	namespaces := x.cluster.NamespacesOf(u.GroupKind, u.Name)
	isShared := u.Need == ToSync && u.Group != "" || u.GroupKind == known.Gateway
	if u.Namespace == "" || len(namespaces) > 2 && !isShared {
		return miss{}, false
	}
	for _, namespace := range namespaces[:min(len(namespaces), maxTried)] {
		id := known.ID{GroupKind: u.GroupKind, Namespace: namespace, Name: u.Name}
		if p, found := providerOf(x.cluster, id); found && (isShared || !x.isUsed(id, u)) {
			const help = "the one in %s is in the namespace %s: correct the namespace here or there"
			return miss{provider: p, help: fmt.Sprintf(help, p.Where(), namespace)}, true
		}
	}
	return miss{}, false
}

// candidates are the objects of one kind in one namespace, by the ways in which their names may be mistaken.
type candidates struct {
	byName map[string]known.ID
	names  *nearest.Index
	// shortened is by the name less one word. aliases is by that of its maker, its file and its directory.
	shortened, aliases map[string][]known.ID
}

func (x *index) candidatesFor(u use) *candidates {
	key := known.ID{GroupKind: u.GroupKind, Namespace: u.Namespace}
	if u.anyNamespace {
		key.Namespace = provider.Wildcard
	}
	return x.candidates.Get(key, func() *candidates {
		c := &candidates{
			byName: map[string]known.ID{}, shortened: map[string][]known.ID{}, aliases: map[string][]known.ID{},
		}
		var names []string
		for _, id := range x.cluster.Provided(key) {
			p, found := providerOf(x.cluster, id)
			if !found {
				continue
			}
			c.byName[id.Name] = id
			names = append(names, id.Name)
			for _, short := range lessOneWord(id.Name) {
				c.shortened[short] = append(c.shortened[short], id)
			}
			stem, _, _ := strings.Cut(path.Base(p.Doc.File.Path), ".")
			for _, alias := range []string{p.Name, stem, path.Base(path.Dir(p.Doc.File.Path))} {
				c.aliases[alias] = append(c.aliases[alias], id)
			}
		}
		c.names = nearest.NewIndex(names)
		return c
	})
}

func lessOneWord(name string) (shorter []string) {
	words := strings.Split(name, "-")
	if len(words) < 2 || len(words) > maxWords {
		return nil
	}
	for i := range words {
		shorter = append(shorter, strings.Join(slices.Concat(words[:i], words[i+1:]), "-"))
	}
	return shorter
}

func (x *index) typoOf(u use) (known.ID, bool) {
	c := x.candidatesFor(u)
	meant, found := c.names.To(u.Name)
	return c.byName[meant], found && nearest.IsTypo(u.Name, meant)
}

func (x *index) withTypo(u use) (miss, bool) {
	if id, found := x.typoOf(u); found {
		return x.meant(id, u), true
	}
	for _, builtin := range provider.BuiltinNames(u.GroupKind) {
		if nearest.IsTypo(u.Name, builtin) {
			return miss{help: "did you mean " + builtin + "?"}, true
		}
	}
	return miss{}, false
}

func (x *index) withUnusedTypo(u use) (miss, bool) {
	if id, found := x.typoOf(u); found && !x.isUsed(id, u) {
		return x.meant(id, u), true
	}
	return miss{}, false
}

// withLikeName takes a name with a word more or less, or of an object beside the reference, if nothing uses it.
func (x *index) withLikeName(u use) (miss, bool) {
	c := x.candidatesFor(u)
	if u.Namespace == "" && !u.anyNamespace || u.anyNamespace && u.from.Namespace != "" {
		// Cluster-scoped objects come in families, and many from the cluster's vendor.
		return x.firstUnused(u, firstOf(c.aliases[u.Name]))
	}
	like := slices.Concat(firstOf(c.aliases[u.Name]), firstOf(c.shortened[u.Name]))
	var beside []known.ID
	for _, short := range lessOneWord(u.Name) {
		if id, exists := c.byName[short]; exists {
			like = append(like, id)
		}
		beside = append(beside, firstOf(c.shortened[short])...)
	}
	for _, id := range beside {
		p, _ := providerOf(x.cluster, id)
		if p.By == u.from.By && path.Dir(p.Doc.File.Path) == path.Dir(u.from.Doc.File.Path) {
			like = append(like, id)
		}
	}
	return x.firstUnused(u, like)
}

// onlyOneUnused takes a namespace's only store or issuer, if nothing uses it. People write those in Git, to be used.
func (x *index) onlyOneUnused(u use) (miss, bool) {
	if u.GroupKind != secretStore && u.GroupKind != issuer {
		return miss{}, false
	}
	candidates := x.candidatesFor(u).byName
	if len(candidates) != 1 {
		return miss{}, false
	}
	return x.firstUnused(u, slices.Collect(maps.Values(candidates)))
}

func (x *index) firstUnused(u use, ids []known.ID) (miss, bool) {
	for _, id := range ids {
		if !x.isUsed(id, u) {
			return x.meant(id, u), true
		}
	}
	return miss{}, false
}

func firstOf(ids []known.ID) []known.ID { return ids[:min(len(ids), maxTried)] }

// hashSuffix is what kustomize adds to the name of what it generates.
var hashSuffix = regexp.MustCompile(`^-[2456789bcdfghkmt]{10}$`)

func (x *index) meant(id known.ID, u use) miss {
	p, _ := providerOf(x.cluster, id)
	m := miss{provider: p, help: fmt.Sprintf("did you mean %s, in %s?", id.Name, p.Where())}
	if id.GroupKind == provider.Destination {
		// The name is a value of a Secret.
		m.help = fmt.Sprintf("did you mean the cluster in %s?", p.Where())
	}
	m.hasOwnRule = p.By == u.from.By && hashSuffix.MatchString(strings.TrimPrefix(id.Name, u.Name))
	return m
}
