//go:build conformance

// Package updates holds changes to objects, for the tests that apply one state and then the other.
package updates

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	pod      = "template: {metadata: {labels: {app: web, tier: a}}, spec: {containers: [{name: web, image: web}]}}"
	selected = "selector: {matchLabels: {app: web}}, "
	claim    = "accessModes: [ReadWriteOnce], resources: {requests: {storage: <1Gi|2Gi>}}"
)

// updates are "apiVersion Kind content", by name. <A|B> is A at first, and B in the update.
var updates = map[string]string{
	"replicas":        "apps/v1 Deployment spec: {replicas: <1|2>, " + selected + pod + "}",
	"selector":        "apps/v1 Deployment spec: {selector: {matchLabels: {app: web<|, tier: a>}}, " + pod + "}",
	"selector-less":   "apps/v1 Deployment spec: {selector: {matchLabels: {app: web<, tier: a|>}}, " + pod + "}",
	"recreate":        "apps/v1 Deployment spec: {<|strategy: {type: Recreate}, >" + selected + pod + "}",
	"env-source":      "apps/v1 Deployment spec: {" + selected + "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web, env: [{name: A, <value: a|valueFrom: {fieldRef: {fieldPath: metadata.name}}>}]}]}}}",
	"bad-value":       "apps/v1 Deployment spec: {replicas: <1|-1>, " + selected + pod + "}",
	"daemon-selector": "apps/v1 DaemonSet spec: {selector: {matchLabels: {<app: web|tier: a>}}, " + pod + "}",
	"claim-template":  "apps/v1 StatefulSet spec: {serviceName: db, volumeClaimTemplates: [{metadata: {name: data}, spec: {" + claim + "}}], " + selected + pod + "}",
	"set-replicas":    "apps/v1 StatefulSet spec: {replicas: <1|2>, serviceName: db, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: <1Gi|1024Mi>}}}}], " + selected + pod + "}",
	"service-name":    "apps/v1 StatefulSet spec: {serviceName: <a|b>, " + selected + pod + "}",
	"set-history":     "apps/v1 StatefulSet spec: {revisionHistoryLimit: <1|2>, serviceName: db, " + selected + pod + "}",
	"job-elastic":     "batch/v1 Job spec: {completionMode: Indexed, completions: <1|2>, parallelism: <1|2>, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}",
	"late-class":      "v1 PersistentVolumeClaim spec: {<|storageClassName: a, >accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
	"job-image":       "batch/v1 Job spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: <a|b>}]}}}",
	"job-deadline":    "batch/v1 Job spec: {activeDeadlineSeconds: <60|90>, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}",
	"cron-image":      "batch/v1 CronJob spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: <a|b>}]}}}}}",
	"pod-image":       "v1 Pod spec: {containers: [{name: a, image: <a|b>}], tolerations: [{key: a, operator: Exists}]}",
	"pod-command":     "v1 Pod spec: {containers: [{name: a, image: <a|b>, command: [<a|b>]}]}",
	"port":            "v1 Service spec: {selector: {app: web}, ports: [{port: <80|81>}]}",
	"headless":        "v1 Service spec: {<|clusterIP: None, >selector: {app: web}, ports: [{port: 80}]}",
	"headed":          "v1 Service spec: {<clusterIP: None, |>selector: {app: web}, ports: [{port: 80}]}",
	"empty-address":   "v1 Service spec: {clusterIP: '', selector: {app: <web|db>}, ports: [{port: 80}]}",
	"exposed":         "v1 Service spec: {<|type: NodePort, >selector: {app: web}, ports: [{port: 80}]}",
	"hidden":          "v1 Service spec: {type: <LoadBalancer, externalTrafficPolicy: Local|ClusterIP>, selector: {app: web}, ports: [{port: 80}]}",
	"balanced":        "v1 Service spec: {type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: <web|db>}, ports: [{port: 80}]}",
	"to-external":     "v1 Service spec: {<|type: ExternalName, externalName: example.com, >ports: [{port: 80}]}",
	"from-external":   "v1 Service spec: {<type: ExternalName, externalName: example.com, |>ports: [{port: 80}]}",
	"unbound-resize":  "v1 PersistentVolumeClaim spec: {" + claim + "}",
	"class":           "v1 PersistentVolumeClaim spec: {storageClassName: <a|b>, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
	"data":            "v1 ConfigMap data: {mode: <a|b>}",
	"sealed":          "v1 ConfigMap immutable: true, data: {mode: <a|b>}",
	"sealed-less":     "v1 ConfigMap immutable: true, data: {mode: a<, more: b|>}",
	"unsealed":        "v1 ConfigMap <immutable: true, |>data: {mode: a}",
	"secret-data":     "v1 Secret stringData: {password: <a|b>}",
	"secret-same":     "v1 Secret immutable: true, stringData: {password: a}",
	"secret-more":     "v1 Secret immutable: true, stringData: {password: a<|, more: b>}",
	"secret-type":     "v1 Secret type: <Opaque|example.com/token>, stringData: {password: a}",
	"registry":        `v1 Secret type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{<|"auths": {}>}'}`,
	"role":            "rbac.authorization.k8s.io/v1 RoleBinding roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: <view|edit>}",
	"subjects":        "rbac.authorization.k8s.io/v1 RoleBinding roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: User, name: <a|b>}]",
	"scaler-version":  "autoscaling/<v1|v2> HorizontalPodAutoscaler spec: {maxReplicas: <2|3>, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
	"widget-free":     "example.com/v1 Widget spec: {zone: a, size: <1|2>}",
	"widget-zone":     "example.com/v1 Widget spec: {zone: <a|b>, size: <1|2>}",
	"widget-shrinks":  "example.com/v1 Widget spec: {zone: a, size: <2|1>}",
	"widget-ratchet":  "example.com/v1 Widget spec: {zone: a, size: <1|2>, note: overlong}",
	"widget-renoted":  "example.com/v1 Widget spec: {zone: a, size: 1, note: <overlong|longer-yet>}",
	"widget-port":     "example.com/v1 Widget spec: {zone: a, size: 1, ports: [<|{name: b, number: 2}, >{name: a, number: 1}]}",
	"widget-renumber": "example.com/v1 Widget spec: {zone: a, size: 1, ports: [{name: a, number: <1|2>}]}",
}

const widgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object,
      x-kubernetes-validations: [{rule: "self.size >= oldSelf.size", message: it cannot shrink}],
      properties: {
        size: {type: integer}, note: {type: string<|, maxLength: 4>},
        zone: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: self == oldSelf}]},
        ports: {type: array, maxItems: 9, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object, required: [name],
          properties: {name: {type: string}, number: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}}}}}}}]}}`

var alternatives = regexp.MustCompile(`<([^|]*)\|([^>]*)>`)

// Stage is the state before or after the changes.
type Stage string

// The stages.
const (
	Before Stage = "$1"
	After  Stage = "$2"
)

// Manifests returns the objects by name, in flow style.
func Manifests(stage Stage, namespace string) map[string]string {
	manifests := map[string]string{}
	for name, update := range updates {
		parts := strings.SplitN(alternatives.ReplaceAllString(update, string(stage)), " ", 3)
		manifests[name] = fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s}, %s}", parts[0], parts[1], name, namespace, parts[2])
	}
	return manifests
}

// Widgets returns the CRD of the custom resources among them.
func Widgets(stage Stage) string { return alternatives.ReplaceAllString(widgets, string(stage)) }

// NeedsBoundClaim names the one that a server refuses only because nothing has bound the claim. With a base, knvet takes it to be bound.
const NeedsBoundClaim = "unbound-resize"
