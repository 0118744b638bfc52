package kpt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/appliertest"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func resolve(t *testing.T, files ...string) *target.Sync {
	t.Helper()
	return appliertest.Resolve(t, settings.Settings{Applier: applier.Kpt}, follow.Declaration{}, strings.Join(files, ""))
}

func group(id string) string {
	return "-- group.yaml --\napiVersion: kpt.dev/v1alpha1\nkind: ResourceGroup\n" +
		"metadata: {name: app, namespace: shop, labels: {cli-utils.sigs.k8s.io/inventory-id: " + id + "}}\n"
}

func TestTheInventoryIsNotAnAppliedObject(t *testing.T) {
	sync := resolve(t, group("one"), appliertest.ConfigMap("a.yaml", "name: a"))
	assert.Equal(t, []string{"/a"}, appliertest.Sent(sync))
	assert.Equal(t, "one", cliutils.InventoryOf(sync).ID)
}

func TestPrunesOnlyUnderTheSameInventory(t *testing.T) {
	before := resolve(t, group("one"), appliertest.ConfigMap("a.yaml", "name: plain"),
		appliertest.ConfigMap("b.yaml", "name: kept, annotations: {cli-utils.sigs.k8s.io/on-remove: keep}"))
	assert.Equal(t, []string{"plain"}, appliertest.Pruned(before, resolve(t, group("one"))))
	assert.Empty(t, appliertest.Pruned(before, resolve(t, group("two"))))
}

func TestKeepsWhatARemainingObjectDependsOn(t *testing.T) {
	const dependsOn = "annotations: {config.kubernetes.io/depends-on: /namespaces/shop/ConfigMap/b}"
	waiter := appliertest.ConfigMap("a.yaml", "name: a, namespace: shop, "+dependsOn)
	before := resolve(t, waiter, appliertest.ConfigMap("b.yaml", "name: b, namespace: shop"))
	after := resolve(t, waiter)
	assert.Empty(t, appliertest.Pruned(before, after))
	assert.True(t, after.Plan().Skipped[0])
}
