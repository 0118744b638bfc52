package gke

import (
	"iter"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// trigger is what in a package meets a defect.
type trigger struct {
	// shows completes a sentence whose subject is the object.
	shows  string
	find   finder
	spread spread
}

type finder func(*Package) []Match

// spread decides how many warnings a trigger's matchList get.
type spread uint8

const (
	// common is sound configuration that many objects may share.
	common spread = iota
	// everywhere is in nearly every package, and is reported once.
	everywhere
	// fault is wrong on any cluster, so each is reported.
	fault
)

// triggers holds the names that advisories.yaml may use.
var triggers = sync.OnceValue(func() map[string]trigger {
	return map[string]trigger{
		"always":                  {"", func(*Package) []Match { return []Match{{}} }, everywhere},
		"any-workload":            {"runs Pods", firstWorkload, everywhere},
		"workload-identity":       {"runs Pods or is tied to a Google service account", anyOf(inKind("", "ServiceAccount", googleAccount), firstWorkload), everywhere},
		"workload-behind-service": {"is a Service over Pods of the package", servicesOverPods, everywhere},

		"hpa-target-mismatch": {"is an HPA whose target lacks the field that its type needs", mismatchedHPAs, fault},

		"no-memory-limit":         {shows: "has a container with no memory limit", find: unlimitedContainers},
		"gvisor":                  {shows: "runs in gVisor", find: inPods(gvisor)},
		"ray":                     {shows: "belongs to Ray", find: byHeader(isRay, "apiVersion")},
		"workload-autoscaler":     {shows: "scales a workload by its metrics", find: byHeader(isAutoscaler, "kind")},
		"computeclass-image-type": {shows: "sets an image type", find: inKind("cloud.google.com", "ComputeClass", has("spec", "nodePoolConfig", "imageType"))},
		"extended-duration":       {shows: "asks for extended duration", find: inPods(extendedDuration)},

		"nfs-volume":            {shows: "uses an in-tree NFS volume", find: anyOf(nfsPersistentVolumes, inPods(inlineNFS))},
		"nfs-persistent-volume": {shows: "uses an in-tree NFS volume", find: nfsPersistentVolumes},
		"gcsfuse-unpinned":      {shows: "uses Cloud Storage FUSE with the default sidecar", find: anyOf(unpinnedFusePersistentVolumes, inPods(unpinnedInlineFuse))},
		"dynamic-disk-type":     {shows: "leaves the disk type to the driver", find: inKind(storageGroup, "StorageClass", dynamicDiskType)},
		"growing-claim":         {shows: "asks for more storage than the cluster's claim has", find: growingClaims},
		"lustre-9000":           {shows: "claims 9000 GiB of Managed Lustre", find: lustreClaims(smallestLustre)},
		"lustre-class":          {shows: "provisions Managed Lustre", find: inKind(storageGroup, "StorageClass", lustreProvisioner)},
		"lustre-volume":         {shows: "uses Managed Lustre", find: anyOf(inKind("", "PersistentVolume", csiDriver(lustreDriver, "spec")), lustreClaims(has("spec", "storageClassName")))},

		"gpu":         {shows: "asks for a GPU", find: inContainers(asksFor(gpuResource))},
		"accelerator": {shows: "asks for a GPU or TPU", find: inContainers(asksFor(gpuResource, tpuResource))},
		"tpu7x-2x2x1": {shows: "asks for TPU7x in the 2x2x1 topology", find: inPods(smallTPU7x)},
		"a4x-max":     {shows: "asks for the GPUs of an A4X Max node", find: inPods(a4xMax)},
		"tcpx":        {shows: "runs the installer or sidecar of GPUDirect-TCPX", find: inContainers(tcpx)},

		"host-port":                    {shows: "has a hostPort", find: inContainers(hostPort(""))},
		"udp-port":                     {shows: "has a UDP port", find: anyOf(inKind("", "Service", udpServicePort), inContainers(hostPort("UDP")))},
		"gateway-google-certificate":   {shows: "takes its certificate from Google Cloud", find: inKind(gatewayGroup, "Gateway", googleCertificate)},
		"gateway-v1alpha2":             {shows: "uses v1alpha2 of the Gateway API", find: anyOf(byHeader(isAlphaGateway, "apiVersion"), alphaGatewayCRDs)},
		"neg-stale-port":               {shows: "asks for a NEG on a port that it does not have", find: inKind("", "Service", staleNEGPort)},
		"long-device-network-name":     {shows: "is a Device network with a name of over 41 characters", find: inKind(gkeNetworkGroup, "Network", longDeviceName)},
		"remapped-port-under-policy":   {shows: "maps its port to another, on Pods under an ingress NetworkPolicy", find: remappedPortsUnderPolicy},
		"fqdn-policy-removed":          {shows: "would be deleted", find: prunedFQDNPolicies},
		"load-balancer":                {shows: "needs a load balancer", find: anyOf(byHeader(isIngress, "kind"), inKind("", "Service", loadBalancer))},
		"internal-load-balancer":       {shows: "needs an internal load balancer", find: inKind("", "Service", internalWithoutSubsetting)},
		"instance-group-load-balancer": {shows: "needs a load balancer on instance groups or target pools", find: inKind("", "Service", onInstanceGroups)},
	}
})

// probe returns the path of the field that shows a trigger, or nil.
type probe func(manifest.Field) diag.Path

// matchList keeps the first field of each object. An object's fields arrive together.
type matchList []Match

func (s *matchList) add(o Object, path diag.Path) {
	if path != nil && (len(*s) == 0 || (*s)[len(*s)-1].Object != o) {
		*s = append(*s, Match{Object: o, Path: path})
	}
}

func inKind(group, kind string, look probe) finder {
	return func(p *Package) []Match {
		var found matchList
		for _, o := range p.ofKind(group, kind) {
			found.add(o.Object, look(o.root))
		}
		return found
	}
}

func inPods(look func(workload.Pod) diag.Path) finder {
	return func(p *Package) []Match {
		var found matchList
		for _, pod := range p.allPods() {
			found.add(pod.owner, look(pod.Pod))
		}
		return found
	}
}

func inContainers(look probe) finder {
	return inPods(func(pod workload.Pod) diag.Path { return first(slices.Values(pod.Containers()), look) })
}

func byHeader(matches func(Object) bool, key string) finder {
	return func(p *Package) []Match {
		var found matchList
		for _, o := range p.where(matches) {
			found.add(o, diag.At(key))
		}
		return found
	}
}

func anyOf(finders ...finder) finder {
	return func(p *Package) []Match {
		var found []Match
		for _, find := range finders {
			found = append(found, find(p)...)
		}
		return found
	}
}

func first(parts iter.Seq[manifest.Field], look probe) diag.Path {
	for part := range parts {
		if path := look(part); path != nil {
			return path
		}
	}
	return nil
}

func has(keys ...string) probe {
	return func(part manifest.Field) diag.Path { return when(part.Get(keys...).IsSet(), part, keys...) }
}

func equals(part manifest.Field, value string, keys ...string) diag.Path {
	return when(part.Get(keys...).Str() == value, part, keys...)
}

func when(shown bool, part manifest.Field, keys ...string) diag.Path {
	if !shown {
		return nil
	}
	return part.Path.Key(keys...)
}
