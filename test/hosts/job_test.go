package hosts_test

import (
	"github.com/rogpeppe/go-internal/testscript"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/kubernetes/third_party/forked/golang/expansion"
	"sigs.k8s.io/yaml"
)

// pod JOB INDEX runs knvet with the arguments that a kubelet would give the
// Indexed Job's container at that index, expanded by the kubelet's own code.
func pod(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: pod JOB INDEX")
	}
	var job batchv1.Job
	ts.Check(yaml.UnmarshalStrict([]byte(ts.ReadFile(args[0])), &job))

	environment := expansion.MappingFuncFor(map[string]string{"JOB_COMPLETION_INDEX": args[1]})
	var expanded []string
	for _, arg := range job.Spec.Template.Spec.Containers[0].Args {
		expanded = append(expanded, expansion.Expand(arg, environment))
	}
	if err := ts.Exec("knvet", expanded...); (err != nil) != neg {
		ts.Fatalf("knvet %q: unexpected outcome: %v", expanded, err)
	}
}
