package gke

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/settings"
)

func version(t *testing.T, text string) release.Version {
	t.Helper()
	v, err := release.ParseVersion(text)
	require.NoError(t, err)
	return v
}

// applicableOf gives the zero ApplicableAdvisory if the advisory does not hold.
func applicableOf(c Cluster, id string) ApplicableAdvisory {
	advisories := c.Applicable()
	if i := slices.IndexFunc(advisories, func(applicable ApplicableAdvisory) bool { return applicable.ID == id }); i >= 0 {
		return advisories[i]
	}
	return ApplicableAdvisory{}
}

func TestWhichVersionsAreExposed(t *testing.T) {
	for _, c := range []struct {
		id, plane, nodes string
		want             exposure
	}{
		// Parts compare as integers, and the build only breaks ties.
		{"ray-kms", "1.29.9-gke.1341000", "", certain},
		{"ray-kms", "v1.29.10-gke.1071000+preview", "", unaffected},
		{"hpa-target-mismatch", "1.27.5-gke.200", "", certain},
		{"hpa-target-mismatch", "1.27.6-gke.100", "", unaffected},
		// A bound's missing build is 0.
		{"nfs-readonly-cos", "1.30.9-gke.1", "", certain},
		{"nfs-readonly-cos", "1.30.8-gke.9999999", "", unaffected},
		{"gpu-device-plugin", "1.27.8-gke.1", "", unaffected},
		// A later minor may lack an earlier one's fix.
		{"containerd-stuck-terminating", "1.30.0-gke.1", "", certain},
		{"containerd-stuck-terminating", "1.32.0-gke.1", "", unaffected},
		{"gvisor-cleanup", "1.34.9-gke.1", "", certain},
		// A build that is named outranks the fix.
		{"pvc-resize-stuck", "1.32.4-gke.1415001", "", certain},
		{"pvc-resize-stuck", "1.32.4-gke.1415002", "", unaffected},
		{"pvc-resize-stuck", "1.33.0-gke.1552000", "", certain},
		{"pvc-resize-stuck", "1.33.0-gke.1552001", "", unaffected},
		// Both ends count, and what is not stated is not safe.
		{"mglru-eviction", "1.30.5-gke.1443001", "", certain},
		{"mglru-eviction", "1.30.5-gke.1500000", "", possible},
		{"mglru-eviction", "1.30.5-gke.1628000", "", unaffected},
		{"a4x-max-gpu", "1.37.2-gke.1", "", possible},
		// A version without a build stands for many.
		{"containerd-stuck-terminating", "1.30.4", "", certain},
		{"containerd-stuck-terminating", "1.30.5", "", possible},
		{"containerd-stuck-terminating", "1.30.6", "", unaffected},
		{"containerd-stuck-terminating", "1.30", "", possible},
		{"neg-stale-port", "1.30", "", certain},
		{"gateway-tls", "1.28", "", possible},
		{"gpu-device-plugin", "1.27.8", "", unaffected},
		// Each side counts where the source says so.
		{"mglru-eviction", "1.32.1-gke.1", "1.30.2-gke.1", certain},
		{"mglru-eviction", "1.30.2-gke.1", "1.29.2-gke.1", unaffected},
		{"ray-kms", "1.32.1-gke.1", "1.30.2-gke.1", unaffected},
		{"ray-kms", "1.30.2-gke.1", "1.28.2-gke.1", certain},
		{"gpu-device-plugin", "1.28.1-gke.1", "1.27.2-gke.1", possible},
		{"gpu-device-plugin", "1.27.3-gke.1", "1.27.2-gke.1", certain},
		{"gpu-device-plugin", "1.28.3-gke.1", "1.28.2-gke.1", unaffected},
	} {
		cluster := Cluster{version(t, c.plane), version(t, cmp.Or(c.nodes, c.plane)), settings.GKEFeatures}
		assert.Equal(t, c.want, applicableOf(cluster, c.id).exposure, "%+v", c)
	}
}

func TestFeaturesGateAdvisories(t *testing.T) {
	for _, c := range []struct {
		id, version string
		features    []string
		holds       bool
	}{
		{"containerd-stuck-terminating", "1.29.6", nil, false},
		{"containerd-stuck-terminating", "1.29.6", []string{}, true},
		{"hostport-after-upgrade", "1.29.6-gke.1", nil, true},
		{"hostport-after-upgrade", "1.29.6-gke.1", []string{"kms"}, false},
		{"hostport-after-upgrade", "1.29.6-gke.1", []string{"network-policy"}, true},
		{"image-streaming-symlinks", "1.29.6-gke.1", nil, false},
		{"image-streaming-symlinks", "1.29.6-gke.1", []string{"image-streaming"}, true},
		{"threat-detection-autopilot", "1.28.6-gke.1456000", nil, false},
		{"threat-detection-autopilot", "1.28.6-gke.1456000", []string{"autopilot"}, false},
		{"threat-detection-autopilot", "1.28.6-gke.1456000", []string{"autopilot", "threat-detection"}, true},
	} {
		v := version(t, c.version)
		assert.Equal(t, c.holds, applicableOf(Cluster{v, v, c.features}, c.id).Advisory != nil, "%+v", c)
	}
}

func TestTheAdviceNamesTheFixOfTheSameMinor(t *testing.T) {
	for _, c := range [][3]string{
		{"hostport-after-upgrade", "1.29.6-gke.1", "move to 1.29.8-gke.1157000 or a later 1.29 build"},
		{"legacy-network-lb", "1.31.2-gke.1", "no fix is stated for 1.31, so move to 1.32.8-gke.1108000 or a later 1.32 build"},
		{"fqdn-policy-delete", "1.31.2-gke.1", "no fix is stated for 1.31, so move to 1.34"},
		{"a4x-max-gpu", "1.37.2-gke.1", "no fix is stated for 1.37"},
		{"pvc-resize-stuck", "1.32.4-gke.1415001", "move to 1.32.4-gke.1353003 or a later 1.32 build (but not 1.32.4-gke.1415001, 1.32.4-gke.1533000, listed as affected)"},
	} {
		v := version(t, c[1])
		assert.Equal(t, c[2], applicableOf(Cluster{v, v, settings.GKEFeatures}, c[0]).upgrade(v))
	}
}
