package fn_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/fn"
)

// Each call brings a CRD of its own, with a rule, and an update that is merged by its schema.
func TestManyCallsDoNotGrowTheProgram(t *testing.T) {
	live := filepath.Join(t.TempDir(), "live.yaml")
	call := func(i int) {
		oven := fmt.Sprintf("{apiVersion: example.com/v1, kind: Oven%d, metadata: {name: a}, spec: {heat: HEAT}}", i)
		require.NoError(t, os.WriteFile(live, []byte(strings.Replace(oven, "HEAT", "1", 1)), 0o600))
		var properties strings.Builder
		for field := range 100 {
			fmt.Fprintf(&properties, "field%d_%d: {type: string}, ", i, field)
		}
		list := parse(t, fmt.Sprintf(`functionConfig: {apiVersion: v1, kind: ConfigMap, data: {applier: server, live: %[4]q}}
items:
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: oven%[1]ds.example.com},
  spec: {group: example.com, scope: Cluster, names: {kind: Oven%[1]d, plural: oven%[1]ds}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-validations: [{rule: self.heat == oldSelf.heat}],
  properties: {%[2]s heat: {type: integer}}}}}}}]}}
- %[3]s
`, i, properties.String(), strings.Replace(oven, "HEAT", "2", 1), live))
		_, err := fn.Processor().Process(list)
		require.NoError(t, err)
		require.Len(t, list.Results, 1)
		require.Contains(t, list.Results[0].Message, "would change from 1 to 2")
	}
	heapAfter := func(from, to int) int {
		for i := from; i < to; i++ {
			call(i)
		}
		// The second collection empties what the first took from the pools.
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	const calls = 40
	before := heapAfter(0, 10)
	assert.Less(t, (heapAfter(10, 10+calls)-before)/calls, 8<<10, "bytes kept by each call")
}
