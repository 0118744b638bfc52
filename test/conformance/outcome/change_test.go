//go:build conformance

package outcome

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// In a template, each <A|B|C> is a choice. A change makes a few of them anew.
var templates = []string{
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME <|, labels: {a: b}|, labels: {a: c, d: e}> <|, annotations: {a: b}>}, spec: {
	<|replicas: 2,|replicas: 0,> <||strategy: {type: Recreate},|strategy: {rollingUpdate: {maxSurge: 2}},> selector: {matchLabels: {app: a}},
	template: {metadata: {labels: {app: a <|, tier: web>}}, spec: {
	<|serviceAccountName: a,|serviceAccountName: b,|serviceAccount: c,|serviceAccountName: "",> <|nodeSelector: {a: b},|nodeSelector: {c: d},>
	<|tolerations: [{key: a, operator: Exists}],|tolerations: [{key: b, value: c}],> <|securityContext: {runAsUser: 1},|securityContext: {fsGroup: 2},>
	volumes: [{name: v, <emptyDir: {}|configMap: {name: a}|secret: {secretName: a, defaultMode: 256}>}],
	containers: [<|{name: side, image: "side:1"},> {name: main, image: "web:<1|2>", <|args: [a],|args: [b, c],>
	env: [{name: A, <value: a|value: b|valueFrom: {fieldRef: {fieldPath: metadata.name}}>} <|, {name: B, value: b}> <|||, {name: A, value: again}>],
	<|resources: {limits: {cpu: 1}},|resources: {requests: {cpu: 500m, memory: 1Gi}},> <|readinessProbe: {tcpSocket: {port: 80}},|readinessProbe: {httpGet: {port: 80}, periodSeconds: 3},>
	ports: [{containerPort: 53 <|, name: dns|, hostPort: 53>} <|, {containerPort: 80}|, {containerPort: 80, name: web}> <|, {containerPort: 53, protocol: UDP}|, {containerPort: 53, protocol: UDP, hostPort: 53}>]}]}}}}`,

	`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME}, spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {
	topologySpreadConstraints: [{maxSkew: <1|2>, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}} <|, {maxSkew: 3, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}>],
	containers: [{name: main, image: "web:1", ports: [{containerPort: 53 <|, hostPort: 53>}, {containerPort: 80 <|, hostPort: 80>}, {containerPort: 53, protocol: UDP <|, hostPort: 53>}]}]}}}}`,

	`{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {<||type: NodePort,|clusterIP: None,> <|sessionAffinity: ClientIP,> selector: {app: <a|b> <|, tier: web>},
	ports: [{name: tcp, port: 53, targetPort: <53|5353>} <|, {name: web, port: 80}|, {name: web, port: 8080}> <|, {name: udp, port: 53, protocol: UDP, targetPort: 53}>]}}`,

	`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: NAME}, spec: {<|minReadySeconds: 5,> <|podManagementPolicy: OrderedReady,>
	<|updateStrategy: {type: OnDelete},|updateStrategy: {rollingUpdate: {partition: 1}},> <|persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},>
	selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {<|imagePullSecrets: [{name: a}],|imagePullSecrets: [{name: b}, {name: a}],>
	hostAliases: [{ip: 10.0.0.1, hostnames: [<a|b>]} <|, {ip: 10.0.0.2, hostnames: [c]}|, {ip: 10.0.0.1, hostnames: [d]}>],
	<|initContainers: [{name: a, image: "a:1"}],|initContainers: [{name: b, image: "b:1"}, {name: a, image: "a:1"}],>
	volumes: [{name: v, <emptyDir: {}|emptyDir: {medium: Memory}|hostPath: {path: /a}>}],
	containers: [{name: <main|main|renamed>, image: "web:1", volumeMounts: [{name: v, mountPath: /<a|b> <|, readOnly: true|, subPath: c>}]}]}}}}`,

	`{apiVersion: batch/v1, kind: CronJob, metadata: {name: NAME}, spec: {schedule: "<1|2> * * * *", <|suspend: true,> <|concurrencyPolicy: Forbid,>
	jobTemplate: {spec: {<|backoffLimit: 1,> template: {spec: {restartPolicy: <Never|OnFailure>, <|serviceAccountName: a,|serviceAccount: b,>
	<|automountServiceAccountToken: false,> containers: [{name: main, image: "web:1" <|, imagePullPolicy: Always>}]}}}}}}`,

	`{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {<|type: NodePort,|type: LoadBalancer,|type: LoadBalancer, externalTrafficPolicy: Local,|type: LoadBalancer, allocateLoadBalancerNodePorts: false,>
	<||ipFamilyPolicy: PreferDualStack,> <|internalTrafficPolicy: Local,> <|sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 5}},>
	ports: [{port: <80|81> <|, targetPort: web|, name: web>}]}}`,

	`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: NAME}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a},
	<|minReplicas: 2,> <|metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 50}}}],> maxReplicas: <3|4>}}`,

	`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: NAME}, spec: {<|policyTypes: [Ingress],|policyTypes: [Ingress, Egress],>
	<|ingress: [{ports: [{port: 80}]}],> <|egress: [{ports: [{port: 53, protocol: UDP}]}],> podSelector: {<|matchLabels: {a: b}>}}}`,

	`{apiVersion: v1, kind: Secret, metadata: {name: NAME}, <|data: {a: YQ==},|data: {a: Yg==, b: Yg==},> <|stringData: {c: c},|stringData: {d: d},|stringData: {b: x, c: z},> type: Opaque}`,

	`{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME <|, finalizers: [a.b/c]|, finalizers: [a.b/d]>}, data: {<a|b>: <c|d> <|, e: f>} <|, binaryData: {g: YQ==}>}`,

	`{apiVersion: example.com/v1, kind: Oven, metadata: {name: NAME}, spec: {<|heat: 1,|heat: 2,> <|labels: {a: b},|labels: {c: d},>
	burners: [{name: a <|, side: right|, size: 2>} <|, {name: b}>]}}`,
}

const ovens = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ovens.example.com},
spec: {group: example.com, scope: Namespaced, names: {kind: Oven, plural: ovens}, versions: [{name: v1, served: true, storage: true,
schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
heat: {type: integer, default: 7}, labels: {type: object, additionalProperties: {type: string}},
burners: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object, required: [name],
properties: {name: {type: string}, side: {type: string, default: left}, size: {type: integer}}}}}}}}}}]}}`

var choice = regexp.MustCompile(`<[^>]*>`)

// change is two manifests of one object.
type change struct{ name, before, after string }

func newChange(random *rand.Rand, name string) change {
	template := strings.NewReplacer("NAME", name, "\n", " ", "\t", "").Replace(templates[random.IntN(len(templates))])
	picks := make([]int, len(choice.FindAllString(template, -1)))
	for i := range picks {
		picks[i] = random.Int()
	}
	fill := func() string {
		i := -1
		return choice.ReplaceAllStringFunc(template, func(text string) string {
			options := strings.Split(strings.Trim(text, "<>"), "|")
			i++
			return options[picks[i]%len(options)]
		})
	}
	c := change{name: name, before: fill()}
	for c.after = c.before; c.after == c.before; c.after = fill() {
		for range 1 + random.IntN(3) {
			picks[random.IntN(len(picks))] = random.Int()
		}
	}
	return c
}
