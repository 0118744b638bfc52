package gke

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
)

func objectsOf(t *testing.T, text string) []Object {
	t.Helper()
	var file manifest.File
	file.SetData([]byte(strings.ReplaceAll(text, "\n{", "\n---\n{")))
	var objects []Object
	for _, document := range file.Documents() {
		for _, o := range document.Parse(manifest.ParseOptions{}).Objects {
			objects = append(objects, Object{Object: o})
		}
	}
	require.Len(t, objects, strings.Count(text, "{apiVersion"))
	return objects
}

func packageOf(t *testing.T, text string) *Package {
	t.Helper()
	declared, recorded, hasSnapshot := strings.Cut(text, "live:\n")
	p, live := &Package{Objects: objectsOf(t, declared)}, objectsOf(t, recorded)
	find := func(among []Object, o Object) int {
		return slices.IndexFunc(among, func(other Object) bool { return other.String() == o.String() })
	}
	p.Pruned = func(kind schema.GroupKind) []Object {
		return slices.DeleteFunc(slices.Clone(live), func(o Object) bool { return !o.Is(kind) || find(p.Objects, o) >= 0 })
	}
	if hasSnapshot {
		p.Live = func(o Object) *tree.Node {
			if i := find(live, o); i >= 0 {
				return live[i].Tree()
			}
			return nil
		}
	}
	return p
}

// firstApplicable is the advisory on a cluster that has a build that is affected.
func firstApplicable(t *testing.T, a *Advisory) ApplicableAdvisory {
	t.Helper()
	v := a.affectedBuild()
	applicable := applicableOf(Cluster{v, v, settings.GKEFeatures}, a.ID)
	require.NotNil(t, applicable.Advisory)
	return applicable
}

func TestEveryAdvisoryFiresOnItsTriggerAndNotOnANearMiss(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/triggers.txtar")
	require.NoError(t, err)
	for _, a := range Load().Advisories {
		t.Run(a.ID, func(t *testing.T) {
			applicable, fired, missed := firstApplicable(t, a), false, a.Trigger == "always"
			for _, c := range cases.Files {
				want, applies := strings.CutPrefix(c.Name, a.Trigger+" ")
				if !applies {
					continue
				}
				warnings := applicable.Warnings(packageOf(t, string(c.Data)))
				if want == "misses" {
					missed = true
					assert.Empty(t, warnings, "%s", c.Data)
					continue
				}
				fired = true
				require.Len(t, warnings, 1, "%s", c.Data)
				assert.Equal(t, want, strings.TrimSpace("at "+warnings[0].Path.String()))
				assert.Contains(t, warnings[0].Message, a.Effect)
				assert.Contains(t, warnings[0].Help, a.Workaround)
			}
			assert.True(t, fired && missed, "testdata/triggers.txtar needs a case that shows %s and one that misses it", a.Trigger)
		})
	}
}
