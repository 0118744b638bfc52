package apiserver

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

func requestFor(t testing.TB, m release.Minor, manifest string) Request {
	t.Helper()
	object, _, err := tree.Parse([]byte(manifest), tree.YAML11)
	require.NoError(t, err)
	gvk := schema.FromAPIVersionAndKind(object.Get("apiVersion").Str(), object.Get("kind").Str())
	return Request{Features: m.With(nil), GVK: gvk, Object: object, ServerSide: true}
}

// placesOf spells each fault as "Invalid spec.replicas", with POD for a pod template's spec.
func placesOf(faults []Fault) []string {
	reasons := map[Reason]string{
		UnknownField: "UnknownField", WrongType: "WrongType", RepeatedEntry: "RepeatedEntry", Invalid: "Invalid",
		Immutable: "Immutable", Ineffective: "Ineffective", TooLarge: "TooLarge", Dropped: "Dropped", Advice: "Advice", Internal: "Internal",
	}
	var places []string
	for _, fault := range faults {
		places = append(places, reasons[fault.Reason]+" "+strings.Replace(fault.Path.String(), "spec.template.spec", "POD", 1))
	}
	return places
}

func wordsOf(faults []Fault) string {
	var words strings.Builder
	for _, fault := range faults {
		words.WriteString(fault.Message + " | " + fault.Help + "\n")
	}
	return words.String()
}

func manifestOf(apiVersion, kind, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, %s}", apiVersion, kind, fields)
}

// workloadOf makes an apps/v1 object with more fields in its spec, and in its pod's.
func workloadOf(kind, spec, pod string) string {
	if !strings.Contains(pod, "containers:") {
		pod += " containers: [{name: c, image: i}]"
	}
	return manifestOf("apps/v1", kind, "spec: {"+spec+" selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {"+pod+"}}}")
}

func podSpecOf(fields string) string { return workloadOf("Deployment", "", fields) }

func containerOf(fields string) string {
	return podSpecOf("containers: [{name: c, image: i, " + fields + "}]")
}

func serviceOf(spec string) string { return manifestOf("v1", "Service", "spec: {"+spec+"}") }

type verdictCase struct {
	name, manifest string
	// want lists the places of all faults, separated by "; ". One of them says the text of says.
	want, says string
	release    release.Minor
	clientSide bool
}

func checkVerdicts(t *testing.T, cases []verdictCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			request := requestFor(t, release.Newest, c.manifest)
			if request.ServerSide = !c.clientSide; c.release != 0 {
				request.Release = c.release
			}
			verdict := Create(request)
			assert.Empty(t, verdict.Unchecked)
			assert.Equal(t, c.want, strings.Join(placesOf(verdict.Faults), "; "), wordsOf(verdict.Faults))
			assert.Contains(t, wordsOf(verdict.Faults), c.says)
		})
	}
}

