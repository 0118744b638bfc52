package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/resolve/settings"
)

const root = "../../.."

func TestGeneratedFilesAreFresh(t *testing.T) {
	files, err := generated(root)
	require.NoError(t, err)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		assert.True(t, string(got) == want, "%s is stale: run make docs", name)
	}
}

func TestSchemaHasEveryFieldOfAnIgnoreEntry(t *testing.T) {
	text, err := configSchema()
	require.NoError(t, err)
	var config schema
	require.NoError(t, json.Unmarshal([]byte(text), &config))
	entry := config.Properties["spec"].Properties["ignore"].Items
	assert.ElementsMatch(t, settings.IgnoreFields, slices.Collect(maps.Keys(entry.Properties)))
}
