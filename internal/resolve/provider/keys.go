package provider

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// fillerPrefixes start the annotations and labels that ask a controller to write to a Secret or ConfigMap.
var fillerPrefixes = []string{
	"kubernetes.io/service-account.", "service.beta.openshift.io/inject-", "config.openshift.io/inject-",
	"secret-generator.v1.mittwald.de/", "replicator.v1.mittwald.de/replicate-from",
	"reflector.v1.k8s.emberstack.com/reflects", "fluxcd.controlplane.io/copyFrom", "sealedsecrets.bitnami.com/",
	known.FluxKustomizeGroup + "/ssa", "cert-manager.io/",
}

// KeysOf returns the keys of a Secret or ConfigMap, the ports of a Service or the listeners of a Gateway.
// An object that is declared with none is there for something else to fill.
func KeysOf(o *manifest.Object) Keys {
	root := o.Tree()
	switch o.GroupKind() {
	case known.Service:
		ports := keysOfItems(root.Get("spec", "ports"), "port", "name")
		ports.Complete = ports.Complete && root.Get("spec", "type").Str() != "ExternalName"
		return ports
	case known.Gateway:
		return keysOfItems(root.Get("spec", "listeners"), "name")
	}
	keys := keysIn(root.Get("data"), root.Get("stringData"), root.Get("binaryData"))
	marks := slices.Concat(o.Annotations.Fields(), o.Metadata.Get("labels").Fields())
	isFilledElsewhere := slices.ContainsFunc(marks, func(mark tree.Node) bool {
		return slices.ContainsFunc(fillerPrefixes, func(prefix string) bool { return strings.HasPrefix(mark.Key, prefix) })
	})
	keys.Complete = keys.Complete && !isFilledElsewhere
	return keys
}

// keysIn is complete if the maps have some keys, and none of those has a variable.
func keysIn(maps ...*tree.Node) (keys Keys) {
	for _, entries := range maps {
		for _, entry := range entries.Fields() {
			keys.Names = append(keys.Names, entry.Key)
		}
	}
	keys.Complete = len(keys.Names) > 0 && !slices.ContainsFunc(keys.Names, IsPattern)
	return keys
}

func keysOfItems(list *tree.Node, fields ...string) (keys Keys) {
	for _, item := range list.Items() {
		for _, field := range fields {
			if value := item.Get(field); value.IsSet() {
				keys.Names = append(keys.Names, value.Text)
			}
		}
	}
	keys.Complete = len(keys.Names) > 0 && !slices.ContainsFunc(keys.Names, IsPattern)
	return keys
}

func keysOfSealedSecret(root *tree.Node) Keys {
	return keysIn(root.Get("spec", "encryptedData"), root.Get("spec", "template", "data"))
}

func keysOfCertificate(root *tree.Node) Keys {
	spec := root.Get("spec")
	return Keys{
		Names:    []string{"tls.crt", "tls.key", "ca.crt"},
		Complete: !spec.Get("keystores").IsSet() && !spec.Get("additionalOutputFormats").IsSet(),
	}
}

// keysOfExternalSecret follows the operator: a template's data replaces what was fetched, unless its policy is Merge.
func keysOfExternalSecret(spec *tree.Node) Keys {
	template := spec.Get("target", "template")
	keys := keysIn(template.Get("data"))
	if len(keys.Names) == 0 || template.Get("mergePolicy").Str() == "Merge" {
		keys.Names = append(keys.Names, textsAt(spec, []string{"data", "secretKey"})...)
		keys.Complete = len(keys.Names) > 0 && !slices.ContainsFunc(keys.Names, IsPattern)
		keys.Complete = keys.Complete && len(spec.Get("dataFrom").Items()) == 0
	}
	keys.Complete = keys.Complete && len(template.Get("templateFrom").Items()) == 0
	return keys
}