func TestOneFaultIsOneFault(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{name: "sound", manifest: podSpecOf("")},
		{name: "all at once", manifest: workloadOf("Deployment", "replicas: -1, pause: true,", "containers: [{name: c, args: [1]}]"),
			want: "UnknownField spec.pause; WrongType POD.containers[0].args[0]; Invalid spec.replicas; Invalid POD.containers[0].image"},
		{name: "misspelt image", manifest: podSpecOf("containers: [{name: c, imge: i}]"), want: "UnknownField POD.containers[0].imge", says: "did you mean image?"},
		{name: "misspelt selector", manifest: strings.Replace(podSpecOf(""), "selector", "selecter", 1), want: "UnknownField spec.selecter"},
		{name: "misspelt labels", manifest: strings.Replace(podSpecOf(""), "{labels", "{lables", 1), want: "UnknownField spec.template.metadata.lables"},
		{name: "flat selector", manifest: strings.Replace(podSpecOf(""), "{matchLabels: {app: a}}", "{app: a}", 1), want: "UnknownField spec.selector.app", says: "under matchLabels"},
		{name: "no selector", manifest: strings.Replace(podSpecOf(""), "selector: {matchLabels: {app: a}},", "", 1), want: "Invalid spec.selector"},
		{name: "bad selector", manifest: strings.Replace(podSpecOf(""), "matchLabels: {app: a}", "matchExpressions: [{key: app, operator: in, values: [a]}]", 1), want: "Invalid spec.selector.matchExpressions[0].operator"},
		{name: "misspelt volumes", manifest: podSpecOf("volums: [{name: v}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]"), want: "UnknownField POD.volums"},
		{name: "bad volume", manifest: podSpecOf("volumes: [{name: v, secret: {}}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}, {name: w, mountPath: /w}]}]"),
			want: "Invalid POD.volumes[0].secret.secretName; Invalid POD.containers[0].volumeMounts[1].name", says: `no volume with the name "w"`},
		{name: "unknown field hides nothing", manifest: podSpecOf("containers: [{name: c, colour: red}]"), want: "UnknownField POD.containers[0].colour; Invalid POD.containers[0].image"},
		{name: "field of the pod", manifest: containerOf("securityContext: {fsGroup: 1}"), want: "UnknownField POD.containers[0].securityContext.fsGroup", says: "move it to spec.template.spec.securityContext"},
		{name: "field too far out", manifest: workloadOf("Deployment", "nodeSelector: {a: b},", ""), want: "UnknownField spec.nodeSelector", says: "move it to spec.template.spec"},
		{name: "required field too far out", manifest: manifestOf("v1", "Pod", "containers: [{name: c, image: i}], spec: {}"), want: "UnknownField containers", says: "move it to spec"},
		{name: "slip out of the second probe", manifest: containerOf("livenessProbe: {exec: {command: [a]}}, readinessProbe: {periodSeconds: 1}, httpGet: {port: 80}"), want: "UnknownField POD.containers[0].httpGet", says: "readinessProbe"},
		{name: "slip out of the last container", manifest: podSpecOf("containers: [{name: a, image: i}, {name: b}], image: i"), want: "UnknownField POD.image", says: "containers[1]"},
		{name: "misspelt mount", manifest: podSpecOf("volumes: [{name: cache}], containers: [{name: c, image: i, volumeMounts: [{name: cahe, mountPath: /v}]}]"), want: "Invalid POD.containers[0].volumeMounts[0].name", says: "named cache: correct the one of the two"},
		{name: "two budgets", manifest: manifestOf("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 1, maxUnavailable: 1}"), want: "Invalid spec", says: "keep only one"},
		{name: "slip that empties its parent", manifest: containerOf("readinessProbe: {grpc: null, port: 7}"), want: "UnknownField POD.containers[0].readinessProbe.port", says: "readinessProbe.grpc"},
		{name: "slip that draws others in", manifest: manifestOf("v1", "Service", "spec: {type: ClusterIP}, selector: {app: a, ports: [{port: 80}]}"), want: "UnknownField selector"},
		{name: "slip out of the labels", manifest: strings.Replace(podSpecOf(""), "{labels: {app: a}}", "{labels: null, app: a}", 1), want: "UnknownField spec.template.metadata.app", says: "belongs under labels"},
		{name: "swapped letters", manifest: serviceOf("ports: [{potr: 80}]"), want: "UnknownField spec.ports[0].potr", says: "did you mean port?"},
		{name: "bad limit", manifest: containerOf("resources: {requests: {memory: 1Gi}, limits: {memory: 2GB}}"), want: "WrongType POD.containers[0].resources.limits.memory"},
		{name: "bad storage", manifest: manifestOf("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1GB}}}"), want: "WrongType spec.resources.requests.storage"},
		{name: "limit copied to request", manifest: manifestOf("v1", "Pod", "spec: {containers: [{name: c, image: i, resources: {limits: {mem: 1}}}]}"), want: "Invalid spec.containers[0].resources.limits.mem"},
		{name: "default copied to request", manifest: manifestOf("v1", "LimitRange", "spec: {limits: [{type: Container, max: {cpu: 1}, default: {cpu: 2}}]}"), want: "Invalid spec.limits[0].default.cpu"},
		{name: "port copied to target", manifest: serviceOf("ports: [{port: 70000}]"), want: "Invalid spec.ports[0].port"},
		{name: "no port", manifest: serviceOf("ports: [{name: http}]"), want: "Invalid spec.ports[0].port", says: "port is required"},
		{name: "missing structure", manifest: manifestOf("rbac.authorization.k8s.io/v1", "RoleBinding", ""), want: "Invalid roleRef", says: "it must hold kind, name"},
		{name: "field that rests on a bad type", manifest: containerOf("securityContext: {seccompProfile: {type: Local, localhostProfile: p}}"), want: "Invalid POD.containers[0].securityContext.seccompProfile.type"},
		{name: "mount of a mistyped volume", manifest: podSpecOf("volumes: [{name: v, hostPath: {path: /, type: 1}}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /v}]}]"), want: "WrongType POD.volumes[0].hostPath.type"},
		{name: "mirrored source", manifest: manifestOf("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, dataSource: {kind: PersistentVolumeClaim}}"), want: "Invalid spec.dataSource.name"},
		{name: "spread twice", manifest: podSpecOf("topologySpreadConstraints: [&s {maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}, *s],"), want: "RepeatedEntry POD.topologySpreadConstraints[1].topologyKey"},
		{name: "a Service's word", manifest: containerOf("ports: [{name: web, port: 80}]"), want: "UnknownField POD.containers[0].ports[0].port", says: "containerPort"},
		{name: "success without completions", manifest: manifestOf("batch/v1", "Job", "spec: {completionMode: Indexed, parallelism: 2, successPolicy: {rules: [{succeededCount: 1}]}, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}"), want: "Invalid spec.completions"},
		{name: "selectable field without schema", manifest: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true, schema: {}, selectableFields: [{jsonPath: .a}]}]}}",
			want: "Invalid spec.versions[0].schema.openAPIV3Schema"},
		{name: "no name", manifest: "{apiVersion: v1, kind: ConfigMap, data: {a b: c}}", want: "Invalid data[a b]", says: `the key "a b"`},
	})
}

