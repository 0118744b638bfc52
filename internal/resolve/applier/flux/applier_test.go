package flux

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/appliertest"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func resolveFiles(t *testing.T, declaration follow.Declaration, files ...string) *target.Sync {
	t.Helper()
	return appliertest.Resolve(t, settings.Settings{Applier: applier.Flux}, declaration, strings.Join(files, ""))
}

func TestPrunesOnlyOnRequestAndWhatIsNotMarked(t *testing.T) {
	before := resolveFiles(t, follow.Declaration{},
		appliertest.ConfigMap("a.yaml", "name: plain"),
		appliertest.ConfigMap("b.yaml", "name: kept, labels: {kustomize.toolkit.fluxcd.io/prune: Disabled}"))
	assert.Empty(t, appliertest.Pruned(before, resolveFiles(t, follow.Declaration{})))
	assert.Equal(t, []string{"plain"}, appliertest.Pruned(before, resolveFiles(t, follow.Declaration{Prune: true})))
}

func TestAVariableIsUnknownOnlyWithNoSyncInSight(t *testing.T) {
	file := appliertest.ConfigMap("a.yaml", `name: "${app}"`)
	assert.True(t, resolveFiles(t, follow.Declaration{}, file).Declared[0].PlacementUnknown)
	assert.Empty(t, resolveFiles(t, follow.Declaration{Object: &manifest.Object{}}, file).Declared[0].Unknown)
}
