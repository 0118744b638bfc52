package flux

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/nearest"
)

// postBuild is what a Kustomization says of its variables.
type postBuild struct {
	kustomization
	// holders are the ConfigMaps and Secrets of substituteFrom, with nil for one that is not available.
	holders []*manifest.Object
	// lenient is set if the cluster's Flux lets an unset variable pass.
	lenient bool
}

// VariableSource is an entry of a Kustomization's substituteFrom: a ConfigMap or Secret that holds variables.
type VariableSource struct {
	ID       known.ID
	Path     diag.Path
	Optional bool
}

// VariableSources returns those of a Kustomization.
func VariableSources(o *manifest.Object) (sources []VariableSource) {
	for _, ref := range specOf[struct{ PostBuild postBuildSpec }](o).PostBuild.SubstituteFrom {
		sources = append(sources, VariableSource{ref.id(o), ref.Self.Path, ref.Optional})
	}
	return sources
}

// id identifies the ConfigMap or Secret that an object names.
func (ref valuesRef) id(from *manifest.Object) known.ID {
	return known.ID{GroupKind: schema.GroupKind{Kind: ref.Kind}, Namespace: from.Namespace, Name: ref.Name}
}

func holderIDs(from *manifest.Object, refs []valuesRef) (ids []known.ID) {
	for _, ref := range refs {
		ids = append(ids, ref.id(from))
	}
	return ids
}

func postBuildOf(ctx follow.Context, k kustomization) *postBuild {
	if !k.spec.PostBuild.Self.IsSet() {
		return nil
	}
	p := &postBuild{kustomization: k, lenient: isLenient(ctx, k)}
	for _, ref := range k.spec.PostBuild.SubstituteFrom {
		p.holders = append(p.holders, ctx.Find(ref.id(k.Object)))
	}
	return p
}

// variable is one that something sets.
type variable struct {
	value   string
	unknown bool
	// object and field are where it is set.
	object *manifest.Object
	field  diag.Path
}

// variables are those of one build.
type variables struct {
	byName map[string]variable
	// active is unset if Flux would not substitute at all, and idle then says why, as a cure.
	active bool
	idle   string
	// open is set if there may be more than these, and hasSecret if some come from a Secret.
	open, hasSecret bool
	lenient         bool
	// inherited are the placeholders of the Kustomization's own unknown values.
	inherited []string
	// names indexes byName, once that is complete.
	names func() *nearest.Index
	// budget is shared by the build's objects.
	budget budget.Budget
}

// variables takes the placeholders of the Kustomization's own unknown values. p may be nil.
func (p *postBuild) variables(inherited []string) *variables {
	v := &variables{byName: map[string]variable{}, inherited: inherited}
	v.names = sync.OnceValue(func() *nearest.Index { return nearest.NewIndex(slices.Collect(maps.Keys(v.byName))) })
	if p == nil {
		v.idle = "the Kustomization has no postBuild, so Flux substitutes nothing: give the variable in spec.postBuild, which is not inherited"
		return v
	}
	for _, holder := range p.holders {
		v.take(holder)
	}
	inline := p.spec.PostBuild.Substitute.Path
	for _, entry := range p.spec.PostBuild.Substitute.Fields() {
		v.set(&entry, p.Object, inline, p.unknown.Covers(inline.Key(entry.Key)))
	}
	v.open = v.open || p.unknown.Covers(inline) || p.unknown.Covers(atSpec.Key("postBuild", "substituteFrom"))
	v.active = v.open || len(v.byName) > 0 || p.spec.PostBuild.SubstituteStrategy == "Always"
	v.idle = "postBuild gives no variable, so Flux substitutes nothing, not even a default: give one, or set substituteStrategy: Always"
	v.lenient = p.lenient
	return v
}

// take lays a holder's entries over the earlier ones. One that is not available may replace any of them.
func (v *variables) take(o *manifest.Object) {
	if o == nil || isFilledElsewhere(o) {
		v.open = true
		for name, earlier := range v.byName {
			earlier.unknown = true
			v.byName[name] = earlier
		}
		return
	}
	root, secret := o.Tree(), o.Is(known.Secret)
	v.hasSecret, v.open = v.hasSecret || secret, v.open || strings.EqualFold(applyPolicy(o), "Merge")
	for _, part := range []string{"data", "stringData"} {
		for _, entry := range root.Get(part).Fields() {
			v.set(&entry, o, diag.At(part), secret || manifest.HasVariable(&entry) || manifest.IsCiphertext(&entry))
		}
	}
}

// isFilledElsewhere recognizes a ConfigMap or Secret that the repository only creates, for something else to write to.
func isFilledElsewhere(o *manifest.Object) bool {
	root := o.Tree()
	return strings.EqualFold(applyPolicy(o), "IfNotPresent") || profile.Skips.Of(o) ||
		o.Is(known.Secret) && len(root.Get("data").Fields())+len(root.Get("stringData").Fields()) == 0
}

// applyPolicy says how Flux treats what others write to the object.
func applyPolicy(o *manifest.Object) string {
	policy, _ := o.Annotation(known.FluxKustomizeGroup + "/ssa")
	return policy
}

func (v *variables) set(entry *tree.Node, o *manifest.Object, in diag.Path, unknown bool) {
	set := variable{unknown: unknown, object: o, field: in.Key(entry.Key)}
	if !unknown && entry.IsSet() {
		set.value = strings.ReplaceAll(entry.Text, "\n", "")
	}
	v.byName[entry.Key] = set
}

// lookUp returns false for a variable that is provably unset.
func (v *variables) lookUp(name string) (variable, bool) {
	if found, set := v.byName[name]; set {
		return found, true
	}
	return variable{unknown: true}, v.open || slices.ContainsFunc(v.inherited, func(placeholder string) bool {
		return variableStart.FindString(placeholder) == "${"+name
	})
}

var (
	variableStart = regexp.MustCompile(`^\$\{\w+`)
	variableName  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// invalidName returns the failure that a key causes which is no variable's name, even if nothing uses it.
func (v *variables) invalidName() *render.Finding {
	for _, name := range slices.Sorted(maps.Keys(v.byName)) {
		if set := v.byName[name]; !variableName.MatchString(name) && !strings.Contains(name, "${") {
			failure := failureAt(set.object.Site(set.field), "Flux refuses "+name+" as the name of a variable",
				"use letters, digits and underscores, and start with no digit; every key of a substituteFrom object is a variable")
			failure.Rule = FailedSubstitution
			return failure
		}
	}
	return nil
}
