package gke

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/kube/release"
)

// Example shows a package that meets the advisory. Its repair is a build that has the fix or, if there
// is none, the change that avoids the trigger, or else the minor before the first that is affected.
func (a *Advisory) Example() example.Example {
	affected, manifests := a.affectedBuild(), manifestsByTrigger[a.Trigger]
	versions := "\n-  kubernetesVersion: " + affected.String() + "\n+  kubernetesVersion: "
	switch i := slices.IndexFunc(a.Fixed, func(fix Fix) bool { return fix.Minor >= affected.Minor && a.exposureOf(fix.Version) == unaffected }); {
	case i >= 0:
		manifests, versions = example.Unrepaired(manifests), versions+fmt.Sprintf("%q", a.Fixed[i].Version)
	case strings.Contains(manifests, "\n-") || strings.Contains(manifests, "\n+"):
		versions = "\n   kubernetesVersion: " + affected.String()
	default:
		versions += fmt.Sprintf("%q", a.Affected[0].first.version().Minor-1)
	}
	return example.Example{Diff: manifests + example.Config + versions + "\n   gkeFeatures: [" + cmp.Or(strings.Join(a.Features, ", "), "none") + "]"}
}

// affectedBuild is the first build of the last range, or of that range's last minor if knvet does not know its first.
func (a *Advisory) affectedBuild() release.Version {
	for _, r := range slices.Backward(a.Affected) {
		first := r.first.version()
		if first.Minor < release.Oldest {
			first.Minor = r.last.version().Minor
		}
		if first.Build = max(first.Build, 1); a.exposureOf(first) == certain && !slices.ContainsFunc(a.Fixed, func(fix Fix) bool { return fix.Version == first }) {
			return first
		}
	}
	return a.Affected[0].first.version()
}

const (
	exampleService = `
 apiVersion: v1
 kind: Service
 metadata:
   name: web
 spec:
   selector: {app: web}`

	exampleLoadBalancer = `
 apiVersion: v1
 kind: Service
 spec:
   type: LoadBalancer
   selector: {app: web}
   ports: [{port: 80}]
 metadata:
   name: web`

	exampleAutoscaler = `
 apiVersion: autoscaling/v2
 kind: HorizontalPodAutoscaler
 metadata:
   name: web
 spec:
   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
   maxReplicas: 8`

	exampleVolume = `
 apiVersion: v1
 kind: PersistentVolume
 metadata:
   name: shared
 spec:
   capacity: {storage: 1Ti}
   accessModes: [ReadWriteMany]`

	exampleNFS = exampleVolume + `
   nfs: {server: files.example.com, path: /shared}`

	exampleClaim = `
 apiVersion: v1
 kind: PersistentVolumeClaim
 metadata:
   name: data
 spec:
   accessModes: [ReadWriteOnce]`

	exampleClass = `
 apiVersion: storage.k8s.io/v1
 kind: StorageClass
 metadata:
   name: fast`

	exampleGPU = example.Deployment + `
         resources:
           limits: {nvidia.com/gpu: 1}`
)

