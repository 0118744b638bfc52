package argocd

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
)

func (s *source) kustomization() render.Renderer {
	build := newKustomization(s.dir, s.argo.config())
	build.Within = s.top
	file := kustomizer.KustomizationFile(s.argo.Files(), s.dir)
	if file == nil {
		s.fault(s.Kustomize.Self, "the source has kustomize options, but its path has no kustomization",
			"add one there, or delete the options")
		return nil
	}
	if !s.checkKustomizeVersion() {
		return nil
	}
	if isZero(s.Kustomize.Self.Node) {
		return build
	}
	// The build reports a kustomization that does not decode.
	if written, err := kustomize.Decode(file.Data); err == nil {
		top := &kustomizer.Kustomization{Kustomization: written, File: file}
		build.Top = top
		if !(editor{s, top}).edit() {
			return nil
		}
	}
	return build
}

// checkKustomizeVersion needs argocd-cm to be in the repository.
func (s *source) checkKustomizeVersion() bool {
	version, config := s.Kustomize.Version.Value(), s.argo.config()
	if version == "" || !config.isAtHand() {
		return true
	}
	if config.sets("kustomize.path."+version, "") || config.sets("kustomize.version."+version, "") {
		return true
	}
	return s.fault(s.Kustomize.Version, "argocd-cm registers no kustomize of the version "+version,
		"delete this field, or set kustomize.path."+version+" there")
}

// kustomization is a build under the options of argocd-cm.
type kustomization struct {
	kustomizer.Renderer
	// decided is set if the repository shows whether it may load files from outside its directory.
	decided, refusesHelm bool
}

func newKustomization(dir string, config config) kustomization {
	has := func(option string) bool { return config.sets("kustomize.buildOptions", option) }
	unrestricted := has("LoadRestrictionsNone") || has("load_restrictor")
	return kustomization{
		Renderer: kustomizer.Renderer{Dir: dir, RootOnly: config.isAtHand() && !unrestricted},
		decided:  config.isAtHand() || unrestricted, refusesHelm: config.isAtHand() && !has("--enable-helm"),
	}
}

// Build returns the build of a directory that no Application names. index is nil unless a repository is searched.
func Build(dir string, index *scan.Index) render.Renderer {
	if index == nil {
		return newKustomization(dir, config{})
	}
	configMaps := slices.DeleteFunc(slices.Clone(index.Objects(known.ConfigMap)), func(o *manifest.Object) bool {
		return o.Name != configName
	})
	return newKustomization(dir, newConfig(configMaps, index.Passages))
}

// Render implements render.Renderer.
func (k kustomization) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	env.Allow.Helm = env.Allow.Helm && !k.refusesHelm
	output, err := k.Renderer.Render(ctx, env)
	if denied, ok := errors.AsType[*render.PermissionError](err); ok && k.refusesHelm && denied.Flag == render.EnableHelm {
		return failure(denied.File, "the kustomization has charts, and argocd-cm does not let kustomize run Helm",
			"add --enable-helm to kustomize.buildOptions in argocd-cm"), nil
	}
	if err != nil || k.decided {
		return output, err
	}
	for _, outside := range output.Outside {
		output.Warnings = append(output.Warnings, render.FindingAt(outside.Site, diag.Finding{
			Rule:    OutsideFile,
			Message: outside.Name + " lies outside the kustomization's directory, which Argo CD refuses by default",
			Help: "move it in or make it part of a base, unless kustomize.buildOptions in argocd-cm has " +
				"--load-restrictor LoadRestrictionsNone",
		}))
	}
	return output, nil
}

// editor does to the kustomization what Argo CD does with kustomize edit.
type editor struct {
	*source
	top *kustomizer.Kustomization
}

func (e editor) setBy(entry diag.Path, option manifest.Field) {
	e.top.SetBy(entry, option.Owner, option.Path)
}

func (e editor) edit() bool {
	e.setText(&e.top.NamePrefix, e.Kustomize.NamePrefix)
	e.setText(&e.top.NameSuffix, e.Kustomize.NameSuffix)
	e.setText(&e.top.Namespace, e.Kustomize.Namespace)
	for _, option := range e.Kustomize.Images {
		e.setImage(option)
	}
	for _, option := range e.Kustomize.Patches {
		var patch types.Patch
		if option.Decode(&patch) != nil {
			return e.fault(option, "the patch has a field of the wrong type", "give patch as text, and target as a map")
		}
		e.setBy(diag.At("patches").Index(len(e.top.Patches)), option)
		e.top.Patches = append(e.top.Patches, patch)
	}
	for _, option := range e.Kustomize.Components {
		missing := !workspace.IsDir(e.argo.Files(), filepath.Join(e.dir, option.Value()))
		if !slices.Contains(e.top.Components, option.Value()) && (!missing || !e.Kustomize.IgnoreMissingComponents) {
			e.setBy(diag.At("components").Index(len(e.top.Components)), option)
			e.top.Components = append(e.top.Components, option.Value())
		}
	}
	return e.setReplicas() && e.addLabels() && e.addPairs(&e.top.CommonAnnotations, diag.At("commonAnnotations"), pairs{
		Field: e.Kustomize.CommonAnnotations, expands: e.Kustomize.CommonAnnotationsEnvsubst,
		forced: e.Kustomize.ForceCommonAnnotations, forceOption: "forceCommonAnnotations",
	})
}

