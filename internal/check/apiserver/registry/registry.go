// Package registry holds the server's own code for each built-in kind: its strategy and its scheme.
package registry

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	extensionsinstall "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"
	clientcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	aggregatorscheme "k8s.io/kube-aggregator/pkg/apiserver/scheme"
	"k8s.io/kube-aggregator/pkg/registry/apiservice"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	_ "k8s.io/kubernetes/pkg/apis/admissionregistration/install" // Each adds its group to legacyscheme.
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/autoscaling/install"
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	_ "k8s.io/kubernetes/pkg/apis/certificates/install"
	_ "k8s.io/kubernetes/pkg/apis/coordination/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/discovery/install"
	_ "k8s.io/kubernetes/pkg/apis/events/install"
	_ "k8s.io/kubernetes/pkg/apis/flowcontrol/install"
	_ "k8s.io/kubernetes/pkg/apis/networking/install"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
	_ "k8s.io/kubernetes/pkg/apis/policy/install"
	_ "k8s.io/kubernetes/pkg/apis/rbac/install"
	_ "k8s.io/kubernetes/pkg/apis/resource/install"
	_ "k8s.io/kubernetes/pkg/apis/scheduling/install"
	_ "k8s.io/kubernetes/pkg/apis/storage/install"
	_ "k8s.io/kubernetes/pkg/apis/storagemigration/install"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/resolver"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/apps/controllerrevision"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/certificates/certificates"
	"k8s.io/kubernetes/pkg/registry/certificates/clustertrustbundle"
	"k8s.io/kubernetes/pkg/registry/certificates/podcertificaterequest"
	"k8s.io/kubernetes/pkg/registry/coordination/lease"
	"k8s.io/kubernetes/pkg/registry/core/configmap"
	"k8s.io/kubernetes/pkg/registry/core/endpoint"
	"k8s.io/kubernetes/pkg/registry/core/event"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/namespace"
	"k8s.io/kubernetes/pkg/registry/core/node"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolume"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/core/podtemplate"
	"k8s.io/kubernetes/pkg/registry/core/replicationcontroller"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/core/secret"
	"k8s.io/kubernetes/pkg/registry/core/service"
	"k8s.io/kubernetes/pkg/registry/core/serviceaccount"
	"k8s.io/kubernetes/pkg/registry/discovery/endpointslice"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/flowschema"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/prioritylevelconfiguration"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/ingressclass"
	"k8s.io/kubernetes/pkg/registry/networking/ipaddress"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/networking/servicecidr"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
	"k8s.io/kubernetes/pkg/registry/resource/deviceclass"
	"k8s.io/kubernetes/pkg/registry/resource/devicetaintrule"
	"k8s.io/kubernetes/pkg/registry/resource/resourceclaim"
	"k8s.io/kubernetes/pkg/registry/resource/resourceclaimtemplate"
	"k8s.io/kubernetes/pkg/registry/resource/resourceslice"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/csinode"
	"k8s.io/kubernetes/pkg/registry/storage/csistoragecapacity"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattachment"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattributesclass"
	"k8s.io/kubernetes/pkg/registry/storagemigration/storagemigration"
)

// Strategy is the server's own handling of a kind.
type Strategy interface {
	rest.RESTCreateStrategy
	rest.RESTUpdateStrategy
}

// StrategyOf returns nil for a kind whose code the libraries no longer have.
func StrategyOf(kind string) Strategy { return strategies()[kind] }

