package kustomizer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// match is a field of a patch, and how surely it is the one that set a field of the object.
type match struct {
	patch config
	path  diag.Path
	score int
}

// exact is the least score of a patch that holds the very value, and so would undo an edit anywhere before it.
const exact = 1 << 16

// inPatches returns the line of a step's patches that set the field, unless the step is not to blame.
// The last of the versions is the one that it made.
func (o *origin) inPatches(step kustomize.Step, versions []version, path diag.Path, change change) (manifest.Site, bool) {
	after := versions[len(versions)-1].root
	value := after.At(path)
	if change == changedInside && !isFlat(value) || change == kept && !isPlainValue(path, value) {
		return manifest.Site{}, false
	}
	entry := o.configAt(step.Place)
	var best match
	for _, patch := range o.patchesOf(step, entry) {
		var candidates []match
		if patch.node.Kind() == tree.List {
			candidates = inOperations(patch, after, path)
		} else if hasTarget(entry) || isFor(patch.node, versions) {
			candidates = []match{inMergePatch(patch, after, path)}
		}
		for _, candidate := range candidates {
			if candidate.score > 0 && candidate.score >= best.score {
				best = candidate
			}
		}
	}
	switch {
	case change == kept && best.score < exact:
		return manifest.Site{}, false
	case best.score == 0:
		return entry.site(nil), true
	default:
		return best.patch.site(best.path), true
	}
}

// isPlainValue reports whether a patch that holds the field is there to set it, and not to pick an object or an item.
func isPlainValue(path diag.Path, value *tree.Node) bool {
	return value != nil && value.Kind() < tree.List && len(path) > 1 && !slices.Equal(path, diag.AtNamespace) && !slices.Equal(path, diag.AtName) &&
		(!path[len(path)-2].InList || !slices.Contains(mergeKeys, value.Key))
}

func hasTarget(entry config) bool { return entry.at(diag.At("target")).node != nil }

// patchesOf returns the documents that a step has inline and in files.
func (b *build) patchesOf(step kustomize.Step, entry config) (patches []config) {
	holders := []config{entry}
	if inline := b.embedded(entry); len(inline) == 1 && inline[0].node.Get("apiVersion").Str() == "builtin" {
		holders = inline
	}
	for _, field := range []string{"patch", "patches", "jsonOp"} {
		holders = append(holders, holders[0].at(diag.At(field)))
	}
	for i := range holders[0].node.Get("paths").Items() {
		holders = append(holders, holders[0].at(diag.At("paths").Index(i)))
	}
	for _, holder := range holders {
		patches = append(patches, b.embedded(holder)...)
	}
	for _, name := range step.Loaded {
		patches = append(patches, b.configsIn(b.file(name))...)
	}
	return patches
}

// isFor reports whether a patch names the object as it is or once was.
func isFor(patch *tree.Node, versions []version) bool {
	return slices.ContainsFunc(versions, func(v version) bool {
		return equal(patch.At(diag.AtKind), v.root.At(diag.AtKind)) && equal(patch.At(diag.AtName), v.root.At(diag.AtName))
	})
}

// inMergePatch follows a field of the patched object as far as the patch has it.
func inMergePatch(patch config, object *tree.Node, path diag.Path) match {
	found, node := match{patch: patch, score: 1}, patch.node
	for _, step := range path {
		child := object.At(diag.Path{step})
		if step.InList && child != nil {
			step.Index = counterpart(node, object, step.Index)
		}
		if node, object = node.At(diag.Path{step}), child; node == nil {
			return found
		}
		found.path, found.score = append(found.path, step), found.score+1
	}
	found.score += points(equal(node, object), exact)
	return found
}

// inOperations scores each operation of a JSON patch. Positions in lists count for
// little, since later operations shift them, and the value that it writes for most.
func inOperations(patch config, object *tree.Node, path diag.Path) (matches []match) {
	for i, operation := range patch.node.Items() {
		pointer := strings.Split(operation.Get("path").Str(), "/")[1:]
		shared, samePositions := min(len(pointer), len(path)), true
		related := operation.Get("op").Str() != "test"
		for j, step := range path[:shared] {
			if step.InList {
				samePositions = samePositions && (pointer[j] == "-" || pointer[j] == strconv.Itoa(step.Index))
			} else {
				related = related && strings.NewReplacer("~1", "/", "~0", "~").Replace(pointer[j]) == step.Key
			}
		}
		if !related {
			continue
		}
		found := match{patch: patch, path: diag.Path{}.Index(i), score: 1 + points(samePositions, 2)}
		if value := operation.Get("value"); value != nil && len(pointer) <= len(path) {
			rest := path[shared:]
			_, written := descend(value, rest)
			_, built := descend(object.At(path[:shared]), rest)
			// Of two items that hold the faulty value, the operation wrote the one that it holds whole.
			found.score += points(equal(written, built), 4) + points(equal(value, object.At(path[:shared])), 8)
			found.score += points(samePositions && value.At(rest) != nil && equal(value, object.At(path[:shared])), exact)
			found.path = slices.Concat(found.path.Key("value"), rest)
		}
		matches = append(matches, found)
	}
	return matches
}
