package apiserver

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/release"
)

func TestBetaRulesAreEnforcedFromTheirRelease(t *testing.T) {
	claim := manifestOf("resource.k8s.io/v1", "ResourceClaim", "spec: {devices: {requests: [{name: r, exactly: {deviceClassName: c}}], constraints: [{matchAttribute: GPU.EXAMPLE.COM/numa}]}}")
	assert.Empty(t, Create(requestFor(t, 36, claim)).Faults)
	assert.Equal(t, []string{"Invalid spec.devices.constraints[0].matchAttribute"}, placesOf(Create(requestFor(t, 37, claim)).Faults))
}

func TestValidationFollowsTheRelease(t *testing.T) {
	cronJob := func(spec string) string {
		return manifestOf("batch/v1", "CronJob", "spec: {"+spec+", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}}")
	}
	term := "{matchExpressions: [{key: a, operator: In, values: [-]}]}"
	for _, c := range []struct{ name, refusedBy, manifest string }{
		{"selector value", "26-", manifestOf("policy/v1", "PodDisruptionBudget", "spec: {selector: "+term+"}")},
		{"spread selector", "27-", podSpecOf("topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {a: -}}}],")},
		{"dotted StatefulSet", "27-", strings.Replace(workloadOf("StatefulSet", "", ""), "name: a", "name: a.b", 1)},
		{"zone in schedule", "29-", cronJob("schedule: 'TZ=UTC 0 3 * * *'")},
		{"unknown zone", "25-", cronJob("schedule: '0 3 * * *', timeZone: Europe/Atlantis")},
		{"zone twice", "25-", cronJob("schedule: 'TZ=UTC 0 3 * * *', timeZone: UTC")},
		{"failure policy of a CronJob", "24-", strings.Replace(cronJob("schedule: '0 3 * * *'"), "{template", "{podFailurePolicy: {rules: [{action: Stop}]}, template", 1)},
		{"source in another namespace", "24-25", manifestOf("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, dataSourceRef: {namespace: b, kind: Other, name: c}}")},
		{"claim twice", "24-", containerOf("resources: {claims: [{name: a}, {name: a}]}")},
		{"sysctl with slashes", "24-24", podSpecOf("securityContext: {sysctls: [{name: kernel/sem, value: '1'}]},")},
		{"quota scope", "24-32", manifestOf("v1", "ResourceQuota", "spec: {scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: Exists}]}}")},
		{"dotted secret of a volume", "24-24", manifestOf("v1", "PersistentVolume", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, csi: {driver: d, volumeHandle: h, nodePublishSecretRef: {name: a.b, namespace: b}}}")},
		{"long secret of a volume", "24-24", manifestOf("v1", "PersistentVolume", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, csi: {driver: d, volumeHandle: h, nodePublishSecretRef: {name: "+strings.Repeat("a", 64)+", namespace: b}}}")},
		{"function in a condition", "24-26,28-30", manifestOf("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
			`webhooks: [{name: a.b.c, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: s, namespace: b}}, matchConditions: [{name: c, expression: "isIP('a')"}]}]`)},
		{"nameless pull secret", "24-29", podSpecOf("imagePullSecrets: [{}],")},
		{"mount of an image", "24-30,35-", podSpecOf("volumes: [{name: v, image: {reference: r}}], containers: [{name: c, image: i, volumeMounts: [{name: v}]}]")},
		{"known zone", "", cronJob("schedule: '0 3 * * *', timeZone: Asia/Tokyo")},
		{"host sysctl", "29-", podSpecOf("hostNetwork: true, securityContext: {sysctls: [{name: net.core.somaxconn, value: '1'}]},")},
		{"token path", "30-", podSpecOf("volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: /t}}]}}],")},
		{"node selector value", "33-", podSpecOf("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + term + "]}}},")},
		{"service of a StatefulSet", "33-", workloadOf("StatefulSet", "serviceName: a.b,", "")},
		{"pod of a StatefulSet", "34-", workloadOf("StatefulSet", "", "containers: [{name: c, image: i, imagePullPolicy: Often}]")},
		{"whole pod of a StatefulSet", "34-", workloadOf("StatefulSet", "", "hostNetwork: true, containers: [{name: c, image: i, securityContext: {windowsOptions: {hostProcess: true}}}, {name: d, image: i}]")},
		{"restarts of a StatefulSet", "24-", workloadOf("StatefulSet", "", "restartPolicy: Never,")},
		{"target without group", "34-", manifestOf("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 2}")},
		{"leading zeros", "36-", podSpecOf("hostAliases: [{ip: 010.0.0.1}],")},
		{"unmasked proc", "33-", containerOf("securityContext: {procMount: Unmasked}")},
		{"many searches", "24-25", podSpecOf("dnsConfig: {searches: [a, b, c, d, e, f, g]},")},
		{"underscore in search", "24-32", podSpecOf("dnsConfig: {searches: [_a.b]},")},
		{"single pod access", "24-26", manifestOf("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1}}}")},
		{"class twice", "24-26", "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, annotations: {kubernetes.io/ingress.class: x}}, spec: {ingressClassName: x, rules: [{host: a}]}}"},
		{"container metric", "24-26", manifestOf("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, metrics: [{type: ContainerResource, containerResource: {name: cpu, container: c, target: {type: Utilization, averageUtilization: 1}}}]}")},
		{"policy for external IPs", "24-28", serviceOf("externalIPs: [192.0.2.1], externalTrafficPolicy: Local, ports: [{port: 80}]")},
		{"shared disk", "24-28", workloadOf("DaemonSet", "", "volumes: [{name: v, gcePersistentDisk: {pdName: d}}],")},
		{"host IPs", "24-28", containerOf("env: [{name: A, valueFrom: {fieldRef: {fieldPath: status.hostIPs}}}]")},
		{"sleep", "24-29", containerOf("lifecycle: {preStop: {sleep: {seconds: 1}}}")},
		{"zero sleep", "24-32", containerOf("lifecycle: {preStop: {sleep: {seconds: 0}}}")},
		{"sidecar with probe", "24-28", podSpecOf("initContainers: [{name: s, image: i, restartPolicy: Always, startupProbe: {tcpSocket: {port: 1}}}],")},
		{"restart of a container", "24-33", containerOf("restartPolicy: Never")},
		{"restart of an init container", "24-27,29-33", podSpecOf("initContainers: [{name: s, image: i, restartPolicy: Never}],")},
		{"variable name", "24-31", containerOf("env: [{name: 1st}]")},
		{"kubelet's port", "24-32", serviceOf("type: LoadBalancer, ports: [{port: 10250}]")},
		{"no shares", "29-29", manifestOf("flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "spec: {type: Limited, limited: {nominalConcurrencyShares: 0, limitResponse: {type: Reject}}}")},
		{"default beyond its format", "36-", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, " +
			"versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {x: {type: integer, format: int32, default: 2147483648}}}}}]}}"},
		{"digit first", "24-35", "{apiVersion: v1, kind: Service, metadata: {name: 3d}, spec: {ports: [{port: 80}]}}"},
	} {
		var refusedBy release.Set
		for m := release.Oldest; m <= release.Newest; m++ {
			for _, fault := range Create(requestFor(t, m, c.manifest)).Faults {
				if fault.Reason != Dropped && fault.Reason != Advice {
					refusedBy = refusedBy.With(m)
				}
			}
		}
		assert.Equal(t, c.refusedBy, refusedBy.String(), c.name)
	}
}

func TestFieldsFollowTheRelease(t *testing.T) {
	spread := podSpecOf("topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a]}],")
	policy := func(spec string) string {
		return manifestOf("policy/v1beta1", "PodSecurityPolicy", "spec: {seLinux: {rule: RunAsAny}, runAsUser: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, "+spec+"}")
	}
	autoscaler := func(version, spec string) string {
		return manifestOf("autoscaling/"+version, "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: a}, "+spec+"}")
	}
	checkVerdicts(t, []verdictCase{
		{name: "too new", release: 24, manifest: spread, want: "UnknownField POD.topologySpreadConstraints[0].matchLabelKeys", says: "works from 1.27"},
		{name: "gated", release: 26, manifest: spread, want: "Dropped POD.topologySpreadConstraints[0].matchLabelKeys", says: "MatchLabelKeysInPodTopologySpread"},
		{name: "works", release: 27, manifest: spread},
		{name: "removed", release: 25, manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, clusterName: c}}", want: "UnknownField metadata.clusterName", says: "removed in 1.25"},
		{name: "dropped and missed", release: 29, manifest: containerOf("lifecycle: {preStop: {sleep: {seconds: 1}}}"), want: "Invalid POD.containers[0].lifecycle.preStop", says: "drops sleep"},
		{name: "harm that is accepted", release: 30, manifest: workloadOf("StatefulSet", "", "containers: [{name: C, image: i}]"), want: "Advice POD.containers[0].name", says: "cannot create its pods"},
		{name: "deprecated later", release: 29, manifest: strings.Replace(podSpecOf(""), "{labels", "{annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}, labels", 1)},
		{name: "kept despite its gate", release: 34, manifest: manifestOf("resource.k8s.io/v1", "ResourceClaim", "spec: {devices: {requests: [{name: r, exactly: {deviceClassName: c}}], constraints: [{distinctAttribute: a.b/c}]}}")},
		{name: "gated inside a schema's items", release: 24, manifest: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {x: {type: array, items: {type: string, x-kubernetes-validations: [{rule: nonsense}]}}}}}}]}}",
			want: "Dropped spec.versions[0].schema.openAPIV3Schema.properties.x.items.x-kubernetes-validations", says: "works from Kubernetes 1.25"},
		{name: "external IPs before their deprecation", release: 34, manifest: serviceOf("externalIPs: [192.0.2.1], ports: [{port: 80}]")},
		{name: "affinity settings without affinity", manifest: serviceOf("sessionAffinityConfig: {clientIP: {timeoutSeconds: 9}}, ports: [{port: 80}]"), want: "Dropped spec.sessionAffinityConfig"},
		{name: "source of another kind", manifest: manifestOf("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, dataSource: {apiGroup: a.b, kind: Seed, name: s}}"), want: "Dropped spec.dataSource"},
		{name: "zone in an old schedule", release: 28, manifest: manifestOf("batch/v1", "CronJob", "spec: {schedule: 'TZ=UTC 0 3 * * *', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}}"), want: "Advice spec.schedule"},
		{name: "dropped mount twice", release: 33, manifest: podSpecOf("volumes: [{name: v, image: {reference: r}}], containers: [{name: c, image: i, volumeMounts: [&m {name: v, mountPath: /v}, *m]}]"), want: "Dropped POD.volumes[0].image; RepeatedEntry POD.containers[0].volumeMounts[1].mountPath"},
		{name: "fault in a dropped volume", release: 33, manifest: podSpecOf("volumes: [{name: v, image: {reference: r}, hostPath: {path: ''}}],"), want: "Dropped POD.volumes[0].image"},
		{name: "token of the default account", manifest: manifestOf("v1", "Pod", "spec: {containers: [{name: c, image: i}], volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}")},
		{name: "two sources in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Pods, pods: {metricName: m, targetAverageValue: 1}, external: {metricName: m, targetValue: 1}}]"), want: "Invalid spec.metrics[0]", says: "both pods and external"},
		{name: "gated inside a branch", release: 24, manifest: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, anyOf: [{x-kubernetes-validations: [{rule: 'true'}]}]}}}]}}",
			want: "Invalid spec.versions[0].schema.openAPIV3Schema.anyOf[0].x-kubernetes-validations"},
		{name: "nameless dropped volume", release: 33, manifest: podSpecOf("volumes: [{image: {reference: r}}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]"), want: "Dropped POD.volumes[0].image; Invalid POD.volumes[0].name"},
		{name: "removed kind", release: 24, manifest: policy("supplementalGroups: {rule: RunAsAny}, volumes: [cephFS, secret]")},
		{name: "faults of a removed kind", release: 24, manifest: policy("privilegd: true, volumes: [disk]"), want: "UnknownField spec.privilegd; Invalid spec.supplementalGroups.rule; Invalid spec.volumes[0]"},
		{name: "removed version", release: 25, manifest: autoscaler("v2beta2", "maxReplicas: 1, minReplicas: 2"), want: "Invalid spec.maxReplicas"},
		{name: "faults in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Pods, pods: {metricName: m, targetAverageValue: -1k}}]"), want: "Invalid spec.metrics[0].pods.targetAverageValue"},
		{name: "gap in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Pods, pods: {metricName: m}}]"), want: "Invalid spec.metrics[0]"},
		{name: "nameless metrics in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Resource, resource: {targetAverageValue: 1}}, {type: Pods, pods: {metricName: a/b, targetAverageValue: 1}}, {type: Object, object: {metricName: m, targetValue: 1, target: {kind: Service}}}]"),
			want: "Invalid spec.metrics[0]; Invalid spec.metrics[1].pods.metricName; Invalid spec.metrics[2]"},
		{name: "slip in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Pods, pods: {metricNme: m, targetAverageValue: 1}}]"), want: "UnknownField spec.metrics[0].pods.metricNme"},
		{name: "two targets in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: External, external: {metricName: m, targetValue: 1, targetAverageValue: 1}}]"), want: "Invalid spec.metrics[0].external.targetValue"},
		{name: "overflow in a removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 4294967296}}]"), want: "Invalid spec.metrics[0].resource.targetAverageUtilization"},
		{name: "gated in a removed version", release: 24, manifest: manifestOf("batch/v1beta1", "CronJob", "spec: {schedule: '@daily', timeZone: Atlantis, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}}"), want: "Dropped spec.timeZone"},
		{name: "removed spelling", release: 24, manifest: autoscaler("v2beta1", "maxReplicas: 1, metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 50}}, {type: Pods, pods: {metricName: m, targetAverageValue: 1}}, {type: Object, object: {metricName: m, targetValue: 1, target: {kind: Service, name: s}}}, {type: External, external: {metricName: m, targetValue: 1}}]")},
	})
}