// strategies is keyed by kind alone: the two groups that have an Event share its strategy.
var strategies = sync.OnceValue(func() map[string]Strategy {
	// Without an authorizer these strategies take the applier to be allowed everything.
	anyResource := resolver.ResourceResolverFunc(func(schema.GroupVersionKind) (schema.GroupVersionResource, error) {
		return schema.GroupVersionResource{}, nil
	})
	return map[string]Strategy{
		"APIService":                       apiservice.NewStrategy(aggregatorscheme.Scheme),
		"CSIDriver":                        csidriver.Strategy,
		"CSINode":                          csinode.Strategy,
		"CSIStorageCapacity":               csistoragecapacity.Strategy,
		"CertificateSigningRequest":        certificates.Strategy,
		"ClusterRole":                      clusterrole.Strategy,
		"ClusterRoleBinding":               clusterrolebinding.Strategy,
		"ClusterTrustBundle":               clustertrustbundle.Strategy,
		"ConfigMap":                        configmap.Strategy,
		"ControllerRevision":               controllerrevision.Strategy,
		"CronJob":                          cronjob.Strategy,
		"CustomResourceDefinition":         customresourcedefinition.NewStrategy(extensionsScheme()),
		"DaemonSet":                        daemonset.Strategy,
		"Deployment":                       deployment.Strategy,
		"DeviceClass":                      deviceclass.Strategy,
		"DeviceTaintRule":                  devicetaintrule.Strategy,
		"EndpointSlice":                    endpointslice.Strategy,
		"Endpoints":                        endpoint.Strategy,
		"Event":                            event.Strategy,
		"FlowSchema":                       flowschema.Strategy,
		"HorizontalPodAutoscaler":          horizontalpodautoscaler.Strategy,
		"IPAddress":                        ipaddress.Strategy,
		"Ingress":                          ingress.Strategy,
		"IngressClass":                     ingressclass.Strategy,
		"Job":                              job.Strategy,
		"Lease":                            lease.Strategy,
		"LimitRange":                       limitrange.Strategy,
		"MutatingAdmissionPolicy":          mutatingadmissionpolicy.NewStrategy(nil, anyResource),
		"MutatingAdmissionPolicyBinding":   mutatingadmissionpolicybinding.NewStrategy(nil, nil, anyResource),
		"MutatingWebhookConfiguration":     mutatingwebhookconfiguration.Strategy,
		"Namespace":                        namespace.Strategy,
		"NetworkPolicy":                    networkpolicy.Strategy,
		"Node":                             node.Strategy,
		"PersistentVolume":                 persistentvolume.Strategy,
		"PersistentVolumeClaim":            persistentvolumeclaim.Strategy,
		"Pod":                              pod.Strategy,
		"PodCertificateRequest":            podcertificaterequest.NewStrategy(),
		"PodDisruptionBudget":              poddisruptionbudget.Strategy,
		"PodTemplate":                      podtemplate.Strategy,
		"PriorityClass":                    priorityclass.Strategy,
		"PriorityLevelConfiguration":       prioritylevelconfiguration.Strategy,
		"ReplicaSet":                       replicaset.Strategy,
		"ReplicationController":            replicationcontroller.Strategy,
		"ResourceClaim":                    resourceclaim.NewStrategy(adminNamespaces{}, nil),
		"ResourceClaimTemplate":            resourceclaimtemplate.NewStrategy(adminNamespaces{}),
		"ResourceQuota":                    resourcequota.Strategy,
		"ResourceSlice":                    resourceslice.Strategy,
		"Role":                             role.Strategy,
		"RoleBinding":                      rolebinding.Strategy,
		"RuntimeClass":                     runtimeclass.Strategy,
		"Secret":                           secret.Strategy,
		"Service":                          service.Strategy,
		"ServiceAccount":                   serviceaccount.Strategy,
		"ServiceCIDR":                      servicecidr.Strategy,
		"StatefulSet":                      statefulset.Strategy,
		"StorageClass":                     storageclass.Strategy,
		"StorageVersionMigration":          storagemigration.Strategy,
		"ValidatingAdmissionPolicy":        validatingadmissionpolicy.NewStrategy(nil, anyResource),
		"ValidatingAdmissionPolicyBinding": validatingadmissionpolicybinding.NewStrategy(nil, nil, anyResource),
		"ValidatingWebhookConfiguration":   validatingwebhookconfiguration.Strategy,
		"VolumeAttachment":                 volumeattachment.Strategy,
		"VolumeAttributesClass":            volumeattributesclass.Strategy,
	}
})

var extensionsScheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	extensionsinstall.Install(scheme)
	return scheme
})

// Scheme returns the scheme that holds a built-in group.
func Scheme(group string) *runtime.Scheme {
	switch group {
	case "apiextensions.k8s.io":
		return extensionsScheme()
	case "apiregistration.k8s.io":
		return aggregatorscheme.Scheme
	}
	return legacyscheme.Scheme
}

// adminNamespaces lets every namespace ask for admin access to devices, since its labels are not known here.
type adminNamespaces struct {
	clientcorev1.NamespaceInterface
}

func (adminNamespaces) Get(context.Context, string, metav1.GetOptions) (*corev1.Namespace, error) {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{resourcev1.DRAAdminNamespaceLabelKey: "true"}}}, nil
}
