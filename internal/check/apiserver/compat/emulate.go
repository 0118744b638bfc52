package compat

import (
	"sync"
	_ "time/tzdata" // CronJobs name time zones, and the image has no files.

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/component-base/featuregate"
	klog "k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/kube/release"
)

// emulated is what the process-wide feature gates are set to.
var emulated struct {
	sync.RWMutex
	features release.Features
}

// Emulate runs work with the server's feature gates set. Calls with the
// same features run together, and others wait. It must not be nested.
func Emulate(features release.Features, work func()) {
	emulated.RLock()
	if emulated.features == features {
		defer emulated.RUnlock()
		work()
		return
	}
	emulated.RUnlock()

	emulated.Lock()
	defer emulated.Unlock()
	if emulated.features.Release == 0 {
		klog.SetLogger(logr.Discard())
		// Nearly every cluster runs with --allow-privileged.
		capabilities.Setup(true, 0)
	}
	m := features.Release
	utilruntime.Must(feature.DefaultMutableFeatureGate.SetEmulationVersion(version.MajorMinor(1, uint(m))))
	// A server takes new CEL expressions only in the language of the release before it.
	effective := compatibility.DefaultComponentGlobalsRegistry.EffectiveVersionFor(basecompatibility.DefaultKubeComponent)
	effective.(basecompatibility.MutableEffectiveVersion).SetMinCompatibilityVersion(version.MajorMinor(1, uint(m-1)))
	if features.Gates != emulated.features.Gates {
		feature.DefaultFeatureGate = overridden{feature.DefaultMutableFeatureGate, features.Gates}
	}
	emulated.features = features
	work()
}

// overridden lays the user's gates over the defaults. Setting them instead would hold
// an older release to the locks and dependencies that the newest one's gates have.
type overridden struct {
	featuregate.FeatureGate
	gates release.Gates
}

func (o overridden) Enabled(name featuregate.Feature) bool {
	return o.gates.TurnsOn(string(name)) || !o.gates.TurnsOff(string(name)) && o.FeatureGate.Enabled(name)
}

// EmulateFor runs work as the request's release, ready for the request's CEL expressions.
func EmulateFor(request api.Request, work func()) {
	if hasExpressions(request) {
		pinCompiler()
	}
	Emulate(request.Features, work)
}
