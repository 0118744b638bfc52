package builtin

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"
	kjson "sigs.k8s.io/json"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

var samples = map[release.Type][]any{
	release.String: {"", "a", "é<", "7"}, release.Bool: {true, false}, release.Int32: {0, -3, 80}, release.Int64: {0, 1 << 40},
	release.Number: {1, 0.5}, release.Bytes: {"", "YQ==", "YW\nJj"}, release.Quantity: {"1Gi", " 5m", 2, 0.25, 1e-7, "1e3"},
	release.IntOrString: {8080, "http", "5%"}, release.Time: {"2024-05-01T10:00:00Z", "2024-05-01T10:00:00.5+02:00"},
	release.MicroTime: {"2024-05-01T10:00:00.000001Z"}, release.Any: {map[string]any{}, map[string]any{"type": "string"}},
}

var strays = []any{nil, true, 1, 1.5, 1 << 40, "", "a", "1\n", "YQ", []any{}, []any{1}, []any{"a"}, []any{nil}, map[string]any{}, map[string]any{"stray": "a"}}

// randomValue makes a value of the shape, with one of any other type now and then.
func randomValue(random *rand.Rand, s *decode.Shape, depth int) any {
	if depth > 0 && random.IntN(25) == 0 {
		return strays[random.IntN(len(strays))]
	}
	switch s.Form {
	case decode.List:
		return []any{randomValue(random, s.Element, depth+1), randomValue(random, s.Element, depth+1)}[:random.IntN(3)]
	case decode.Map:
		return map[string]any{"k": randomValue(random, s.Element, depth+1)}
	case decode.Structure:
		object, names := map[string]any{}, slices.Sorted(maps.Keys(s.Members()))
		for range max(4-depth/3, 0) {
			if m := s.Member(names[random.IntN(len(names))]); m.Off == nil {
				object[m.Name] = randomValue(random, m.Shape, depth+1)
			}
		}
		return object
	}
	return samples[s.Name][random.IntN(len(samples[s.Name]))]
}

func TestDecodingAgreesWithTheServersStrictDecoder(t *testing.T) {
	random, accepted, refused := rand.New(rand.NewPCG(1, 2)), 0, 0
	eachAppliableKind(t, release.Newest, func(kind *Kind) {
		if !kind.table.Served.Has(release.Newest) {
			return
		}
		for range 300 {
			data, err := json.Marshal(randomValue(random, kind.shape, 0))
			require.NoError(t, err)
			object, _, err := tree.ParseJSON(data)
			require.NoError(t, err)
			want := reflect.New(kind.shape.GoType).Interface()
			strictErrors, err := kjson.UnmarshalStrict(data, want)

			d := decode.New(api.Request{Features: release.Newest.With(nil), GVK: kind.table.GVK(), Object: object})
			got := kind.decodeExternal(d)
			failed := slices.ContainsFunc(d.Faults, func(f api.Fault) bool { return f.Reason != api.Dropped })
			require.Equal(t, err != nil || len(strictErrors) > 0, failed, "%s\n%v %v\n%v", data, err, strictErrors, d.Faults)
			if failed {
				refused++
				continue
			}
			accepted++
			require.True(t, equality.Semantic.DeepEqual(want, got), "%s", data)
		}
	})
	assert.Greater(t, min(accepted, refused), 3000)
}

func TestRandomObjectsGetWordedFaults(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, m := range []release.Minor{release.Oldest, 29, release.Newest} {
		eachAppliableKind(t, m, func(kind *Kind) {
			for i := range 60 {
				object, err := tree.From(randomValue(random, kind.shape, 0))
				require.NoError(t, err)
				request := api.Request{Features: m.With(nil), GVK: kind.table.GVK(), Object: object, ServerSide: i%2 == 0}
				for _, fault := range create(kind, request) {
					require.NotEqual(t, api.Internal, fault.Reason, "%s %v: %s", kind.table.GVK(), object.Plain(), fault.Message)
					require.NotEmpty(t, fault.Help, fault.Message)
					require.NotRegexp(t, `regex|Invalid value|\w\.[A-Z]\w+\{|0xc[0-9a-f]{6}|\n`, fault.Message)
				}
			}
		})
	}
}
