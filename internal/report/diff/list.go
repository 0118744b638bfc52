package diff

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// entryKeys are the fields that tell a list's entries apart, the most telling first.
var entryKeys = []diag.Path{
	diag.At("mountPath"), diag.At("name"), diag.AtName, diag.At("containerPort"), diag.At("port"), diag.At("host"),
	diag.At("alert"), diag.At("record"), diag.At("secretKey"), diag.At("topologyKey"), diag.At("path"), diag.At("ip"),
}

// orderedLists are those whose order alone changes what a Pod does.
var orderedLists = []string{"args", "command", "initContainers"}

// mostComparisons bounds the search for the likest entry. Past it, entries are paired in their order.
const mostComparisons = 2500

// entry is an item of a list.
type entry struct {
	Value
	index  int
	digest uint64
	// key is as "name=web", and empty if the entry has none of entryKeys.
	key, shownKey string
	// other is the same entry on the other side, or nil.
	other *entry
}

func (e *entry) pathIn(list diag.Path) diag.Path {
	return append(slices.Clip(list), diag.Step{InList: true, Index: e.index, Key: e.shownKey})
}

func (d *differ) compareLists(path diag.Path, before, after Value) {
	was, is := entriesOf(before), entriesOf(after)
	was, is = pairBy(was, is, func(e *entry) uint64 { return e.digest })
	if len(was)+len(is) == 0 {
		if slices.Contains(orderedLists, lastKey(path)) && digestOf(before.Actual) != digestOf(after.Actual) {
			d.add(path, before, after)
		}
		return
	}
	if hasOnlyScalars(before.Actual) && hasOnlyScalars(after.Actual) {
		d.add(path, before, after)
		return
	}
	pairBy(withKeys(was), withKeys(is), func(e *entry) string { return e.key })
	pairByLikeness(unnamed(was), unnamed(is))
	for _, e := range was {
		if e.other == nil {
			d.add(e.pathIn(path), e.Value, Value{})
		}
	}
	for _, e := range is {
		d.compareEntry(e.pathIn(path), e)
	}
}

func (d *differ) compareEntry(path diag.Path, e *entry) {
	if e.other == nil {
		d.add(path, Value{}, e.Value)
		return
	}
	known := len(d.changes)
	d.compare(path, e.other.Value, e.Value)
	// A position says little of a small entry, such as a Role's rule, so all of it is shown.
	if len(d.changes) > known && e.key == "" && isFlat(e.Actual) {
		d.changes = d.changes[:known]
		d.add(path, e.other.Value, e.Value)
	}
}

func entriesOf(list Value) []*entry {
	entries := make([]*entry, len(list.Actual.Children))
	for i := range entries {
		e := &entry{Value: list.child(i), index: i}
		e.digest = digestOf(e.Actual)
		for _, path := range entryKeys {
			if shown := e.Shown.At(path); shown.IsSet() && shown.Kind() < tree.List {
				e.key = lastKey(path) + "=" + e.Actual.At(path).Text
				e.shownKey = lastKey(path) + "=" + shown.Text
				break
			}
		}
		entries[i] = e
	}
	return entries
}

// pairBy pairs entries that have the same key, in their order. It returns the rest.
func pairBy[K comparable](was, is []*entry, keyOf func(*entry) K) (restWas, restIs []*entry) {
	waiting := map[K][]*entry{}
	for _, e := range was {
		waiting[keyOf(e)] = append(waiting[keyOf(e)], e)
	}
	for _, e := range is {
		if same := waiting[keyOf(e)]; len(same) > 0 {
			pair(same[0], e)
			waiting[keyOf(e)] = same[1:]
		}
	}
	isPaired := func(e *entry) bool { return e.other != nil }
	return without(was, isPaired), without(is, isPaired)
}

func pair(a, b *entry) { a.other, b.other = b, a }

func without(entries []*entry, drop func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), drop)
}

func withKeys(entries []*entry) []*entry {
	return without(entries, func(e *entry) bool { return e.key == "" })
}

// unnamed returns the unpaired maps that may be an edited entry. One with another name is another entry.
func unnamed(entries []*entry) []*entry {
	return without(entries, func(e *entry) bool {
		return e.other != nil || e.Actual.Kind() != tree.Map || e.Actual.Get("name") != nil
	})
}

// pairByLikeness pairs the entries that share the most values first, and none that share nothing.
func pairByLikeness(was, is []*entry) {
	if len(was) == 1 && len(is) == 1 || len(was)*len(is) > mostComparisons {
		pairBy(was, is, func(*entry) bool { return true })
		return
	}
	owners := map[uint64][]int{}
	for i, e := range was {
		for _, leaf := range leavesOf(e.Actual) {
			owners[leaf] = append(owners[leaf], i)
		}
	}
	type candidate struct{ was, is int }
	shared := map[candidate]int{}
	for j, e := range is {
		for _, leaf := range leavesOf(e.Actual) {
			for _, i := range owners[leaf] {
				shared[candidate{i, j}]++
			}
		}
	}
	likestFirst := func(a, b candidate) int { return cmp.Or(shared[b]-shared[a], a.is-b.is, a.was-b.was) }
	for _, c := range slices.SortedFunc(maps.Keys(shared), likestFirst) {
		if was[c.was].other == nil && is[c.is].other == nil {
			pair(was[c.was], is[c.is])
		}
	}
}

// leavesOf returns a digest of each distinct scalar in a value, with the key above it, in the order written.
func leavesOf(root *tree.Node) (leaves []uint64) {
	seen := map[uint64]bool{}
	var collect func(key string, node *tree.Node)
	collect = func(key string, node *tree.Node) {
		if node.Kind() >= tree.List {
			for i := range node.Children {
				collect(node.Key, &node.Children[i])
			}
		} else if leaf := combine(key+"."+node.Key, digestOf(node)); !seen[leaf] {
			seen[leaf] = true
			leaves = append(leaves, leaf)
		}
	}
	collect("", root)
	return leaves
}

func hasOnlyScalars(node *tree.Node) bool {
	return !slices.ContainsFunc(node.Children, func(child tree.Node) bool { return child.Kind() >= tree.List })
}

// isFlat reports whether a map holds only scalars and lists of them.
func isFlat(node *tree.Node) bool {
	return !slices.ContainsFunc(node.Children, func(field tree.Node) bool {
		return field.Kind() == tree.Map || !hasOnlyScalars(&field)
	})
}

var seed = maphash.MakeSeed()

// digestOf is the same for equal values. The order of a map's keys does not count.
func digestOf(node *tree.Node) uint64 {
	if node.Kind() < tree.List {
		return maphash.Comparable(seed, scalarOf(node))
	}
	digest := uint64(node.Kind())
	for i := range node.Children {
		child := &node.Children[i]
		if node.Kind() == tree.Map {
			digest += combine(child.Key, digestOf(child))
		} else {
			digest = maphash.Comparable(seed, [2]uint64{digest, digestOf(child)})
		}
	}
	return digest
}

// scalar is equal for two spellings of one value, such as 1.0 and 1.
type scalar struct {
	kind    tree.Kind
	text    string
	whole   int64
	number  uint64
	boolean bool
}

func scalarOf(node *tree.Node) scalar {
	return scalar{node.Kind(), node.Str(), node.Int(), math.Float64bits(node.Float()), node.Bool()}
}

func combine(key string, digest uint64) uint64 {
	return maphash.Comparable(seed, [2]uint64{maphash.String(seed, key), digest})
}
