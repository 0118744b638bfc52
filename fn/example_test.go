package fn_test

import (
	"fmt"
	"log"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/knvet/knvet/fn"
)

// A program of its own would end with sdk.AsMain(fn.Processor()), or put the
// processor after its own in sdk.Chain.
func ExampleProcessor() {
	list, err := sdk.ParseResourceList([]byte(`
apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: reader
    namespace: shop
    annotations:
      internal.config.kubernetes.io/path: rbac.yaml
`))
	if err != nil {
		log.Fatal(err)
	}
	passed, err := fn.Processor().Process(list)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("passed:", passed)
	for _, result := range list.Results {
		fmt.Println(result.Severity, result.Message)
	}
	// Output:
	// passed: false
	// error KNV1052: ClusterRole is cluster-scoped and takes no namespace; delete this field (rbac.yaml)
}