func TestFeatureGates(t *testing.T) {
	stopSignal := func(signal string) string {
		return podSpecOf("os: {name: linux}, containers: [{name: c, image: i, lifecycle: {stopSignal: " + signal + "}}]")
	}
	sidecar := podSpecOf("initContainers: [{name: s, image: i, restartPolicy: Always}],")
	for _, c := range []struct {
		name                   string
		release                release.Minor
		gate, manifest         string
		byDefault, withTheGate string
	}{
		{"alpha field is kept", 34, "ContainerStopSignals=true", stopSignal("SIGQUIT"), "Dropped POD.containers[0].lifecycle.stopSignal", ""},
		{"alpha field is validated", 34, "AllAlpha=true", stopSignal("QUIT"), "Dropped POD.containers[0].lifecycle.stopSignal", "Invalid POD.containers[0].lifecycle.stopSignal"},
		{"gate that the newest release lacks", 28, "SidecarContainers=true", sidecar, "Dropped POD.initContainers[0].restartPolicy", ""},
		{"beta field is dropped", 30, "SidecarContainers=false", sidecar, "", "Dropped POD.initContainers[0].restartPolicy"},
		{"locked gate", 34, "SidecarContainers=false", sidecar, "", ""},
		{"relaxed validation", 31, "RelaxedEnvironmentVariableValidation=true", containerOf("env: [{name: 1st}]"), "Invalid POD.containers[0].env[0].name", ""},
		{"removed check", 32, "RelaxedDNSSearchValidation=true", podSpecOf("dnsConfig: {searches: [_a.b]},"), "Invalid POD.dnsConfig.searches[0]", ""},
		{"restart of a container", 34, "ContainerRestartRules=true", containerOf("restartPolicy: Never"), "Dropped POD.containers[0].restartPolicy", ""},
	} {
		gates, err := release.ParseGates([]string{c.gate})
		require.NoError(t, err)
		request := requestFor(t, c.release, c.manifest)
		gated := request
		gated.Features = c.release.With(gates)
		assert.Equal(t, c.withTheGate, strings.Join(placesOf(Create(gated).Faults), "; "), c.name)
		assert.Equal(t, c.byDefault, strings.Join(placesOf(Create(request).Faults), "; "), c.name)
	}
}

func TestAPIsThatAreOffByDefault(t *testing.T) {
	claim := func(version, request string) string {
		return manifestOf("resource.k8s.io/"+version, "ResourceClaim", "spec: {devices: {requests: [{"+request+"}]}}")
	}
	checkVerdicts(t, []verdictCase{
		{name: "sound", release: 33, manifest: claim("v1beta2", "name: r, exactly: {deviceClassName: c}")},
		{name: "older spelling", release: 33, manifest: claim("v1beta1", "name: r, deviceClassName: c")},
		{name: "invalid", release: 33, manifest: claim("v1beta2", "name: R, exactly: {deviceClassName: c}"), want: "Invalid spec.devices.requests[0].name"},
		{name: "removed beta", release: 32, manifest: manifestOf("networking.k8s.io/v1beta1", "ServiceCIDR", "spec: {cidrs: [ten]}"), want: "Invalid spec.cidrs[0]"},
	})
	verdict := Create(requestFor(t, 31, claim("v1alpha3", "name: r, deviceClass: c")))
	assert.Equal(t, []string{"UnknownField spec.devices.requests[0].deviceClass"}, placesOf(verdict.Faults))
	assert.Contains(t, verdict.Unchecked, "only its metadata, fields and types")
}
