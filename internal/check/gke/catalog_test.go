package gke

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/resolve/settings"
)

func TestTheAdvisoriesAreWellFormed(t *testing.T) {
	_, err := time.Parse(time.DateOnly, Load().Reviewed)
	require.NoError(t, err)
	ids, usedTriggers, usedFeatures := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, a := range Load().Advisories {
		t.Run(a.ID, func(t *testing.T) {
			assert.Regexp(t, `^[a-z0-9]+(-[a-z0-9]+)+$`, a.ID)
			assert.False(t, ids[a.ID], "the id is taken")
			assert.NotEmpty(t, a.Effect)
			assert.NotEmpty(t, a.Affected)
			assert.Contains(t, []Side{"", ControlPlane, Nodes}, a.Runs)
			for _, ranges := range [][]Range{a.Affected, a.Unstated} {
				for i := 1; i < len(ranges); i++ {
					assert.Less(t, ranges[i-1].last, ranges[i].first, "%s must end before %s", ranges[i-1], ranges[i])
				}
			}
			for i := 1; i < len(a.Fixed); i++ {
				assert.Less(t, a.Fixed[i-1].Minor, a.Fixed[i].Minor, "one fix a minor, in order")
			}
			for _, r := range a.Affected {
				assert.Equal(t, certain, a.exposureAt(r.first), "a fix hides all of %s", r)
			}
			for _, r := range a.Unstated {
				assert.Equal(t, possible, a.exposureAt(r.first), "a fix or an affected range hides %s", r)
			}
		})
		ids[a.ID], usedTriggers[a.Trigger] = true, true
		for _, feature := range a.Features {
			usedFeatures[feature] = true
		}
	}
	assert.Equal(t, slices.Sorted(maps.Keys(triggers())), slices.Sorted(maps.Keys(usedTriggers)))
	assert.ElementsMatch(t, settings.GKEFeatures, slices.Collect(maps.Keys(usedFeatures)))
}

func TestABadRangeIsRefused(t *testing.T) {
	for _, text := range []string{"1.31 to 1.30", "below 1.30", "1.30 to", ""} {
		assert.Error(t, new(Range).UnmarshalText([]byte(text)), text)
	}
}
