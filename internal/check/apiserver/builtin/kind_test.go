package builtin

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/compat"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

func eachAppliableKind(t *testing.T, m release.Minor, visit func(kind *Kind)) {
	t.Helper()
	for _, served := range append(m.Kinds(), m.Enabled(release.APIs{"api/all"})...) {
		kind, found := Lookup(m, served.GVK())
		require.True(t, found)
		if kind.table.Appliable {
			visit(kind)
		}
	}
}

func create(kind *Kind, request api.Request) (faults []api.Fault) {
	request.GVK = kind.table.GVK()
	compat.EmulateFor(request, func() { faults = kind.create(request) })
	return faults
}

func TestEveryServedKindIsValidated(t *testing.T) {
	for m := release.Oldest; m <= release.Newest; m++ {
		eachAppliableKind(t, m, func(kind *Kind) {
			if kind.table.Served.Has(m) && kind.table.Kind != podSecurityPolicy {
				require.NotNil(t, kind.strategy, "%s has no strategy on %s", kind.table.GVK(), m)
				assert.Equal(t, kind.table.Namespaced, kind.strategy.NamespaceScoped(), kind.table.GVK())
			}
			object, _, err := tree.Parse([]byte("{metadata: {name: a, labels: {b: -}}, extra: 1}"), tree.YAML11)
			require.NoError(t, err)
			reasons := map[string]api.Reason{}
			for _, fault := range create(kind, api.Request{Features: m.With(nil), Object: object, ServerSide: true}) {
				reasons[fault.Path.String()] = fault.Reason
				assert.NotEqual(t, api.Internal, fault.Reason, "%s on %s", kind.table.GVK(), m)
			}
			assert.Subset(t, reasons, map[string]api.Reason{"extra": api.UnknownField, "metadata.labels.b": api.Invalid}, "%s on %s", kind.table.GVK(), m)
		})
	}
}

func eachShape(s *decode.Shape, seen map[*decode.Shape]bool, visit func(*decode.Shape)) {
	if seen[s] {
		return
	}
	seen[s] = true
	visit(s)
	if s.Element != nil {
		eachShape(s.Element, seen, visit)
	}
	if s.Form == decode.Structure {
		for _, m := range s.Members() {
			eachShape(m.Shape, seen, visit)
		}
	}
}

// An old release's field is decoded into the newest one's Go type, so it must not have changed its type.
func TestTablesFitTheGoTypes(t *testing.T) {
	kinds := map[release.Type]reflect.Kind{
		release.String: reflect.String, release.Bool: reflect.Bool, release.Int32: reflect.Int32, release.Int64: reflect.Int64,
		release.Number: reflect.Float64, release.Bytes: reflect.Slice,
	}
	forms := map[decode.Form]reflect.Kind{decode.Leaf: reflect.Struct, decode.Structure: reflect.Struct, decode.List: reflect.Slice, decode.Map: reflect.Map}
	seen := map[*decode.Shape]bool{}
	for m := release.Oldest; m <= release.Newest; m++ {
		eachAppliableKind(t, m, func(kind *Kind) {
			eachShape(kind.shape, seen, func(s *decode.Shape) {
				want, isScalar := kinds[s.Name]
				if !isScalar {
					want = forms[s.Form]
				}
				if s.GoType != nil {
					assert.Equal(t, want, s.GoType.Kind(), "%s on %s", s.Name, m)
				}
			})
		})
	}
}

// This fails when the libraries are updated and the table is not.
func TestNewestTableAgreesWithTheLibraries(t *testing.T) {
	seen := map[*decode.Shape]bool{}
	compat.Emulate(release.Newest.With(nil), func() {
		eachAppliableKind(t, release.Newest, func(kind *Kind) {
			eachShape(kind.shape, seen, func(s *decode.Shape) {
				if s.Form != decode.Structure || s.GoType == nil {
					return
				}
				assert.Equal(t, slices.Sorted(slices.Values(jsonNames(s.GoType))), slices.Sorted(maps.Keys(s.Members())), s.Name)
				for name, m := range s.Members() {
					for _, gate := range slices.Concat(m.Off, m.On) {
						assert.Equal(t, slices.Contains(m.On, gate), feature.DefaultFeatureGate.Enabled(featuregate.Feature(gate)), "%s.%s", s.Name, name)
					}
				}
			})
		})
	})
}

func jsonNames(structure reflect.Type) (names []string) {
	for field := range structure.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			names = append(names, jsonNames(field.Type)...)
		} else {
			names = append(names, name)
		}
	}
	return names
}