// manifestsByTrigger holds a small package that shows each trigger. Where some advisory
// of a trigger has no fix, the package is a diff that avoids it.
var manifestsByTrigger = map[string]string{
	"always":            example.ConfigMap,
	"any-workload":      example.Deployment,
	"workload-identity": example.Deployment,
	"no-memory-limit":   example.Deployment,
	"workload-behind-service": example.Deployment + `
 ---` + exampleService + `
   ports: [{port: 80}]`,
	"hpa-target-mismatch": exampleAutoscaler + `
   metrics:
   - type: Resource
     resource:
       name: cpu
       target: {type: Utilization, averageValue: 70}`,
	"workload-autoscaler": exampleAutoscaler,
	"gvisor": example.Deployment + `
       runtimeClassName: gvisor`,
	"ray": `
 apiVersion: ray.io/v1
 kind: RayJob
 metadata:
   name: train`,
	"computeclass-image-type": `
 apiVersion: cloud.google.com/v1
 kind: ComputeClass
 metadata:
   name: batch
 spec:
   nodePoolConfig: {imageType: cos_containerd}`,
	"extended-duration": strings.Replace(example.Deployment, "\n       labels: {app: web}", `
       labels: {app: web}
-      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}`, 1),

	"nfs-volume":            exampleNFS,
	"nfs-persistent-volume": exampleNFS,
	"gcsfuse-unpinned": exampleVolume + `
   csi: {driver: gcsfuse.csi.storage.gke.io, volumeHandle: shop-assets}`,
	"dynamic-disk-type": exampleClass + `
 provisioner: pd.csi.storage.gke.io
 parameters: {type: dynamic}`,
	"growing-claim": exampleClaim + `
   resources:
     requests: {storage: 20Gi}`,
	"lustre-9000": exampleClaim + `
   storageClassName: lustre-rwx-125mbps-per-tib
   resources:
     requests: {storage: 9000Gi}`,
	"lustre-class": exampleClass + `
 provisioner: lustre.csi.storage.gke.io`,
	"lustre-volume": exampleVolume + `
   csi: {driver: lustre.csi.storage.gke.io, volumeHandle: shop/europe-west4-a/scratch}`,

	"gpu":         exampleGPU,
	"accelerator": exampleGPU,
	"tpu7x-2x2x1": example.Deployment + `
         resources:
           limits: {google.com/tpu: 4}
       nodeSelector:
         cloud.google.com/gke-tpu-accelerator: tpu7x
         cloud.google.com/gke-tpu-topology: 2x2x1`,
	"a4x-max": exampleGPU + `
       nodeSelector: {node.kubernetes.io/instance-type: a4x-maxgpu-4g-metal}`,
	"tcpx": example.Deployment + `
       - name: tcpx-daemon
         image: images.example.com/gpudirect-tcpx/tcpgpudmarxd-dev:v2.0.11`,

	"host-port": example.Deployment + `
         ports: [{containerPort: 8080, hostPort: 8080}]`,
	"udp-port": exampleService + `
   ports: [{port: 53, protocol: UDP}]`,
	"gateway-google-certificate": `
 apiVersion: gateway.networking.k8s.io/v1
 kind: Gateway
 metadata:
   name: web
-  annotations: {networking.gke.io/certmap: shop}`,
	"gateway-v1alpha2": `
 apiVersion: gateway.networking.k8s.io/v1alpha2
 kind: Gateway
 metadata:
   name: web`,
	"neg-stale-port": exampleLoadBalancer + `
   annotations:
-    cloud.google.com/neg: '{"exposed_ports": {"80": {}, "443": {}}}'
+    cloud.google.com/neg: '{"exposed_ports": {"80": {}}}'`,
	"long-device-network-name": `
 apiVersion: networking.gke.io/v1
 kind: Network
 metadata:
   name: accelerator-fabric-europe-west4-secondary-rail
 spec:
   type: Device`,
	"remapped-port-under-policy": example.Deployment + `
 ---` + exampleService + `
   ports: [{port: 80, targetPort: 8080}]
 ---
 apiVersion: networking.k8s.io/v1
 kind: NetworkPolicy
 metadata:
   name: deny-all
 spec:
   podSelector: {}`,
	"fqdn-policy-removed": example.ConfigMap + example.Snapshot + example.LiveRootInventory + `
     - {group: networking.gke.io, kind: FQDNNetworkPolicy, namespace: shop, name: payments}`,
	"load-balancer": exampleLoadBalancer,
	"internal-load-balancer": exampleLoadBalancer + `
   annotations: {networking.gke.io/load-balancer-type: Internal}`,
	"instance-group-load-balancer": exampleLoadBalancer + `
+  annotations: {cloud.google.com/l4-rbs: enabled}`,
}
