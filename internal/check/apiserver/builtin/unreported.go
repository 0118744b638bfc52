package builtin

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
)

// unreportedFaults covers what the newest release's code accepts or discards without a word.
func unreportedFaults(request api.Request, prepared runtime.Object) []api.Fault {
	spec := request.Object.Get("spec")
	switch object := prepared.(type) {
	case *core.PersistentVolumeClaim:
		if object.Spec.DataSource == nil && spec.Get("dataSource", "kind").Str() != "" {
			return []api.Fault{{Reason: api.Dropped, Finding: diag.Finding{
				Path:    diag.At("spec", "dataSource"),
				Help:    "use dataSourceRef for any other kind",
				Message: "the server drops a dataSource that is neither a PersistentVolumeClaim nor a VolumeSnapshot",
			}}}
		}
	case *core.Service:
		if object.Spec.SessionAffinity == core.ServiceAffinityNone && len(spec.Get("sessionAffinityConfig").Fields()) > 0 {
			return []api.Fault{{Reason: api.Dropped, Finding: diag.Finding{
				Path:    diag.At("spec", "sessionAffinityConfig"),
				Help:    "set sessionAffinity: ClientIP, or delete it",
				Message: "the server drops sessionAffinityConfig while sessionAffinity is None",
			}}}
		}
	case *batch.CronJob:
		if request.Release < 29 && object.Spec.TimeZone == nil && strings.Contains(object.Spec.Schedule, "TZ") {
			return []api.Fault{{Reason: api.Advice, Finding: diag.Finding{
				Path:    diag.At("spec", "schedule"),
				Help:    "move the zone to spec.timeZone, which works from Kubernetes 1.25",
				Message: "a zone in schedule is not supported, and Kubernetes 1.29 refuses it",
			}}}
		}
	}
	return nil
}
