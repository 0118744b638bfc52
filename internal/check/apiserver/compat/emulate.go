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
	klog "k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/kube/release"
)

// emulated is the release that the process-wide feature gates are set to.
var emulated struct {
	sync.RWMutex
	release release.Minor
}

// Emulate runs work with the server's feature gates as release m has them.
// Calls for one release run together, and those for another wait. It must not be nested.
func Emulate(m release.Minor, work func()) {
	emulated.RLock()
	if emulated.release == m {
		defer emulated.RUnlock()
		work()
		return
	}
	emulated.RUnlock()

	emulated.Lock()
	defer emulated.Unlock()
	if emulated.release == 0 {
		klog.SetLogger(logr.Discard())
		// Nearly every cluster runs with --allow-privileged.
		capabilities.Setup(true, 0)
	}
	utilruntime.Must(feature.DefaultMutableFeatureGate.SetEmulationVersion(version.MajorMinor(1, uint(m))))
	// A server takes new CEL expressions only in the language of the release before it.
	effective := compatibility.DefaultComponentGlobalsRegistry.EffectiveVersionFor(basecompatibility.DefaultKubeComponent)
	effective.(basecompatibility.MutableEffectiveVersion).SetMinCompatibilityVersion(version.MajorMinor(1, uint(m-1)))
	emulated.release = m
	work()
}

// EmulateFor runs work as the request's release, ready for the request's CEL expressions.
func EmulateFor(request api.Request, work func()) {
	if hasExpressions(request) {
		pinCompiler()
	}
	Emulate(request.Release, work)
}
