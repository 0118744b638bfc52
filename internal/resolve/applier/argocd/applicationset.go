package argocd

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/argocd/params"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/memo"
)

// ApplicationSets follows an ApplicationSet to each Application that it generates.
var ApplicationSets = follow.Follower{
	Kind:        known.ApplicationSet,
	Applier:     applier.ArgoCD,
	Sources:     func(object *manifest.Object) []follow.Source { return newSet(object, nil).sources() },
	Count:       func(object *manifest.Object) int { return newSet(object, nil).count() },
	IsPatch:     isPatch,
	HasTemplate: true,
	Follow: func(ctx follow.Context, object *manifest.Object) []follow.Sync {
		return newSet(object, newInstance(ctx, object)).follow()
	},
}

// maxApplications is the most that one generator may give.
const maxApplications = 10_000

// applicationSet is an ApplicationSet as it is expanded.
type applicationSet struct {
	applicationSetObject
	// argo is nil where only the object itself is known.
	argo   *instance
	engine *params.Engine
	// guessed is set once parameters come from the fleet setting, which has not all that a cluster's Secret has.
	guessed bool
	// unmatched is the pattern or selector of the current generator that matched nothing, if any.
	unmatched *diag.Finding
	// lacksClusters is set once a clusters generator has had only Argo CD's own to give.
	lacksClusters bool
	// parameters are the places that its generators have read.
	parameters []parameterSource
	// listings holds what its git generators have walked, by directory.
	listings memo.Map[[2]string, *listing]
}

func newSet(object *manifest.Object, argo *instance) *applicationSet {
	set := manifest.Bind[applicationSetObject](object.Root())
	engine := &params.Engine{Go: set.Spec.GoTemplate, Options: set.Spec.GoTemplateOptions}
	return &applicationSet{applicationSetObject: set, argo: argo, engine: engine}
}

// count returns the number of Applications that need no repository to generate. It renders none of them.
func (s *applicationSet) count() (count int) {
	for _, generator := range s.Spec.Generators {
		if sets, err := s.generate(generator, nil); err == nil {
			count += len(sets)
		}
	}
	return count
}

// sources gives those of the Applications that need no repository to generate, and otherwise the part
// of a path before its first parameter.
func (s *applicationSet) sources() (sources []follow.Source) {
	for _, generator := range s.Spec.Generators {
		apps, err := s.applications(generator)
		if err != nil {
			apps = []*application{applicationAt(s.Spec.Template)}
			sources = append(sources, generatorSources(generator)...)
		}
		for _, app := range apps {
			for _, source := range app.gitSources() {
				if source.Path = fixedPart(source.Path, "{"); !strings.Contains(source.URL, "{{") {
					sources = append(sources, source)
				}
			}
		}
	}
	return sources
}

// fixedPart returns the directories of a path that come before any of the marks.
func fixedPart(name, marks string) string {
	if i := strings.IndexAny(name, marks); i >= 0 {
		return path.Dir(name[:i] + "x")
	}
	return name
}

func (s *applicationSet) follow() (syncs []follow.Sync) {
	own := follow.Sync{Applier: applier.ArgoCD}
	if own.Unchecked = unknownIn(s.Self.Owner, "generators", "template", "templatePatch"); own.Unchecked != nil {
		return []follow.Sync{own}
	}
	names := map[string]bool{}
	var warnings []diag.Finding
	for _, generator := range s.Spec.Generators {
		apps, err := s.applications(generator)
		switch {
		case err != nil:
			s.note(&own, generator, err)
		case s.lacksClusters && s.sourcesVary(generator):
			s.note(&own, generator, errNoClusters(generatorOf(generator).Self))
		case len(apps) == 0 && s.unmatched != nil:
			warnings = append(warnings, *s.unmatched)
		}
		for _, app := range apps {
			if name := app.object.Name; !names[name] {
				names[name] = true
				syncs = append(syncs, s.followGenerated(app))
			} else {
				s.note(&own, generator, faultAt(s.templateName(), "two of the generated Applications are named "+name,
					"put a parameter in the name that tells them apart"))
			}
		}
	}
	switch {
	case own.Unchecked != nil && len(own.Faults) == 0 && len(syncs) == 0:
		own = s.followFixedSource(own)
	case own.Unchecked != nil || len(own.Faults) > 0:
	case len(warnings) > 0:
		// It has no objects, which is not the same as objects that are unknown.
		own.Renderer = &sources{}
	default:
		return syncs
	}
	own.Faults = append(own.Faults, warnings...)
	return append(syncs, own)
}

func (s *applicationSet) followGenerated(app *application) follow.Sync {
	sync := app.follow(s.argo)
	sync.Inputs.Generated = app.object
	sync.Faults = append(sync.Faults, app.missingParameters...)
	if policy := s.Spec.SyncPolicy.ApplicationsSync; policy == "create-only" || policy == "create-update" {
		sync.PruneOnRemoval = false
	}
	return sync
}

// setError is why a generator gives no Applications: a fault, or else what knvet cannot know.
type setError struct {
	at        diag.Path
	fault     *diag.Finding
	unchecked *diag.Unchecked
}

func (*setError) Error() string { return "the generator gives no Applications" }

func faultAt(at manifest.Field, message, help string) error {
	return &setError{fault: &diag.Finding{Rule: InvalidApplicationSet, Path: at.Path, Message: message, Help: help}}
}

func uncheckedAt(at manifest.Field, why, help string) error {
	return &setError{at: at.Path, unchecked: &diag.Unchecked{Why: why, Help: help}}
}

