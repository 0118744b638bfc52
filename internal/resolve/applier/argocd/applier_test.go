package argocd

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

func resolveFiles(t *testing.T, declaration follow.Declaration, files ...string) *target.Sync {
	t.Helper()
	return appliertest.Resolve(t, settings.Settings{Applier: applier.ArgoCD}, declaration, strings.Join(files, ""))
}

func TestSendsTheLastDuplicateAndNoSkippedFile(t *testing.T) {
	sync := resolveFiles(t, follow.Declaration{},
		appliertest.ConfigMap("a.yaml", "name: twice"), appliertest.ConfigMap("b.yaml", "name: twice"),
		appliertest.ConfigMap("c.yaml", "name: marked")+"# +argocd:skip-file-rendering\n",
		appliertest.ConfigMap("d.yaml", "name: skipped, annotations: {argocd.argoproj.io/hook: Skip}"))
	assert.Equal(t, []string{"/twice"}, appliertest.Sent(sync))
	assert.True(t, sync.Declared[0].Unsent)
}

func TestAnObjectsOptionChoosesItsMethod(t *testing.T) {
	for option, want := range map[string]applier.Method{
		"": applier.ClientSideApply, "ServerSideApply=true": applier.ServerSideApply,
		"ServerSideApply=true, Replace=true": applier.Replace,
	} {
		metadata := `name: a, annotations: {argocd.argoproj.io/sync-options: "` + option + `"}`
		sync := resolveFiles(t, follow.Declaration{}, appliertest.ConfigMap("a.yaml", metadata))
		assert.Equal(t, want, sync.ApplyOf(sync.Declared[0]).Method, option)
	}
}

func TestPruneAndDeleteAreSeparateOptions(t *testing.T) {
	before := resolveFiles(t, follow.Declaration{},
		appliertest.ConfigMap("a.yaml", "name: a, annotations: {argocd.argoproj.io/sync-options: Prune=false}"),
		appliertest.ConfigMap("b.yaml", "name: b, annotations: {argocd.argoproj.io/sync-options: Delete=false}"))
	assert.Equal(t, []string{"b"}, appliertest.Pruned(before, resolveFiles(t, follow.Declaration{Prune: true})))
	removed := resolveFiles(t, follow.Declaration{Removed: true, PruneOnRemoval: true})
	assert.Equal(t, []string{"a"}, appliertest.Pruned(before, removed))
}
