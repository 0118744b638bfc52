package apiserver

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/diag"
)

// silentFaults covers what the newest release's code accepts or discards without a word.
func silentFaults(request Request, prepared runtime.Object) []Fault {
	spec := request.Object.Get("spec")
	switch object := prepared.(type) {
	case *core.PersistentVolumeClaim:
		if object.Spec.DataSource == nil && spec.Get("dataSource", "kind").Str() != "" {
			return []Fault{{
				Reason: Dropped, Path: diag.At("spec", "dataSource"), Help: "use dataSourceRef for any other kind",
				Message: "the server drops a dataSource that is neither a PersistentVolumeClaim nor a VolumeSnapshot",
			}}
		}
	case *core.Service:
		if object.Spec.SessionAffinity == core.ServiceAffinityNone && len(spec.Get("sessionAffinityConfig").Fields()) > 0 {
			return []Fault{{
				Reason: Dropped, Path: diag.At("spec", "sessionAffinityConfig"), Help: "set sessionAffinity: ClientIP, or delete it",
				Message: "the server drops sessionAffinityConfig while sessionAffinity is None",
			}}
		}
	case *batch.CronJob:
		if request.Release < 29 && object.Spec.TimeZone == nil && strings.Contains(object.Spec.Schedule, "TZ") {
			return []Fault{{
				Reason: Advice, Path: diag.At("spec", "schedule"), Help: "move the zone to spec.timeZone, which works from Kubernetes 1.25",
				Message: "a zone in schedule is not supported, and Kubernetes 1.29 refuses it",
			}}
		}
	}
	return nil
}
