package apiserver

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/kube/release"
)

func TestImmutableFieldsFollowTheRelease(t *testing.T) {
	const claim = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"
	for _, c := range []struct{ field, refusedBy, manifest string }{
		{"spec.serviceName", "24-", workloadOf("StatefulSet", "serviceName: <a|b>,", "")},
		{"spec.volumeClaimTemplates[0].spec.storageClassName", "24-", workloadOf("StatefulSet", "volumeClaimTemplates: [{metadata: {name: d}, spec: {storageClassName: <a|b>, "+claim+"}}],", "")},
		{"spec.podManagementPolicy", "24-", workloadOf("StatefulSet", "podManagementPolicy: <Parallel|OrderedReady>,", "")},
		{"spec.revisionHistoryLimit", "24-32", workloadOf("StatefulSet", "revisionHistoryLimit: <1|2>,", "")},
		{"spec.replicas", "", workloadOf("StatefulSet", "replicas: <1|2>,", "")},
		{"spec.completions", "24-26", manifestOf("batch/v1", "Job", "spec: {completionMode: Indexed, completions: <1|2>, parallelism: <1|2>, manualSelector: true, selector: {matchLabels: {a: b}}, "+
			"template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}")},
		{"spec.fsGroupPolicy", "24-29", manifestOf("storage.k8s.io/v1", "CSIDriver", "spec: {fsGroupPolicy: <None|File>}")},
		{"spec.podInfoOnMount", "24-29", manifestOf("storage.k8s.io/v1", "CSIDriver", "spec: {podInfoOnMount: <false|true>}")},
		{"spec.storageClassName", "24-25", manifestOf("v1", "PersistentVolumeClaim", "spec: {<|storageClassName: a, >"+claim+"}")},
	} {
		var refusedBy release.Set
		for m := release.Oldest; m <= release.Newest; m++ {
			live := requestFor(t, m, alternatives.ReplaceAllString(c.manifest, "$1"))
			live.Object = api.MustTree(withUID(live.Object.Object()))
			verdict := Update(requestFor(t, m, alternatives.ReplaceAllString(c.manifest, "$2")), Live{GVK: live.GVK, Object: live.Object})
			assert.Empty(t, verdict.Unchecked, "%s on %s", c.field, m)
			for _, fault := range verdict.Faults {
				assert.Equal(t, Immutable, fault.Reason, "%s on %s: %s", c.field, m, fault.Message)
				assert.Equal(t, c.field, fault.Path.String())
				refusedBy = refusedBy.With(m)
			}
		}
		assert.Equal(t, c.refusedBy, refusedBy.String(), c.field)
	}
}

// withUID marks an object as one that a server wrote, so that what it lacks is known to be unset.
func withUID(object map[string]any) map[string]any {
	object["metadata"].(map[string]any)["uid"] = "1"
	return object
}