func TestPathsAreTheManifests(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{name: "template label", manifest: strings.Replace(podSpecOf(""), "{labels: {", "{labels: {b: -x, ", 1), want: "Invalid spec.template.metadata.labels.b"},
		{name: "mount without index", manifest: podSpecOf("volumes: [{name: v}], containers: [{name: c, image: i, volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b, subPath: /x}, {name: v, mountPath: /c, subPath: /x}]}]"),
			want: "Invalid POD.containers[0].volumeMounts[1].subPath; Invalid POD.containers[0].volumeMounts[2].subPath"},
		{name: "request", manifest: containerOf("resources: {requests: {cpu: 1, memory: 2}, limits: {memory: 1}}"), want: "Invalid POD.containers[0].resources.requests.memory"},
		{name: "token path", manifest: podSpecOf("volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: /t}}]}}],"), want: "Invalid POD.volumes[0].projected.sources[0].serviceAccountToken.path"},
		{name: "volume after claims", manifest: workloadOf("StatefulSet", "volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}],", "volumes: [{name: V}],"), want: "Invalid POD.volumes[0].name"},
		{name: "name in a Job's labels", manifest: "{apiVersion: batch/v1, kind: Job, metadata: {name: " + strings.Repeat("a", 64) + "}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}", want: "Invalid metadata.name"},
		{name: "toleration", manifest: podSpecOf("tolerations: [{key: k, operator: Equal, value: a b}],"), want: "Invalid POD.tolerations[0].value"},
		{name: "strategy", manifest: workloadOf("Deployment", "strategy: {type: Rolling},", ""), want: "Invalid spec.strategy.type", says: "RollingUpdate"},
		{name: "header", manifest: containerOf("readinessProbe: {httpGet: {port: 1, httpHeaders: [{name: a, value: b}, {name: c d, value: e}]}}"), want: "Invalid POD.containers[0].readinessProbe.httpGet.httpHeaders[1].name"},
		{name: "taint", manifest: manifestOf("v1", "Node", "spec: {taints: [{key: k, effect: Never}]}"), want: "Invalid spec.taints[0].effect"},
		{name: "overhead", manifest: manifestOf("node.k8s.io/v1", "RuntimeClass", "handler: h, overhead: {podFixed: {cpu: -1}}"), want: "Invalid overhead.podFixed.cpu"},
		{name: "disk", manifest: podSpecOf("volumes: [{name: v, gcePersistentDisk: {}}],"), want: "Invalid POD.volumes[0].gcePersistentDisk.pdName"},
		{name: "cluster IP", manifest: serviceOf("type: LoadBalancer, clusterIP: None, ports: [{port: 80}]"), want: "Invalid spec.clusterIP"},
		{name: "old autoscaler", manifest: manifestOf("autoscaling/v1", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, targetCPUUtilizationPercentage: 0}"), want: "Invalid spec.targetCPUUtilizationPercentage"},
		{name: "schema of a CRD", manifest: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {x: {type: array, items: {typo: 1}}}}}}]}}",
			want: "Dropped spec.versions[0].schema.openAPIV3Schema.properties.x.items.typo; Invalid spec.versions[0].schema.openAPIV3Schema.properties.x.items.type"},
	})
}

