package render

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// inspect looks at a file before kustomize does. It returns what kustomize
// should read in its place, if anything.
func (b *build) inspect(file *manifest.File) (edited []byte, err error) {
	isKustomization, isPlugin := known.IsKustomization(file.Name), b.plugins[resolve(b.from, "", file.Absolute)]
	if isKustomization && b.top == nil {
		b.top = file
	}
	if b.expandsWithoutEnd(file, file.Data, isKustomization || isPlugin) {
		b.flaw = &Failure{Doc: &manifest.Document{File: file}, Problem: tree.AliasCycle, Help: "write the value out in place of the alias"}
		return nil, fmt.Errorf("%s: %s", file.Path, tree.AliasCycle)
	}
	switch {
	case b.refusal != nil:
	case isKustomization:
		edited, err = b.inspectKustomization(file)
	case isPlugin:
		edited = b.inspectPlugins(file, file.Data)
	}
	if b.refusal != nil {
		return nil, b.refusal
	}
	return edited, err
}

func (b *build) inspectKustomization(file *manifest.File) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(file.Data) != nil {
		return nil, nil // kustomize is about to say why.
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		b.requireHelm(file)
	}
	b.customSchema = b.customSchema || len(k.OpenAPI) > 0

	dir, changed := filepath.Dir(file.Absolute), file == b.top
	for _, entry := range slices.Concat(k.Resources, k.Components) {
		b.noteEntry(file, entry, b.plugins[dir])
	}
	for _, list := range []*[]string{&k.Generators, &k.Transformers, &k.Validators} {
		var kept []string
		for _, entry := range *list {
			if !isInline(entry) {
				b.noteEntry(file, entry, true)
			} else if rest := b.inspectPlugins(file, []byte(entry)); rest != nil {
				if entry, changed = string(rest), true; strings.TrimSpace(entry) == "" {
					continue
				}
			}
			kept = append(kept, entry)
		}
		*list = kept
	}
	if !changed {
		return nil, nil
	}
	// Only the top's counts, but it also keeps one that listed knvet alone from being empty.
	k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
	return yaml.Marshal(k)
}

func isInline(entry string) bool {
	config, _, _ := tree.Parse([]byte(entry), tree.YAML12)
	return !isRemote(entry) && (config.Kind() == tree.Map || strings.Contains(entry, "\n"))
}

// noteEntry records what a kustomization includes.
func (b *build) noteEntry(file *manifest.File, entry string, isPlugin bool) {
	if isRemote(entry) {
		b.requireRemote(file)
	}
	if isPlugin {
		b.plugins[resolve(b.from, filepath.Dir(file.Absolute), entry)] = true
	}
}

// inspectPlugins checks the configs of plugins, and returns them without
// knvet's own if that is among them.
func (b *build) inspectPlugins(file *manifest.File, data []byte) []byte {
	rest, dropped := []byte("\n"), false
	for _, document := range (&manifest.File{Data: data}).Documents() {
		root, _, _ := tree.Parse(document.Data, tree.YAML12)
		if isKnvet(root) {
			dropped = true
			continue
		}
		rest = append(rest, document.Data...)
		b.inspectPlugin(file, root)
	}
	if !dropped {
		return nil
	}
	return rest
}

func (b *build) inspectPlugin(file *manifest.File, config *tree.Node) {
	switch kind := config.Get("kind").Str(); {
	case kind == "":
	case strings.HasSuffix(kind, "List"):
		for _, item := range config.Get("items").Items() {
			b.inspectPlugin(file, &item)
		}
	case config.Get("apiVersion").Str() != "builtin":
		b.require(b.allow.Exec, file, "runs the plugin "+kind, "--enable-exec")
	case kind == "HelmChartInflationGenerator":
		b.requireHelm(file)
	}
}

// isKnvet reports whether a plugin's config is for knvet, which need not run twice.
func isKnvet(config *tree.Node) bool {
	function, _, _ := tree.Parse([]byte(config.Get("metadata", "annotations", "config.kubernetes.io/function").Str()), tree.YAML12)
	program := function.Get("exec", "path").Str() + function.Get("container", "image").Str()
	return config.Get("kind").Str() == known.Knvet.Kind || strings.HasPrefix(filepath.Base(program), "knvet")
}

func (b *build) requireHelm(file *manifest.File) {
	b.require(b.allow.Helm, file, "runs Helm", "--enable-helm")
}

// require ends the run unless the build is allowed to do what the file asks.
func (b *build) require(allowed bool, file *manifest.File, asks, flag string) {
	if !allowed && b.refusal == nil {
		b.refusal = &PermissionError{file, asks, flag}
	}
}
