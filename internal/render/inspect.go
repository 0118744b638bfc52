package render

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/tree"
)

var (
	resourceLists = []string{"resources", "bases", "components"}
	pluginLists   = []string{"generators", "transformers", "validators"}
)

// inspect looks at a file before kustomize does. It returns what kustomize
// should read in its place, if anything.
func (b *build) inspect(file *manifest.File) (edited []byte, err error) {
	switch {
	case known.IsKustomization(file.Name):
		edited = b.inspectKustomization(file)
	case b.plugins[file.Absolute]:
		edited = b.inspectPlugins(file, file.Data)
	}
	// kustomize expands aliases without any limit, and never returns from a cycle.
	if hasAliases(file.Data) && b.expandsWithoutEnd(file, file.Data) {
		return nil, errors.New(file.Path + ": " + tree.AliasCycle)
	}
	return edited, b.refusal
}

func hasAliases(data []byte) bool {
	return bytes.Contains(data, []byte("&")) && bytes.Contains(data, []byte("*"))
}

func (b *build) expandsWithoutEnd(file *manifest.File, data []byte) bool {
	for _, document := range (&manifest.File{Data: data}).Documents() {
		_, _, err := tree.Parse(document.Data, tree.YAML12)
		b.refuseLimit(file.Absolute, err)
		if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok && syntax.Problem == tree.AliasCycle {
			return true
		}
	}
	return false
}

func (b *build) inspectKustomization(file *manifest.File) []byte {
	if b.top == nil {
		b.top = file
	}
	root, _, err := tree.Parse(file.Data, tree.YAML11)
	if err != nil || root.Kind() != tree.Map {
		return nil
	}
	b.inspectSettings(file, root)
	if len(root.Get("helmCharts").Items())+len(root.Get("helmChartInflationGenerator").Items()) > 0 {
		b.require(b.allow.Helm, file, "runs Helm", "--enable-helm")
	}
	b.customSchema = b.customSchema || root.Get("openapi").IsSet()

	dir, edited, changed := filepath.Dir(file.Absolute), root.Object(), file == b.top
	for _, list := range slices.Concat(resourceLists, pluginLists) {
		isPlugin := slices.Contains(pluginLists, list) || b.plugins[dir]
		var kept []any
		for _, entry := range root.Get(list).Items() {
			if !isInline(entry.Text) {
				b.noteEntry(file, &entry, isPlugin)
			} else if rest := b.inspectPlugins(file, []byte(entry.Text)); rest != nil {
				entry.Text, changed = string(rest), true
			}
			if strings.TrimSpace(entry.Text) != "" || entry.Kind() != tree.String {
				kept = append(kept, entry.Plain())
			}
		}
		if root.Get(list).Kind() == tree.List {
			edited[list] = kept
		}
	}
	if !changed {
		return nil
	}
	if metadata, isList := edited["buildMetadata"].([]any); file == b.top && len(edited) > 0 && (isList || edited["buildMetadata"] == nil) {
		edited["buildMetadata"] = append(metadata, types.OriginAnnotations)
	}
	data, _ := yaml.Marshal(edited)
	return data
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// noteEntry records what a kustomization includes.
func (b *build) noteEntry(file *manifest.File, entry *tree.Node, isPlugin bool) {
	path := filepath.Join(filepath.Dir(file.Absolute), entry.Text)
	if filepath.IsAbs(entry.Text) {
		path = entry.Text
	}
	if isPlugin {
		b.plugins[path] = true
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			b.plugins[resolved] = true
		}
	}
	if entry.Kind() == tree.String && !isRemote(entry.Text) && !b.Exists(path) && b.flaw == nil {
		b.flaw = &Failure{
			Doc: &manifest.Document{File: file, Line: 1, Data: file.Data}, At: entry.Start,
			Problem: entry.Text + " does not exist", Help: "add it, or correct or delete this entry",
		}
	}
}

// inspectPlugins checks the configs of plugins, and returns them without
// knvet's own if that is among them.
func (b *build) inspectPlugins(file *manifest.File, data []byte) []byte {
	rest, dropped := []byte("\n"), false
	for _, document := range (&manifest.File{Data: data}).Documents() {
		root, _, err := tree.Parse(document.Data, tree.YAML12)
		b.refuseLimit(file.Absolute, err)
		if isKnvet(root) {
			dropped = true
			continue
		}
		rest = append(rest, document.Data...)
		for _, config := range append(slices.Clone(root.Get("items").Items()), *orEmpty(root)) {
			b.inspectPlugin(file, &config)
		}
	}
	if !dropped {
		return nil
	}
	return rest
}

func orEmpty(node *tree.Node) *tree.Node {
	if node == nil {
		return &tree.Node{}
	}
	return node
}

func (b *build) inspectPlugin(file *manifest.File, config *tree.Node) {
	b.inspectSettings(file, config)
	switch kind := config.Get("kind").Str(); {
	case kind == "" || config.Get("items") != nil:
	case config.Get("apiVersion").Str() != "builtin":
		b.require(b.allow.Exec, file, "runs the plugin "+kind, "--enable-exec")
	case kind == "HelmChartInflationGenerator":
		b.require(b.allow.Helm, file, "runs Helm", "--enable-helm")
	}
}

// isKnvet reports whether a plugin's config is for knvet, which need not run twice.
func isKnvet(config *tree.Node) bool {
	function, _, _ := tree.Parse([]byte(config.Get("metadata", "annotations", "config.kubernetes.io/function").Str()), tree.YAML12)
	program := function.Get("exec", "path").Str() + function.Get("container", "image").Str()
	return config.Get("kind").Str() == known.Knvet.Kind || strings.HasPrefix(filepath.Base(program), "knvet")
}

// require ends the run unless the build is allowed to do what the file asks.
func (b *build) require(allowed bool, file *manifest.File, asks, flag string) {
	if !allowed && b.refusal == nil {
		b.refusal = fmt.Errorf("%s %s; allow that with %s", file.Path, asks, flag)
	}
}

// Includes returns the absolute paths that a kustomization takes its resources
// and plugins from, and whether it is a component, which cannot be built alone.
func Includes(kustomization *manifest.File) (paths []string, component bool) {
	kustomization.Load()
	root, _, _ := tree.Parse(kustomization.Data, tree.YAML11)
	for _, list := range slices.Concat(resourceLists, pluginLists) {
		for _, entry := range root.Get(list).Items() {
			paths = append(paths, filepath.Join(filepath.Dir(kustomization.Absolute), entry.Text))
		}
	}
	return paths, root.Get("kind").Str() == types.ComponentKind
}
