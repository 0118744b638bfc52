package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/tree"
)

// pathKeys are the fields, of a kustomization or a built-in plugin, whose values kustomize loads.
var pathKeys = []string{
	"resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
	"patchesstrategicmerge", "patches", "path", "paths", "files", "env", "envs", "targetfilepath",
	"valuesfile", "additionalvaluesfiles", "values",
}

var remotePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(git::)?((https?|ssh|file)://|github\.com[/:]|[a-z][a-z0-9-]*@)`)
})

func isRemote(path string) bool { return remotePattern().MatchString(path) }

// inspectSettings looks through a kustomization or a plugin's config for what
// would be fetched, and for inline YAML that would expand without end.
func (b *build) inspectSettings(file *manifest.File, node *tree.Node) {
	// kustomize matches keys without regard to case.
	loads := slices.Contains(pathKeys, strings.ToLower(node.Key))
	for _, value := range append(slices.Clone(node.Items()), *node) {
		_, afterKey, _ := strings.Cut(value.Str(), "=")
		if loads && !isInline(value.Str()) && (isRemote(value.Str()) || isRemote(afterKey)) {
			b.require(b.allow.Remote, file, "fetches a remote base or file", "--enable-remote")
		}
	}
	if text := []byte(node.Str()); hasAliases(text) && b.expandsWithoutEnd(file, text) {
		b.refuseLimit(file.Absolute, tree.LimitError(tree.AliasCycle))
	}
	if node.Key == "valuesInline" {
		return
	}
	for i := range node.Children {
		b.inspectSettings(file, &node.Children[i])
	}
}