func TestAppliersDiffer(t *testing.T) {
	env, containers := containerOf("env: [{name: A}, {name: A}]"), podSpecOf("containers: [{name: c, image: i}, {name: c, image: i}]")
	written := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: u, resourceVersion: '7', generation: 2, creationTimestamp: null, managedFields: [{manager: m}]}}"
	checkVerdicts(t, []verdictCase{
		{name: "env", manifest: env, want: "RepeatedEntry POD.containers[0].env[1].name", says: `name "A"`},
		{name: "env client-side", manifest: env, clientSide: true, want: "RepeatedEntry POD.containers[0].env[1].name"},
		{name: "containers", manifest: containers, want: "RepeatedEntry POD.containers[1].name"},
		{name: "containers client-side", manifest: containers, clientSide: true, want: "Invalid POD.containers[1].name"},
		{name: "default key", manifest: containerOf("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}]"), want: "RepeatedEntry POD.containers[0].ports[2].containerPort"},
		{name: "service ports", manifest: serviceOf("ports: [{name: a, port: 80}, {name: b, port: 80}]"), want: "RepeatedEntry spec.ports[1].port"},
		{name: "set", manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [a.b/c, a.b/c]}}", want: "RepeatedEntry metadata.finalizers[1]"},
		{name: "null entry", manifest: containerOf("env: [null]"), want: "WrongType POD.containers[0].env[0]"},
		{name: "null fields", manifest: containerOf("env: null, args: [null], resources: {limits: null}")},
		{name: "status is ignored", manifest: manifestOf("v1", "Namespace", "status: {phase: Gone}")},
		{name: "status is decoded", manifest: manifestOf("v1", "Namespace", "status: {phase: 1}"), want: "WrongType status.phase"},
		{name: "written by the server", manifest: written, want: "Invalid metadata.managedFields; Invalid metadata.uid"},
		{name: "written by the server, client-side", manifest: written, clientSide: true},
		{name: "version that is no number", manifest: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, resourceVersion: v1}}", want: "Invalid metadata.resourceVersion"},
		{name: "overflow", manifest: workloadOf("Deployment", "replicas: 4294967297,", ""), want: "Advice spec.replicas"},
		{name: "overflow client-side", manifest: workloadOf("Deployment", "replicas: 4294967297,", ""), clientSide: true, want: "WrongType spec.replicas"},
	})
}

func TestServiceStorage(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{name: "health check port is allocated", manifest: serviceOf("type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]")},
		{name: "fixed address", manifest: serviceOf("clusterIP: 10.0.0.9, ports: [{port: 80}]")},
		{name: "two families", manifest: serviceOf("ipFamilies: [IPv4, IPv6], ports: [{port: 80}]"), want: "Invalid spec.ipFamilyPolicy"},
		{name: "headless with two families", manifest: serviceOf("clusterIP: None, ipFamilies: [IPv4, IPv6]")},
		{name: "node port of one port", manifest: serviceOf("type: NodePort, ports: [{name: a, port: 53, nodePort: 30053}, {name: b, port: 53, protocol: UDP, nodePort: 30053}]")},
		{name: "node port of two", manifest: serviceOf("type: NodePort, ports: [{name: a, port: 53, nodePort: 30053}, {name: b, port: 54, nodePort: 30053}]"), want: "Invalid spec.ports[1].nodePort"},
	})
}

