package configsync

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/appliertest"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func resolve(t *testing.T, files ...string) *target.Sync {
	t.Helper()
	return appliertest.Resolve(t, settings.Settings{Applier: applier.ConfigSync}, follow.Declaration{},
		strings.Join(files, ""))
}

func namespace(file, name string) string {
	return "-- " + file + " --\n{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}\n"
}

func TestAHierarchyCopiesAnObjectIntoTheNamespacesBelowIt(t *testing.T) {
	sync := resolve(t,
		"-- system/repo.yaml --\napiVersion: configmanagement.gke.io/v1\nkind: Repo\nmetadata: {name: repo}\n",
		namespace("namespaces/team/a/ns.yaml", "a"), namespace("namespaces/b/ns.yaml", "b"),
		appliertest.ConfigMap("namespaces/team/shared.yaml", "name: shared"),
		appliertest.ConfigMap("docs/unread.yaml", "name: unread"))
	assert.True(t, IsHierarchy(sync))
	assert.Equal(t, []string{"/a", "/b", "a/shared"}, appliertest.Sent(sync))
}

func TestSelectsClustersAndLeavesUnmanagedObjects(t *testing.T) {
	sync := resolve(t,
		appliertest.ConfigMap("a.yaml", "name: a, annotations: {configsync.gke.io/cluster-name-selector: prod}"),
		appliertest.ConfigMap("b.yaml", "name: b, annotations: {configmanagement.gke.io/managed: disabled}"))
	assert.Equal(t, []string{"default/a"}, appliertest.Sent(sync))
	assert.Equal(t, []string{"prod"}, sync.ClusterNames(sync.Declared[0].On))
}

func TestKeepsSystemAndImpliedNamespaces(t *testing.T) {
	inShop := appliertest.ConfigMap("a.yaml", "name: a, namespace: shop")
	before := resolve(t, inShop,
		namespace("b.yaml", "shop"), namespace("c.yaml", "kube-system"), namespace("d.yaml", "old"))
	assert.Equal(t, []string{"old"}, appliertest.Pruned(before, resolve(t, inShop)))
}
