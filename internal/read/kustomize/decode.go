package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// Decode is the one reader of a kustomization. It reads as kustomize does, which ignores the case of keys.
// With an error, it returns as much as could be read, such as all but an unknown field.
func Decode(data []byte) (k types.Kustomization, err error) {
	if err := checkLimits(data); err != nil {
		return k, err
	}
	if err = k.Unmarshal(data); err != nil {
		k, _ = DecodeLoosely(data)
	}
	return k, err
}

// DecodeLoosely reads as Flux does: it drops an unknown field, and takes a number or a boolean for text.
func DecodeLoosely(data []byte) (k types.Kustomization, err error) {
	if err := checkLimits(data); err != nil {
		return k, err
	}
	err = yaml.Unmarshal(data, &k)
	return k, err
}

// Paths returns the files and directories that a kustomization names, as they are written.
// A build reads no others, except for those that the configs of its plugins name.
func Paths(k types.Kustomization) []string {
	k.FixKustomization()
	paths := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, k.Generators, k.Transformers, k.Validators)
	paths = append(paths, k.OpenAPI["path"])
	for _, patch := range k.PatchesStrategicMerge {
		paths = append(paths, string(patch))
	}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		paths = append(paths, patch.Path)
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		paths = append(paths, sourcePaths(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		paths = append(paths, sourcePaths(generator.KvPairSources)...)
	}
	chartHome := cmp.Or(cmp.Or(k.HelmGlobals, &types.HelmGlobals{}).ChartHome, types.HelmDefaultHome)
	for _, chart := range k.HelmCharts {
		paths = append(paths, filepath.Join(chartHome, chart.Name), chart.ValuesFile)
		paths = append(paths, chart.AdditionalValuesFiles...)
	}
	// Some lists take YAML in place of a path.
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || strings.Contains(path, "\n") })
}

func sourcePaths(sources types.KvPairSources) []string {
	paths := slices.Clone(sources.EnvSources)
	for _, source := range sources.FileSources {
		// It may be given as KEY=PATH.
		paths = append(paths, source[strings.IndexByte(source, '=')+1:])
	}
	return paths
}
