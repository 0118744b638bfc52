package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/known"
)

func TestEachBundledFileDefinesTheKindOfItsName(t *testing.T) {
	require.Contains(t, BundledKinds(), known.Application.WithVersion("v1alpha1"))
	for _, gvk := range BundledKinds() {
		crd := Bundled(gvk)
		assert.Equal(t, gvk.GroupKind(), crd.Kind)
		assert.Equal(t, []string{gvk.Version}, crd.Served)
		assert.NotEqual(t, UnknownScope, crd.Scope, gvk)
	}
	assert.Nil(t, Bundled(known.Application.WithVersion("v1")))
}
