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
	Value   string
	Unknown bool
	// Likely is set if it is unknown only because a later entry, which is not available, may replace Value.
	Likely bool
	// object and field are where it is set.
	object *manifest.Object `cbor:"-"`
	field  diag.Path        `cbor:"-"`
}

// variables are those of one build.
type variables struct {
	ByName map[string]variable
	// Active is unset if Flux would not substitute at all, and Idle then says why, as a cure.
	Active bool
	Idle   string
	// Open is set if there may be more than these, and HasSecret if some come from a Secret.
	Open, HasSecret bool
	Lenient         bool
	// HasLikely is set if some variable may be Likely.
	HasLikely bool
	// Inherited are the placeholders of the Kustomization's own unknown values.
	Inherited []string
	// names indexes ByName, once that is complete.
	names func() *nearest.Index `cbor:"-"`
}

// variables takes the placeholders of the Kustomization's own unknown values. p may be nil.
func (p *postBuild) variables(inherited []string) *variables {
	v := &variables{ByName: map[string]variable{}, Inherited: inherited}
	v.names = sync.OnceValue(func() *nearest.Index { return nearest.NewIndex(slices.Collect(maps.Keys(v.ByName))) })
	if p == nil {
		v.Idle = "the Kustomization has no postBuild, so Flux substitutes nothing: " +
			"give the variable in spec.postBuild, which is not inherited"
		return v
	}
	for _, holder := range p.holders {
		v.take(holder)
	}
	inline := p.spec.PostBuild.Substitute.Path
	for _, entry := range p.spec.PostBuild.Substitute.Fields() {
		v.set(&entry, p.Object, inline, p.unknown.Covers(inline.Key(entry.Key)))
	}
	v.Open = v.Open || p.unknown.Covers(inline) || p.unknown.Covers(atSpec.Key("postBuild", "substituteFrom"))
	v.Active = v.Open || len(v.ByName) > 0 || p.spec.PostBuild.SubstituteStrategy == "Always"
	v.Idle = "postBuild gives no variable, so Flux substitutes nothing, not even a default: " +
		"give one, or set substituteStrategy: Always"
	v.Lenient = p.lenient
	return v
}

// take lays a holder's entries over the earlier ones. One that is not available may replace any of them.
func (v *variables) take(o *manifest.Object) {
	if o == nil || isFilledElsewhere(o) {
		v.Open, v.HasLikely = true, len(v.ByName) > 0
		for name, earlier := range v.ByName {
			earlier.Likely = earlier.Likely || !earlier.Unknown
			earlier.Unknown = true
			v.ByName[name] = earlier
		}
		return
	}
	root, secret := o.Tree(), o.Is(known.Secret)
	v.HasSecret, v.Open = v.HasSecret || secret, v.Open || strings.EqualFold(applyPolicy(o), "Merge")
	for _, part := range []string{"data", "stringData"} {
		for _, entry := range root.Get(part).Fields() {
			v.set(&entry, o, diag.At(part), secret || manifest.HasVariable(&entry) || manifest.IsCiphertext(&entry))
		}
	}
}

// isFilledElsewhere recognizes a ConfigMap or Secret that the repository only creates, for something else to write to.
func isFilledElsewhere(o *manifest.Object) bool {
	root := o.Tree()
	return strings.EqualFold(applyPolicy(o), "IfNotPresent") || profile.Skips.Of(o) || isCopy(o) ||
		o.Is(known.Secret) && len(root.Get("data").Fields())+len(root.Get("stringData").Fields()) == 0
}

// applyPolicy says how Flux treats what others write to the object.
func applyPolicy(o *manifest.Object) string {
	policy, _ := o.Annotation(known.FluxKustomizeGroup + "/ssa")
	return policy
}

func (v *variables) set(entry *tree.Node, o *manifest.Object, in diag.Path, unknown bool) {
	set := variable{Unknown: unknown, object: o, field: in.Key(entry.Key)}
	if !unknown && entry.IsSet() {
		set.Value = strings.ReplaceAll(entry.Text, "\n", "")
	}
	v.ByName[entry.Key] = set
}

// lookUp returns false for a variable that is provably unset.
func (v *variables) lookUp(name string) (variable, bool) {
	if found, set := v.ByName[name]; set {
		return found, true
	}
	return variable{Unknown: true}, v.Open || slices.ContainsFunc(v.Inherited, func(placeholder string) bool {
		return variableStart.FindString(placeholder) == "${"+name
	})
}

var (
	variableStart = regexp.MustCompile(`^\$\{\w+`)
	variableName  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// invalidName returns the failure that a key causes which is no variable's name, even if nothing uses it.
func (v *variables) invalidName() *render.Finding {
	for _, name := range slices.Sorted(maps.Keys(v.ByName)) {
		if set := v.ByName[name]; !variableName.MatchString(name) && !strings.Contains(name, "${") {
			failure := failureAt(set.object.Site(set.field), "Flux refuses "+name+" as the name of a variable",
				"use letters, digits and underscores, and start with no digit; every key of a substituteFrom object is a variable")
			failure.Rule = FailedSubstitution
			return failure
		}
	}
	return nil
}
