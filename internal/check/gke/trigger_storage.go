package gke

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/quantity"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

const (
	storageGroup = "storage.k8s.io"
	fuseDriver   = "gcsfuse.csi.storage.gke.io"
	lustreDriver = "lustre.csi.storage.gke.io"
)

func quantityOf(node *tree.Node) (amount resource.Quantity, known bool) {
	if !node.IsSet() {
		return amount, false
	}
	amount, err := quantity.Parse(node.Text)
	return amount, err == nil
}

func storageRequest(claim manifest.Field) manifest.Field {
	return claim.Child("spec", "resources", "requests", "storage")
}

func csiDriver(driver string, keys ...string) probe {
	return func(volume manifest.Field) diag.Path { return equals(volume.Child(keys...), driver, "csi", "driver") }
}

func nfsPersistentVolumes(p *Package) []Match {
	return inKind("", "PersistentVolume", has("spec", "nfs"))(p)
}

func inlineNFS(pod workload.Pod) diag.Path { return first(pod.Each("spec", "volumes"), has("nfs")) }

// pinsFuseSidecar is false for the image "auto", which stands for the cluster's own.
func pinsFuseSidecar(pod workload.Pod) bool {
	return slices.ContainsFunc(pod.Containers(), func(container manifest.Field) bool {
		return container.Get("name").Str() == "gke-gcsfuse-sidecar" && container.Get("image").Str() != "auto"
	})
}

func unpinnedInlineFuse(pod workload.Pod) diag.Path {
	if pinsFuseSidecar(pod) {
		return nil
	}
	return first(pod.Each("spec", "volumes"), csiDriver(fuseDriver))
}

// unpinnedFusePersistentVolumes spares a volume that the package mounts, and only with a pinned sidecar.
func unpinnedFusePersistentVolumes(p *Package) []Match {
	return inKind("", "PersistentVolume", func(volume manifest.Field) diag.Path {
		path := csiDriver(fuseDriver, "spec")(volume)
		if path == nil {
			return nil
		}
		users := podsMounting(p, volume)
		if len(users) > 0 && !slices.ContainsFunc(users, func(user pod) bool { return !pinsFuseSidecar(user.Pod) }) {
			return nil
		}
		return path
	})(p)
}

func podsMounting(p *Package, volume manifest.Field) []pod {
	type claimName struct{ namespace, name string }
	reserved := volume.Get("spec", "claimRef")
	bound := map[claimName]bool{{reserved.Get("namespace").Str(), reserved.Get("name").Str()}: reserved.IsSet()}
	for _, claim := range p.ofKind("", "PersistentVolumeClaim") {
		if claim.root.Get("spec", "volumeName").Str() == volume.Get("metadata", "name").Str() {
			bound[claimName{claim.Namespace, claim.Name}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.allPods()), func(pod pod) bool {
		return !slices.ContainsFunc(pod.Get("spec", "volumes").Items(), func(mounted tree.Node) bool {
			return bound[claimName{pod.owner.Namespace, mounted.Get("persistentVolumeClaim", "claimName").Str()}]
		})
	})
}

func dynamicDiskType(class manifest.Field) diag.Path {
	if class.Get("provisioner").Str() != "pd.csi.storage.gke.io" {
		return nil
	}
	for _, parameter := range class.Get("parameters").Fields() {
		if parameter.Key == "type" && parameter.Str() == "dynamic" || slices.Contains([]string{"pd-type", "hd-type", "hyperdisk-type"}, parameter.Key) {
			return class.Path.Key("parameters", parameter.Key)
		}
	}
	return nil
}

// growingClaims takes every claim if there is no snapshot to compare with.
func growingClaims(p *Package) []Match {
	var found []Match
	for _, claim := range p.ofKind("", "PersistentVolumeClaim") {
		request := storageRequest(claim.root)
		if p.Live == nil {
			found = append(found, Match{claim.Object, request.Path, "may grow, which only a snapshot would show"})
			continue
		}
		wanted, _ := quantityOf(request.Node)
		if held, exists := quantityOf(p.Live(claim.Object).At(request.Path)); exists && wanted.Cmp(held) > 0 {
			found = append(found, Match{Object: claim.Object, Path: request.Path})
		}
	}
	return found
}

func lustreProvisioner(class manifest.Field) diag.Path {
	return equals(class, lustreDriver, "provisioner")
}

// lustreClaims looks at the claims, and templates of claims, on a Lustre class: the package's, or one that GKE installs.
func lustreClaims(look probe) finder {
	return func(p *Package) []Match {
		isLustre := map[string]bool{}
		for _, class := range p.ofKind(storageGroup, "StorageClass") {
			isLustre[class.Name] = lustreProvisioner(class.root) != nil
		}
		var found matchList
		for _, o := range slices.Concat(p.ofKind("", "PersistentVolumeClaim"), p.workloads()) {
			for _, claim := range workload.Claims(o.GroupKind(), o.root.Node) {
				class := claim.Get("spec", "storageClassName").Str()
				if lustre, declared := isLustre[class]; lustre || !declared && strings.HasPrefix(class, "lustre-rwx-") {
					found.add(o.Object, look(claim))
				}
			}
		}
		return found
	}
}

func smallestLustre(claim manifest.Field) diag.Path {
	request := storageRequest(claim)
	size, _ := quantityOf(request.Node)
	return when(size.CmpInt64(9000<<30) == 0, request)
}
