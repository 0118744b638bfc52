package kustomize

import (
	"cmp"
	"errors"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// generate runs the layer's generators, in kustomize's order.
func (l *layer) generate(a *accumulator) error {
	for i, args := range l.ConfigMapGenerator {
		l.followEntry("configMapGenerator", i)
		args.Options = types.MergeGlobalOptionsIntoLocal(args.Options, l.GeneratorOptions)
		if err := l.runBuiltinGenerator(a, &configMapGenerator{}, args); err != nil {
			return err
		}
	}
	for i, args := range l.SecretGenerator {
		l.followEntry("secretGenerator", i)
		args.Options = types.MergeGlobalOptionsIntoLocal(args.Options, l.GeneratorOptions)
		if err := l.runBuiltinGenerator(a, &secretGenerator{}, args); err != nil {
			return err
		}
	}
	for i, chart := range l.HelmCharts {
		l.followEntry("helmCharts", i)
		for above := l; above != nil && chart.Namespace == ""; above = above.parent {
			chart.Namespace = above.Namespace
		}
		if err := l.runBuiltinGenerator(a, &helmGenerator{}, ChartConfig{*cmp.Or(l.HelmGlobals, &types.HelmGlobals{}), chart}); err != nil {
			return err
		}
	}
	skipped := len(l.b.notPulled)
	defer func() { a.lacksObjects = a.lacksObjects || len(l.b.notPulled) > skipped }()
	return l.eachPlugin("generators", l.Generators, func(plugin resmap.Configurable, config []byte) error {
		if files, isKSOPS := plugin.(encryptedFiles); isKSOPS {
			return l.readEncrypted(a, files.config)
		}
		generator, generates := plugin.(resmap.GeneratorPlugin)
		if !generates {
			return errors.New("the plugin is not a generator")
		}
		return l.runGenerator(a, generator, config)
	})
}

func (l *layer) runBuiltinGenerator(a *accumulator, generator resmap.GeneratorPlugin, args any) error {
	config, err := yaml.Marshal(args)
	if err != nil {
		return err
	}
	return l.runGenerator(a, generator, config)
}

func (l *layer) runGenerator(a *accumulator, generator resmap.GeneratorPlugin, config []byte) error {
	kind, helpers := Program, l.helpers()
	switch generator.(type) {
	case *configMapGenerator, *secretGenerator:
		kind, helpers = Generator, resmap.NewPluginHelpers(dataLoader{l}, l.b.validator, l.b.factory, nil)
	case *helmGenerator:
		return l.addChart(a, config)
	}
	if err := generator.Config(helpers, config); err != nil {
		return err
	}
	generated, err := generator.Generate()
	if l.b.isForNotPulled(err) {
		a.lacksObjects = true
		return nil
	}
	if err != nil {
		return err
	}
	return l.b.absorb(a, l.b.step(kind), generated)
}
