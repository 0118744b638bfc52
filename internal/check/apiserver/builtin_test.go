package apiserver

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"

	"github.com/knvet/knvet/internal/kube/release"
)

func eachAppliableKind(t *testing.T, m release.Minor, visit func(kind *builtin)) {
	t.Helper()
	for _, served := range m.Kinds() {
		kind, found := builtinOf(m, served.GVK())
		require.True(t, found)
		if kind.Appliable {
			visit(kind)
		}
	}
}

func TestEveryServedKindIsValidated(t *testing.T) {
	for m := release.Oldest; m <= release.Newest; m++ {
		eachAppliableKind(t, m, func(kind *builtin) {
			if kind.Kind.Kind != "PodSecurityPolicy" {
				require.NotNil(t, kind.strategy, "%s has no strategy on %s", kind.GVK(), m)
				assert.Equal(t, kind.Namespaced, kind.strategy.NamespaceScoped(), kind.GVK())
			}
			manifest := "{apiVersion: " + kind.APIVersion() + ", kind: " + kind.Kind.Kind + ", metadata: {name: a, labels: {b: -}}, extra: 1}"
			places := placesOf(Create(requestFor(t, m, manifest)).Faults)
			assert.Contains(t, places, "UnknownField extra", "%s on %s", kind.GVK(), m)
			assert.Contains(t, places, "Invalid metadata.labels.b", "%s on %s", kind.GVK(), m)
			assert.NotContains(t, places, "Internal ", "%s on %s", kind.GVK(), m)
		})
	}
}

func TestKindsThatAreNotStoredCannotBeApplied(t *testing.T) {
	for _, manifest := range []string{"{apiVersion: v1, kind: Binding}", "{apiVersion: v1, kind: ComponentStatus}", "{apiVersion: authentication.k8s.io/v1, kind: TokenReview}"} {
		assert.Equal(t, []string{"Invalid kind"}, placesOf(Create(requestFor(t, release.Newest, manifest)).Faults))
	}
}

func eachShape(s *shape, seen map[*shape]bool, visit func(*shape)) {
	if seen[s] {
		return
	}
	seen[s] = true
	visit(s)
	if s.element != nil {
		eachShape(s.element, seen, visit)
	}
	if s.form == structureForm {
		for _, m := range s.members() {
			eachShape(m.shape, seen, visit)
		}
	}
}

// An old release's field is decoded into the newest one's Go type, so it must not have changed its type.
func TestTablesFitTheGoTypes(t *testing.T) {
	kinds := map[release.Type]reflect.Kind{
		release.String: reflect.String, release.Bool: reflect.Bool, release.Int32: reflect.Int32, release.Int64: reflect.Int64,
		release.Number: reflect.Float64, release.Bytes: reflect.Slice,
	}
	forms := map[form]reflect.Kind{leafForm: reflect.Struct, structureForm: reflect.Struct, listForm: reflect.Slice, mapForm: reflect.Map}
	seen := map[*shape]bool{}
	for m := release.Oldest; m <= release.Newest; m++ {
		eachAppliableKind(t, m, func(kind *builtin) {
			eachShape(kind.shape, seen, func(s *shape) {
				want, isScalar := kinds[s.name]
				if !isScalar {
					want = forms[s.form]
				}
				if s.goType != nil {
					assert.Equal(t, want, s.goType.Kind(), "%s on %s", s.name, m)
				}
			})
		})
	}
}

// This fails when the libraries are updated and the table is not.
func TestNewestTableAgreesWithTheLibraries(t *testing.T) {
	seen := map[*shape]bool{}
	Emulate(release.Newest, func() {
		eachAppliableKind(t, release.Newest, func(kind *builtin) {
			eachShape(kind.shape, seen, func(s *shape) {
				if s.form != structureForm {
					return
				}
				goFields := map[string]reflect.StructField{}
				addJSONFields(goFields, s.goType, nil)
				assert.Equal(t, slices.Sorted(maps.Keys(goFields)), slices.Sorted(maps.Keys(s.members())), s.name)
				for name, m := range s.members() {
					assert.False(t, m.Gate != "" && feature.DefaultFeatureGate.Enabled(featuregate.Feature(m.Gate)), "%s.%s", s.name, name)
				}
			})
		})
	})
}
