package kustomize

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// transform runs the layer's transformers, in kustomize's order.
func (l *layer) transform(a *accumulator) error {
	for _, stage := range []func(*accumulator) error{l.applyMergePatches, l.applyPatches, l.rename, l.label, l.applyJSONPatches, l.setValues} {
		if err := stage(a); err != nil {
			return err
		}
	}
	skipped := len(l.b.notPulled)
	err := l.eachPlugin("transformers", l.Transformers, func(plugin resmap.Configurable, config []byte) error {
		return l.configureAndRun(a, plugin, config)
	})
	if len(l.b.notPulled) > skipped {
		a.markUnfinished()
	}
	return err
}

// runIf runs the transformer of a field that is no list, if that is set.
func (l *layer) runIf(a *accumulator, set bool, field string, transformer resmap.Configurable) error {
	if !set {
		return nil
	}
	l.follow(field)
	return l.run(a, transformer)
}

func (l *layer) rename(a *accumulator) error {
	if err := l.runIf(a, l.Namespace != "", "namespace", &namespaceTransformer{
		ObjectMeta: types.ObjectMeta{Namespace: l.Namespace}, FieldSpecs: a.specs.Namespace, SetRoleBindingSubjects: namespace.DefaultSubjectsOnly,
	}); err != nil {
		return err
	}
	if err := l.runIf(a, l.NamePrefix != "", "namePrefix", &prefixTransformer{Prefix: l.NamePrefix, FieldSpecs: a.specs.NamePrefix}); err != nil {
		return err
	}
	return l.runIf(a, l.NameSuffix != "", "nameSuffix", &suffixTransformer{Suffix: l.NameSuffix, FieldSpecs: a.specs.NameSuffix})
}

func (l *layer) label(a *accumulator) error {
	for i, label := range l.Labels {
		l.followEntry("labels", i)
		fields, err := a.specs.ofLabel(label)
		if err != nil {
			return err
		}
		if err := l.run(a, &labelTransformer{Labels: label.Pairs, FieldSpecs: fields}); err != nil {
			return err
		}
	}
	if err := l.runIf(a, len(l.CommonLabels) > 0, "commonLabels", &labelTransformer{Labels: l.CommonLabels, FieldSpecs: a.specs.CommonLabels}); err != nil {
		return err
	}
	return l.runIf(a, len(l.CommonAnnotations) > 0, "commonAnnotations", &annotationsTransformer{Annotations: l.CommonAnnotations, FieldSpecs: a.specs.CommonAnnotations})
}

var ownLabels = types.FsSlice{{Path: "metadata/labels", CreateIfNotPresent: true}}

// ofLabel returns the fields that an entry of labels sets.
func (s *fieldSpecs) ofLabel(label types.Label) (types.FsSlice, error) {
	more := slices.Clone(s.Labels)
	if label.IncludeSelectors {
		return types.FsSlice(label.FieldSpecs).MergeAll(append(more, s.CommonLabels...))
	}
	if label.IncludeTemplates {
		more = append(more, s.TemplateLabels...)
	}
	if label.IncludeVolumeClaimTemplates {
		more = append(more, s.VolumeClaimTemplateLabels...)
	}
	return types.FsSlice(label.FieldSpecs).MergeAll(append(more, ownLabels...))
}

func (l *layer) setValues(a *accumulator) error {
	for i, replicas := range l.Replicas {
		l.followEntry("replicas", i)
		if err := l.run(a, &replicasTransformer{Replica: replicas, FieldSpecs: a.specs.Replicas}); err != nil {
			return err
		}
	}
	for i, image := range l.Images {
		l.followEntry("images", i)
		if err := l.run(a, &imageTransformer{ImageTag: image, FieldSpecs: a.specs.Images}); err != nil {
			return err
		}
	}
	for i := range l.Replacements {
		l.followEntry("replacements", i)
		config, err := yaml.Marshal(replacementTransformer{ReplacementList: l.Replacements[i : i+1]})
		if err != nil {
			return err
		}
		if err := l.configureAndRun(a, &replacementTransformer{}, config); err != nil {
			return err
		}
	}
	return nil
}

func (l *layer) configureAndRun(a *accumulator, plugin resmap.Configurable, config []byte) error {
	switch err := plugin.Config(l.helpers(), config); {
	case l.b.isForNotPulled(err):
		a.markUnfinished()
		return nil
	case err != nil:
		return err
	}
	return l.run(a, plugin)
}

// run runs a transformer that has been configured.
func (l *layer) run(a *accumulator, plugin resmap.Configurable) error {
	b := l.b
	switch p := plugin.(type) {
	case *program:
		return p.transform(b, a)
	case *patchTransformer:
		return b.patch(a, p, p.Target, p.Patch)
	case *jsonPatchTransformer:
		return b.patch(a, p, p.Target)
	case *mergePatchTransformer:
		inline := []string{p.Patches}
		for _, entry := range p.Paths {
			inline = append(inline, string(entry))
		}
		return b.patch(a, p, nil, inline...)
	case *imageTransformer:
		return b.setImage(a, p)
	case *namespaceTransformer:
		return b.setNamespace(a, p)
	case *prefixTransformer:
		return a.change(b.step(Affix), a.objects, p.Transform)
	case *suffixTransformer:
		return a.change(b.step(Affix), a.objects, p.Transform)
	case *replacementTransformer:
		return b.replace(a, p)
	case *replicasTransformer:
		if err := a.change(b.step(Setter), a.objects, p.Transform); !a.lacksObjects {
			return err
		}
		// It fails if no object has the name.
		return nil
	case resmap.Transformer:
		return a.change(b.step(Setter), a.objects, p.Transform)
	default:
		return errors.New("the plugin is not a transformer")
	}
}

// setNamespace takes one object at a time, since the plugin compares each with all the others.
func (b *build) setNamespace(a *accumulator, plugin *namespaceTransformer) error {
	for i := range a.objects {
		if err := plugin.Transform(resMapOf(a.objects[i : i+1])); err != nil {
			return err
		}
	}
	record(b.step(Setter), a.objects...)
	a.identities = nil
	return a.checkUnique()
}

// validate runs the layer's validators: transformers that may change nothing but one label.
func (l *layer) validate(a *accumulator) error {
	return l.eachPlugin("validators", l.Validators, func(plugin resmap.Configurable, config []byte) error {
		before := a.contents()
		if err := l.configureAndRun(a, plugin, config); err != nil {
			return err
		}
		if !maps.Equal(before, a.contents()) {
			return errors.New("a validator changes the objects")
		}
		return nil
	})
}

func (a *accumulator) contents() map[identity]string {
	contents := map[identity]string{}
	for _, o := range a.objects {
		plain := o.DeepCopy()
		labels := plain.GetLabels()
		delete(labels, konfig.ValidatedByLabelKey)
		if cmp.Or(plain.SetLabels(labels), dropAnnotations(plain)) == nil {
			data, _ := encode(plain)
			contents[identityOf(o.CurId())] = string(data)
		}
	}
	return contents
}
