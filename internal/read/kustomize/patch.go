package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func (l *layer) applyMergePatches(a *accumulator) error {
	empty := 0
	for i, entry := range l.PatchesStrategicMerge {
		l.followEntry("patchesStrategicMerge", i)
		if err := checkLimits([]byte(entry)); err != nil {
			return err
		}
		plugin := &mergePatchTransformer{Paths: l.PatchesStrategicMerge[i : i+1]}
		err := plugin.Config(l.helpers(), nil)
		if l.b.isForNotPulled(err) {
			a.markUnfinished()
			continue
		}
		if err == nil {
			err = l.run(a, plugin)
		} else if patches, parsed := l.b.mergePatches(string(entry)); parsed && len(patches) == 0 {
			// kustomize refuses only a list in which every patch is empty.
			if empty++; empty < len(l.PatchesStrategicMerge) {
				continue
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *layer) applyPatches(a *accumulator) error {
	for i, entry := range l.Patches {
		l.followEntry("patches", i)
		if err := checkLimits([]byte(entry.Patch)); err != nil {
			return err
		}
		if err := l.configureAndRun(a, &patchTransformer{Path: entry.Path, Patch: entry.Patch, Target: entry.Target, Options: entry.Options}, nil); err != nil {
			return err
		}
	}
	return nil
}

func (l *layer) applyJSONPatches(a *accumulator) error {
	for i, entry := range l.PatchesJson6902 {
		l.followEntry("patchesJson6902", i)
		if err := checkLimits([]byte(entry.Patch)); err != nil {
			return err
		}
		if err := l.configureAndRun(a, &jsonPatchTransformer{Path: entry.Path, JsonOp: entry.Patch, Target: cmp.Or(entry.Target, &types.Selector{})}, nil); err != nil {
			return err
		}
	}
	return nil
}

// mergePatches returns the strategic merge patches in some texts and in the
// files of the entry, and whether any of those parses as such.
func (b *build) mergePatches(texts ...string) (all []*resource.Resource, parsed bool) {
	for _, file := range b.loaded {
		texts = append(texts, string(file.data))
	}
	for _, text := range texts {
		if patches, err := b.factory.RF().SliceFromBytes([]byte(text)); err == nil && (text != "" || len(b.loaded) > 0) {
			all, parsed = append(all, patches...), true
		}
	}
	return all, parsed
}

// patch hands a plugin only the objects that it is for, since the plugin takes quadratic time in those it is handed.
func (b *build) patch(a *accumulator, plugin resmap.Transformer, target *types.Selector, inline ...string) (err error) {
	patches, _ := b.mergePatches(inline...)
	var selected []*resource.Resource
	if m := resMapOf(a.objects); target == nil {
		ids := map[identity]bool{}
		for _, patch := range patches {
			ids[identityOf(patch.OrgId())] = true
		}
		selected = m.GetMatchingResourcesByAnyId(func(id resid.ResId) bool { return ids[identityOf(id)] })
	} else if selected, err = m.Select(*target); err != nil {
		return err
	} else if len(selected) == 0 && !a.lacksObjects {
		b.warn(UnmatchedPatch, describe(target))
	} else {
		b.warn(entryMatched, "")
	}
	targets := among(a.objects, selected)
	for _, o := range targets {
		o.patched = true
		if _, isJSON := plugin.(*jsonPatchTransformer); isJSON && b.BuildMetadata {
			// This stands for the annotation of its origin, and is dropped at the end.
			if err := o.PipeE(yaml.SetAnnotation(kioutil.IndexAnnotation, "0")); err != nil {
				return err
			}
		}
	}
	transform := plugin.Transform
	if target == nil && a.lacksObjects && len(patches) > 0 {
		transform = patchAvailable(patches)
	}
	if err := a.change(b.step(Patch), targets, transform); err != nil {
		return err
	}
	if p, mayRename := plugin.(*patchTransformer); mayRename && p.Options != nil && target != nil && len(patches) > 0 {
		return a.checkUnique()
	}
	return nil
}

// describe spells a target as it is written: "kind: Deployment, name: web".
func describe(target *types.Selector) string {
	fields := []string{
		"group: " + target.Group, "version: " + target.Version, "kind: " + target.Kind, "namespace: " + target.Namespace, "name: " + target.Name,
		"labelSelector: " + target.LabelSelector, "annotationSelector: " + target.AnnotationSelector,
	}
	return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return strings.HasSuffix(field, ": ") }), ", ")
}
