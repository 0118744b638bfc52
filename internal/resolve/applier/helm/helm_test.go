package helm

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

func resolve(t *testing.T, declaration follow.Declaration, files ...string) *target.Sync {
	t.Helper()
	return appliertest.Resolve(t, settings.Settings{Applier: applier.Helm}, declaration, strings.Join(files, ""))
}

func TestPrunesOnlyTheRelease(t *testing.T) {
	before := resolve(t, follow.Declaration{},
		appliertest.ConfigMap("templates/crds/a.yaml", "name: plain"),
		appliertest.ConfigMap("templates/b.yaml", "name: kept, annotations: {helm.sh/resource-policy: keep}"),
		appliertest.ConfigMap("templates/c.yaml", "name: hook, annotations: {helm.sh/hook: pre-install}"),
		appliertest.ConfigMap("crds/d.yaml", "name: definition"))
	assert.Equal(t, []string{"plain"}, appliertest.Pruned(before, resolve(t, follow.Declaration{})))
}

func TestFilesUnderCRDsAreOnlyInstalled(t *testing.T) {
	for _, updates := range []bool{false, true} {
		sync := resolve(t, follow.Declaration{UpdatesCRDs: updates}, appliertest.ConfigMap("crds/a.yaml", "name: a"))
		assert.Equal(t, !updates, sync.ApplyOf(sync.Declared[0]).CreateOnly)
	}
}

func TestATemplateThatReadsTheClusterDiffersOnUpgrade(t *testing.T) {
	sync := resolve(t, follow.Declaration{},
		appliertest.ConfigMap("a.yaml", "name: a")+"# {{ lookup . }}\n", appliertest.ConfigMap("b.yaml", "name: b"))
	assert.True(t, sync.Declared[0].DiffersOnUpgrade)
	assert.False(t, sync.Declared[1].DiffersOnUpgrade)
}
