//go:build conformance

package inventory

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
	"github.com/knvet/knvet/test/conformance/updates"
)

func manifestsAt(stage updates.Stage) []string {
	return slices.Collect(maps.Values(updates.Manifests(stage, "$NS")))
}

func testUpdates(t *testing.T, c *cluster.Cluster) {
	for _, mode := range []string{"--server-side=false", "--server-side=true"} {
		t.Run(mode, func(t *testing.T) {
			p := newPackage(t, c)
			p.defineWidgets(updates.Before, true)
			p.declare(manifestsAt(updates.Before)...)
			p.mustApply(mode)
			assert.Empty(t, p.predict(mode).errors(), "applying the same again")

			p.defineWidgets(updates.After, false)
			p.declare(manifestsAt(updates.After)...)
			predicted, did := p.predict(mode), p.apply(mode, "--force-conflicts="+strings.TrimPrefix(mode, "--server-side="))
			require.Len(t, did.status, len(manifestsAt(updates.After)), did.output)
			assert.Equal(t, 2, predicted.Summary.Unchecked, "only the immutable Secrets")
			refused := 0
			for key, status := range did.status {
				_, name, _ := strings.Cut(key, "/")
				errors := slices.DeleteFunc(predicted.errors(), func(f finding) bool { return f.Resource.Name != name })
				if status == "Successful" {
					assert.Empty(t, errors, "%s is accepted", name)
					continue
				}
				refused++
				if assert.Len(t, errors, 1, "%s is refused: %s", name, did.reason[key]) {
					t.Logf("%s: %s", name, errors[0].Message)
				}
			}
			t.Logf("%d of %d updates are refused", refused, len(manifestsAt(updates.After)))
			assert.Greater(t, refused, len(manifestsAt(updates.After))/3)
		})
	}
}

// defineWidgets waits until the server has taken up the schema.
func (p *pkg) defineWidgets(stage updates.Stage, allowsLongNote bool) {
	p.install(updates.Widgets(stage))
	require.Eventually(p.t, func() bool {
		probe := "{apiVersion: example.com/v1, kind: Widget, metadata: {name: probe}, spec: {size: 1, note: overlong}}"
		answer, err := p.Send(p.t.Context(), probe, cluster.Mode{DryRun: true})
		return err == nil && (answer.Refusal == nil) == allowsLongNote
	}, time.Minute, 100*time.Millisecond)
}
