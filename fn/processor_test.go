package fn_test

import (
	"fmt"
	"sync"
	"testing"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/fn"
)

func parse(t *testing.T, rest string) *sdk.ResourceList {
	t.Helper()
	list, err := sdk.ParseResourceList([]byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n" + rest))
	require.NoError(t, err)
	return list
}

func TestItemsAndEarlierResultsStay(t *testing.T) {
	list := parse(t, `results: [{message: earlier}]
items:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: &name shop, namespace: *name, annotations: {internal.config.kubernetes.io/path: a.yaml}}
  data: {port: 80} # a comment
`)
	before := list.Items[0].String()
	passed, err := fn.Processor().Process(list)
	require.NoError(t, err)
	assert.False(t, passed)
	assert.Equal(t, before, list.Items[0].String())
	require.Len(t, list.Results, 2)
	assert.Equal(t, "earlier", list.Results[0].Message)
	assert.Equal(t, &sdk.Field{Path: "data.port", ProposedValue: "80"}, list.Results[1].Field)
	assert.Equal(t, "shop", list.Results[1].ResourceRef.Namespace)
}

func TestBadSettingsAreAnError(t *testing.T) {
	list := parse(t, "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {failon: never}}\n")
	passed, err := fn.Processor().Process(list)
	assert.False(t, passed)
	assert.ErrorContains(t, err, "did you mean fail-on?")
	assert.Len(t, list.Results, 1)
}

func TestAListBuiltByHand(t *testing.T) {
	list := &sdk.ResourceList{Items: sdk.KubeObjects{nil, sdk.NewEmptyKubeObject()}}
	passed, err := fn.Processor().Process(list)
	require.NoError(t, err)
	assert.False(t, passed)
	assert.Len(t, list.Results, 2)
}

// Feature gates are global to the process, and must not leak from one call into another.
func TestConcurrentCallsForDifferentReleases(t *testing.T) {
	var calls sync.WaitGroup
	for i := range 24 {
		version, accepted := []string{"1.29", "1.37"}[i%2], i%2 == 1
		list := parse(t, fmt.Sprintf(`functionConfig: {apiVersion: v1, kind: ConfigMap, data: {kubernetes-version: "%s"}}
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    containers: [{name: web, image: web, env: [{name: "1 A", value: b}]}]
`, version))
		calls.Go(func() {
			passed, err := fn.Processor().Process(list)
			assert.NoError(t, err)
			assert.Equal(t, accepted, passed, version)
		})
	}
	calls.Wait()
}