func TestSizeLimits(t *testing.T) {
	configMap := func(size int) string {
		return manifestOf("v1", "ConfigMap", "data: {a: "+strings.Repeat("x", size)+"}")
	}
	checkVerdicts(t, []verdictCase{
		{name: "fits the annotation", manifest: configMap(255 << 10), clientSide: true},
		{name: "past the annotation", manifest: configMap(256 << 10), clientSide: true, want: "TooLarge metadata.annotations", says: "server-side apply"},
		{name: "needs no annotation", manifest: configMap(1 << 20)},
		{name: "past the data limit", manifest: configMap(2 << 20), clientSide: true, want: "TooLarge data", says: "1 MiB"},
		{name: "past the store's limit", manifest: containerOf("args: [" + strings.Repeat("x", 1600<<10) + "]"), want: "TooLarge "},
	})
}

func TestBareScalarsCanBeQuoted(t *testing.T) {
	faults := Create(requestFor(t, release.Newest, manifestOf("v1", "ConfigMap", "data: {a: NO, b: 1.10, c: !!int 1}"))).Faults
	require.Len(t, faults, 3)
	assert.Equal(t, "a must be a string, but YAML reads the bare NO as the boolean false", faults[0].Message)
	assert.Equal(t, &diag.Fix{Action: diag.Quote, Text: "1.10"}, faults[1].Fix)
	assert.Nil(t, faults[2].Fix)
}

func TestSecretValuesStayOut(t *testing.T) {
	for _, fields := range []string{
		"data: {a: 7777*}", "data: {a: 7777}", "stringData: {a: 7777}", "stringData: 7777", "stringData: {a: [7777]}", "strngData: {a: 7777}",
		"password: '7777'", "stringData: {a b: '7777'}",
		"type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{7777'}",
		"type: kubernetes.io/dockercfg, stringData: {.dockercfg: '7777'}",
		`type: kubernetes.io/tls, stringData: {tls.key: "", tls.crt: "-----BEGIN 7777-----\n-----END 7777-----\n"}`,
		"metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: 7777}}",
	} {
		faults := Create(requestFor(t, release.Newest, manifestOf("v1", "Secret", fields))).Faults
		require.NotEmpty(t, faults, fields)
		assert.NotContains(t, wordsOf(faults), "7", fields)
		assert.True(t, faults[0].Fix == nil || faults[0].Fix.Text == "", fields)
	}
}

func TestDefaulted(t *testing.T) {
	request := requestFor(t, release.Newest, manifestOf("v1", "Pod", "spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 1}}}]}"))
	request.Namespace = "shop"
	object, ok := Defaulted(request)
	require.True(t, ok)
	pod := object.(*corev1.Pod)
	assert.Equal(t, []string{"Pod", "shop", "1"}, []string{pod.Kind, pod.Namespace, pod.Spec.Containers[0].Resources.Requests.Cpu().String()})

	_, ok = Defaulted(requestFor(t, release.Newest, manifestOf("v1", "Pod", "spec: []")))
	assert.False(t, ok)
}

func TestPanicIsAFault(t *testing.T) {
	verdict := withKind(requestFor(t, 30, podSpecOf("")), func(api.Kind) Verdict { panic("broken") })
	assert.Equal(t, []string{"Internal "}, placesOf(verdict.Faults))
	// The gates are free again.
	assert.Empty(t, Create(requestFor(t, 31, podSpecOf(""))).Faults)
}

func TestReleasesAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for _, m := range []release.Minor{31, 31, 32, 32} {
		request := requestFor(t, m, containerOf("env: [{name: 1st}]"))
		group.Go(func() {
			for range 200 {
				assert.Equal(t, m < 32, len(Create(request).Faults) > 0)
			}
		})
	}
	group.Wait()
}

func TestKindsThatAreNotStoredCannotBeApplied(t *testing.T) {
	for _, manifest := range []string{"{apiVersion: v1, kind: Binding}", "{apiVersion: v1, kind: ComponentStatus}", "{apiVersion: authentication.k8s.io/v1, kind: TokenReview}"} {
		assert.Equal(t, []string{"Invalid kind"}, placesOf(Create(requestFor(t, release.Newest, manifest)).Faults))
	}
}
