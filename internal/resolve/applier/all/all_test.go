package all

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/appliertest"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func TestEachValueOfTheSettingIsRegistered(t *testing.T) {
	var names []string
	for _, a := range target.Appliers() {
		names = append(names, string(a.Name))
	}
	assert.Equal(t, applier.Names(), names)
}

func TestTheStrongestEvidenceNamesTheApplier(t *testing.T) {
	const kptfile = "-- Kptfile --\n{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: a}}\n"
	const inventory = "-- group.yaml --\n{apiVersion: kpt.dev/v1alpha1, kind: ResourceGroup, metadata: {name: a}}\n"
	annotated := appliertest.ConfigMap("a.yaml", "name: a, annotations: {configmanagement.gke.io/managed: disabled}")
	for files, want := range map[string]applier.Name{
		"":                              applier.ConfigSync,
		kptfile:                         applier.Kpt,
		kptfile + annotated:             applier.ConfigSync,
		kptfile + annotated + inventory: applier.Kpt,
	} {
		sync := appliertest.Resolve(t, settings.Settings{}, follow.Declaration{}, files)
		assert.Equal(t, want, sync.Applier.Name, files)
		assert.Equal(t, files == "", sync.ByDefault, files)
	}
}

func TestAnEarlyErrorStopsEverythingOnlyWhereTheApplierChecksFirst(t *testing.T) {
	for _, a := range target.Appliers() {
		stopsAll := a.EffectOf(diag.BlocksSync).Blocks == diag.BlocksSync
		assert.Equal(t, !a.Is(applier.Kubectl, applier.Server), stopsAll, a.Name)
	}
}