// setText sets the kustomization's field of the option's name.
func (e editor) setText(value *string, option manifest.Field) {
	if option.Value() != "" {
		*value = option.Value()
		e.setBy(diag.At(option.Key), option)
	}
}

// setImage reads [NAME=]IMAGE[:TAG][@DIGEST], where a * keeps that part of the kustomization's own entry.
func (e editor) setImage(option manifest.Field) {
	name, reference, renamed := strings.Cut(e.expand(option.Value()), "=")
	if !renamed {
		reference = name
	}
	image := types.Image{Name: name}
	image.NewName, image.Digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(image.NewName, ":"); colon > strings.LastIndex(image.NewName, "/") {
		image.NewName, image.NewTag = image.NewName[:colon], image.NewName[colon+1:]
	}
	if !renamed {
		image.Name, image.NewName = image.NewName, ""
	}
	i := slices.IndexFunc(e.top.Images, func(own types.Image) bool { return own.Name == image.Name })
	if i < 0 {
		i, e.top.Images = len(e.top.Images), append(e.top.Images, types.Image{})
	}
	own := e.top.Images[i]
	kept := map[*string]string{&image.NewName: own.NewName, &image.NewTag: own.NewTag, &image.Digest: own.Digest}
	for part, value := range kept {
		if *part == "*" {
			*part = value
		}
	}
	e.top.Images[i] = image
	e.setBy(diag.At("images").Index(i), option)
}

func (e editor) setReplicas() bool {
	for _, option := range e.Kustomize.Replicas {
		count, err := strconv.ParseInt(option.Count.Value(), 10, 64)
		if err != nil {
			return e.fault(option.Count, "the count of replicas is not a whole number", "correct it")
		}
		i := slices.IndexFunc(e.top.Replicas, func(own types.Replica) bool { return own.Name == option.Name })
		if i < 0 {
			i, e.top.Replicas = len(e.top.Replicas), append(e.top.Replicas, types.Replica{})
		}
		e.top.Replicas[i] = types.Replica{Name: option.Name, Count: count}
		e.setBy(diag.At("replicas").Index(i), option.Self)
	}
	return true
}

func (e editor) addLabels() bool {
	into, entry := &e.top.CommonLabels, diag.At("commonLabels")
	switch options := e.Kustomize; {
	case isZero(options.CommonLabels.Node):
	case options.LabelWithoutSelector:
		// kustomize edit adds to the first entry that has the same options.
		i := slices.IndexFunc(e.top.Labels, func(own types.Label) bool {
			return !own.IncludeSelectors && own.IncludeTemplates == options.LabelIncludeTemplates
		})
		if i < 0 {
			i = len(e.top.Labels)
			e.top.Labels = append(e.top.Labels, types.Label{IncludeTemplates: options.LabelIncludeTemplates})
		}
		into, entry = &e.top.Labels[i].Pairs, diag.At("labels").Index(i).Key("pairs")
	case options.LabelIncludeTemplates:
		return e.fault(options.Self.Child("labelIncludeTemplates"), "labelIncludeTemplates needs labelWithoutSelector",
			"set labelWithoutSelector: true, or delete this field; without either, templates get the labels too")
	}
	return e.addPairs(into, entry, pairs{
		Field: e.Kustomize.CommonLabels, expands: true,
		forced: e.Kustomize.ForceCommonLabels, forceOption: "forceCommonLabels",
	})
}

// pairs are the labels or annotations of an option.
type pairs struct {
	manifest.Field
	// expands is set if their values may name variables.
	expands bool
	// forced is set, by the option of the name forceOption, if they may replace the kustomization's own.
	forced      bool
	forceOption string
}

func (e editor) addPairs(into *map[string]string, entry diag.Path, given pairs) bool {
	for _, pair := range given.Entries() {
		if _, taken := (*into)[pair.Key]; taken && !given.forced {
			return e.fault(pair, "the kustomization has "+pair.Key+" in its "+entry[0].Key+" already",
				"set "+given.forceOption+": true, or delete one of them")
		}
		if *into == nil {
			*into = map[string]string{}
		}
		value := pair.Value()
		if given.expands {
			value = e.expand(value)
		}
		(*into)[pair.Key] = value
		e.setBy(entry.Key(pair.Key), pair)
	}
	return true
}