// note puts what went wrong in the sync that stands for the ApplicationSet itself.
func (s *applicationSet) note(own *follow.Sync, generator manifest.Field, err error) {
	failed, inTemplate := errors.AsType[*params.Error](err)
	switch {
	case errors.Is(err, budget.ErrExceeded):
		err = uncheckedAt(generator, "its generators or templates take more work than knvet gives them",
			"split the ApplicationSet")
	case inTemplate && s.guessed:
		err = s.lacksParameter(generator)
	case inTemplate:
		err = faultAt(manifest.Field{Path: failed.Path}, "the template fails: "+failed.Error(),
			"correct it, or have every generator give the parameter that it reads")
	}
	switch cause, _ := errors.AsType[*setError](err); {
	case cause.fault != nil && len(own.Faults) == 0:
		own.Faults = append(own.Faults, *cause.fault)
	case cause.unchecked != nil && own.Unchecked == nil:
		own.Unchecked, own.Field = cause.unchecked, cause.at
	}
}

func (s *applicationSet) lacksParameter(generator manifest.Field) error {
	return uncheckedAt(generator, "its template needs more of a cluster than the fleet setting gives",
		"add the labels that it reads there, or the clusters' Secrets to the repository")
}

// applications returns those of one of the top generators.
func (s *applicationSet) applications(generator manifest.Field) (apps []*application, err error) {
	s.guessed, s.lacksClusters, s.unmatched = false, false, nil
	sets, err := s.generate(generator, nil)
	if err != nil {
		return nil, err
	}
	// A generator's own template lies over the common one.
	common, own := s.Spec.Template, generatorOf(generator).Template
	template := mergePatch(common.Object(), withoutZeros(own.Node))
	for _, set := range sets {
		app, err := s.application(template, own, set)
		if err != nil {
			return nil, err
		}
		if s.guessed && slices.ContainsFunc(app.gitSources(), func(source follow.Source) bool {
			return strings.Contains(source.URL+source.Path, "{{") || strings.Contains(source.URL+source.Path, noValue)
		}) {
			return nil, s.lacksParameter(generator)
		}
		apps = append(apps, app)
	}
	return apps, nil
}

func withoutZeros(node *tree.Node) map[string]any {
	fields := map[string]any{}
	for _, f := range node.Fields() {
		if f.Kind() == tree.Map {
			fields[f.Key] = withoutZeros(&f)
		} else if !isZero(&f) {
			fields[f.Key] = f.Plain()
		}
	}
	return fields
}

func (s *applicationSet) application(template any, own manifest.Field, set params.Set) (*application, error) {
	common, patchField := s.Spec.Template, s.Spec.TemplatePatch
	rendered, err := s.engine.Value(template, common.Path, set)
	if err != nil {
		return nil, err
	}
	patch, err := s.templatePatch(set)
	if err != nil {
		return nil, err
	}
	if err := s.checkPatch(patch); err != nil {
		return nil, err
	}
	unpatched, _ := tree.From(rendered)
	fixed := map[string]any{
		"apiVersion": s.Self.Owner.APIVersion, "kind": known.Application.Kind,
		"metadata": map[string]any{"namespace": s.Self.Owner.Namespace},
		"spec":     map[string]any{"project": unpatched.Get("spec", "project").Plain()},
	}
	if len(unpatched.Get("metadata", "finalizers").Items()) == 0 && !s.Spec.SyncPolicy.PreserveResourcesOnDeletion {
		rendered = mergePatch(rendered, map[string]any{"metadata": map[string]any{"finalizers": []any{resourcesFinalizer}}})
	}
	declared := func(path diag.Path) diag.Path {
		switch {
		case deepest(patch, path) != nil && unpatched.At(path) == nil:
			return patchField.Path
		case !isZero(deepest(own.Node, path)):
			return slices.Concat(own.Path, path)
		default:
			return slices.Concat(common.Path, path)
		}
	}
	content, _ := mergePatch(mergePatch(rendered, patch.Object()), fixed).(map[string]any)
	object := manifest.Derive(s.Self.Owner.Doc.File, content, func(path diag.Path) manifest.Site {
		return s.siteOf(unpatched.At(path), declared(path))
	})
	if object == nil || object.Name == "" {
		return nil, faultAt(s.templateName(), "a generated Application has no name", "set the template's metadata.name")
	}
	if problems := validation.IsDNS1123Subdomain(object.Name); len(problems) > 0 {
		if s.guessed {
			return nil, s.lacksParameter(common)
		}
		return nil, faultAt(s.templateName(),
			fmt.Sprintf("a generated Application is named %q, which is not a valid name", object.Name),
			"check the parameters' names and the goTemplate field; a name has only lower-case letters, digits, dashes and dots")
	}
	app := newApplication(object)
	app.declared = declared
	return app, s.checkGenerated(app)
}

func (s *applicationSet) templateName() manifest.Field {
	return s.Spec.Template.Child("metadata", "name")
}

func (s *applicationSet) templatePatch(set params.Set) (*tree.Node, error) {
	written := s.Spec.TemplatePatch
	text, err := s.engine.Text(written.Value(), set)
	if err != nil {
		return nil, &params.Error{Path: written.Path, Err: err}
	}
	patch, _, err := tree.Parse([]byte(text), tree.YAML11)
	if err != nil {
		return nil, &params.Error{Path: written.Path, Err: fmt.Errorf("its output is not YAML: %w", err)}
	}
	return patch, nil
}
