package pull

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/remote"
)

func TestAChartWithNoVersionIsNotSuggestedForItself(t *testing.T) {
	x := &index{Entries: map[string][]indexEntry{"web": {}}}
	_, err := x.find(remote.Ref{Kind: remote.Chart, URL: "https://charts.example.com", Name: "web"})
	var missing *remote.NotFoundError
	require.ErrorAs(t, err, &missing)
	assert.Contains(t, missing.Help, "has the name, but no version")
}
