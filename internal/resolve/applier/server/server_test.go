package server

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
	return appliertest.Resolve(t, settings.Settings{Applier: applier.Server}, follow.Declaration{},
		strings.Join(files, ""))
}

func TestAppliesVisibleFilesServerSide(t *testing.T) {
	sync := resolve(t,
		appliertest.ConfigMap("a.yaml", "name: a"), appliertest.ConfigMap(".hidden/b.yaml", "name: b"))
	assert.Equal(t, []string{"/a"}, appliertest.Sent(sync))
	assert.Equal(t, applier.ServerSideApply, sync.ApplyOf(sync.Declared[0]).Method)
}
