package kubectl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/appliertest"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func resolve(t *testing.T, files ...string) *target.Sync {
	t.Helper()
	return appliertest.Resolve(t, settings.Settings{Applier: applier.Kubectl}, follow.Declaration{},
		strings.Join(files, ""))
}

func TestSendsLocalConfigAndPrunesNothing(t *testing.T) {
	local := appliertest.ConfigMap("a.yaml", `name: a, annotations: {config.kubernetes.io/local-config: "true"}`)
	before := resolve(t, local)
	assert.Equal(t, []string{"/a"}, appliertest.Sent(before))
	assert.Empty(t, appliertest.Pruned(before, resolve(t)))
}

func TestBuildsOnlyFromTheRoot(t *testing.T) {
	dir := source.NewDirectory(workspace.Disk{}, t.TempDir(), nil)
	assert.Nil(t, behavior{}.Renderer(follow.Directory{Directory: dir}))

	require.NoError(t, os.WriteFile(filepath.Join(dir.Path, "kustomization.yaml"), nil, 0o600))
	assert.Equal(t, kustomizer.Renderer{Dir: dir.Path, RootOnly: true},
		behavior{}.Renderer(follow.Directory{Directory: dir}))
}
