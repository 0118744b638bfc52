package example

// Pieces of Config Connector's examples. The CRD is cut down, and the buckets end where metadata can go on.
const (
	Bucket = `
 apiVersion: storage.cnrm.cloud.google.com/v1beta1
 kind: StorageBucket
 metadata:
   name: shop-logs
   namespace: shop`

	LiveBucket = `
 - apiVersion: storage.cnrm.cloud.google.com/v1beta1
   kind: StorageBucket
   metadata:
     name: shop-logs
     namespace: shop`

	CloudCRDs = `
== crd.yaml
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata:
   name: storagebuckets.storage.cnrm.cloud.google.com
   labels: {cnrm.cloud.google.com/tf2crd: "true"}
 spec:
   group: storage.cnrm.cloud.google.com
   scope: Namespaced
   names: {kind: StorageBucket, plural: storagebuckets}
   versions:
   - name: v1beta1
     served: true
     storage: true
     schema:
       openAPIV3Schema:
         type: object
         properties:
           spec:
             type: object
             properties:
               location: {type: string, description: Immutable. Where the data lies.}
               logBucketRef:
                 type: object
                 properties:
                   name: {type: string, description: The name of a StorageBucket resource.}
                   external: {type: string}`
)
