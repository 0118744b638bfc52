package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // No other public package has the plugins.
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/kube/known"
)

// kustomize's own plugins.
type (
	annotationsTransformer = builtins.AnnotationsTransformerPlugin
	configMapGenerator     = builtins.ConfigMapGeneratorPlugin
	hashTransformer        = builtins.HashTransformerPlugin
	helmGenerator          = builtins.HelmChartInflationGeneratorPlugin
	imageTransformer       = builtins.ImageTagTransformerPlugin
	jsonPatchTransformer   = builtins.PatchJson6902TransformerPlugin
	labelTransformer       = builtins.LabelTransformerPlugin
	mergePatchTransformer  = builtins.PatchStrategicMergeTransformerPlugin
	namespaceTransformer   = builtins.NamespaceTransformerPlugin
	patchTransformer       = builtins.PatchTransformerPlugin
	prefixTransformer      = builtins.PrefixTransformerPlugin
	replacementTransformer = builtins.ReplacementTransformerPlugin
	replicasTransformer    = builtins.ReplicaCountTransformerPlugin
	secretGenerator        = builtins.SecretGeneratorPlugin
	suffixTransformer      = builtins.SuffixTransformerPlugin
)

// builtinPlugins returns new plugins, by the kind of their config.
func builtinPlugins() map[string][]resmap.Configurable {
	return map[string][]resmap.Configurable{
		"AnnotationsTransformer":         {&annotationsTransformer{}},
		"ConfigMapGenerator":             {&configMapGenerator{}},
		"HashTransformer":                {&hashTransformer{}},
		"HelmChartInflationGenerator":    {&helmGenerator{}},
		"IAMPolicyGenerator":             {&builtins.IAMPolicyGeneratorPlugin{}},
		"ImageTagTransformer":            {&imageTransformer{}},
		"LabelTransformer":               {&labelTransformer{}},
		"NamespaceTransformer":           {&namespaceTransformer{}},
		"PatchJson6902Transformer":       {&jsonPatchTransformer{}},
		"PatchStrategicMergeTransformer": {&mergePatchTransformer{}},
		"PatchTransformer":               {&patchTransformer{}},
		"PrefixSuffixTransformer":        {&prefixTransformer{}, &suffixTransformer{}},
		"PrefixTransformer":              {&prefixTransformer{}},
		"ReplacementTransformer":         {&replacementTransformer{}},
		"ReplicaCountTransformer":        {&replicasTransformer{}},
		"SecretGenerator":                {&secretGenerator{}},
		"SuffixTransformer":              {&suffixTransformer{}},
		"ValueAddTransformer":            {&builtins.ValueAddTransformerPlugin{}},
	}
}

// eachPlugin calls run with each plugin of the list generators, transformers or validators, and its config.
func (l *layer) eachPlugin(list string, entries []string, run func(resmap.Configurable, []byte) error) error {
	configs, err := l.pluginConfigs(list, entries)
	if err != nil {
		return err
	}
	for _, config := range configs {
		l.b.follow(config.source.Place)
		if isKnvet(config) {
			l.noteOwnPlugin(list, entries, config)
			continue
		}
		plugins, err := l.pluginsFor(config)
		if err != nil {
			return err
		}
		text, err := config.AsYAML()
		if err = cmp.Or(err, checkInlinePatches(config.YNode())); err != nil {
			return err
		}
		for _, plugin := range plugins {
			if err := run(plugin, text); err != nil {
				return err
			}
		}
	}
	return nil
}

// pluginConfigs gathers the configs that are written inline, and then those in files and directories.
func (l *layer) pluginConfigs(list string, entries []string) ([]*object, error) {
	var (
		configs accumulator
		paths   []int
	)
	for i, entry := range entries {
		l.followEntry(list, i)
		if err := checkLimits([]byte(entry)); err != nil {
			return nil, err
		}
		if inline, err := l.b.factory.RF().SliceFromBytes([]byte(entry)); err != nil {
			paths = append(paths, i)
		} else if err := configs.add(l.b.newObjects(inline, Source{Step: l.b.step(Read)})); err != nil {
			return nil, err
		}
	}
	for _, i := range paths {
		l.followEntry(list, i)
		if err := l.include(&configs, entries[i]); err != nil {
			return nil, err
		}
	}
	return configs.objects, nil
}

func (l *layer) pluginsFor(config *object) ([]resmap.Configurable, error) {
	if l.b.Allow.KSOPS && !l.b.Allow.Exec && isKSOPS(config) {
		return []resmap.Configurable{encryptedFiles{config}}, nil
	}
	if config.GetApiVersion() != konfig.BuiltinPluginApiVersion {
		return []resmap.Configurable{&program{b: l.b}}, l.b.use(l.b.Allow.Exec, NeedsExec, config.GetKind())
	}
	if plugins := builtinPlugins()[config.GetKind()]; plugins != nil {
		return plugins, nil
	}
	return nil, fmt.Errorf("no built-in plugin is of the kind %s", config.GetKind())
}

// isKnvet reports whether a plugin's config is for knvet, which need not run twice.
func isKnvet(config *object) bool {
	function, _ := runtimeutil.GetFunctionSpec(&config.RNode)
	return config.GetKind() == known.Knvet.Kind ||
		function != nil && strings.HasPrefix(filepath.Base(function.Exec.Path+function.Container.Image), "knvet")
}

// noteOwnPlugin records knvet's entry, since an applier may be unable to run it.
func (l *layer) noteOwnPlugin(list string, entries []string, config *object) {
	isOwn := func(entry string) bool { return strings.Contains(strings.ToLower(entry), "knvet") }
	l.followEntry(list, max(slices.IndexFunc(entries, isOwn), 0))
	program := ""
	if function, _ := runtimeutil.GetFunctionSpec(&config.RNode); function != nil {
		// A name without a slash is looked for on the applier's PATH.
		if path := function.Exec.Path; strings.Contains(path, "/") && !filepath.IsAbs(path) {
			program = l.nameOf(path)
		}
	}
	l.b.warn(OwnPlugin, program)
}

// checkInlinePatches holds the text within a config to the limits, as any of it may be parsed.
func checkInlinePatches(node *yaml.Node) error {
	for _, child := range node.Content {
		if err := checkInlinePatches(child); err != nil {
			return err
		}
	}
	return checkLimits([]byte(node.Value))
}
