package cause_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/kube/release"
)

// A Kubernetes upgrade that rewords an error fails here.
func TestEveryPatternMatchesARealError(t *testing.T) {
	assert.Empty(t, cause.Unmatched(provokeBuiltin(t), provokeSchema(t), provokeRules(t)))
}

func withCause(t *testing.T, errs []cause.Error, want cause.Cause, sample string) cause.Error {
	t.Helper()
	for _, err := range errs {
		if err.Cause == want {
			return err
		}
	}
	var texts []string
	for _, err := range errs {
		texts = append(texts, fmt.Sprint(err.Cause, " ", err.Error))
	}
	t.Errorf("%s\nhas no error with cause %d:\n%s", sample, want, strings.Join(texts, "\n"))
	return cause.Error{Error: &field.Error{}}
}

func provokeBuiltin(t *testing.T) (all []cause.Error) {
	const newest = release.Newest
	costly := crd("{type: array, items: {type: string}, x-kubernetes-validations: [{rule: 'self.all(a, self.all(b, a.contains(b)))'}]}")
	for _, c := range []struct {
		want     cause.Cause
		release  release.Minor
		manifest string
	}{
		{cause.Immutable, newest, object("batch/v1", "Job", "spec: {completionMode: <Indexed|NonIndexed>, "+template+"}")},
		{cause.ChangeForbidden, newest, object("v1", "ConfigMap", "immutable: true, data: {a: <b|c>}")},
		{cause.ChangeForbidden, newest, pod("hostname: <a|b>")},
		{cause.BadDockerConfig, newest, object("v1", "Secret", "type: kubernetes.io/dockercfg, stringData: {.dockercfg: a}")},
		{cause.Missing, newest, pod("topologySpreadConstraints: [{maxSkew: 1}]")},
		{cause.Missing, newest, container("restartPolicyRules: [{action: RestartAllContainers}]")},
		{cause.Missing, newest, pod("dnsConfig: {options: [{}]}")},
		{cause.Exclusive, newest, container("livenessProbe: {tcpSocket: {port: 1}, grpc: {port: 1}}")},
		{cause.Exclusive, newest, object("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 1, maxUnavailable: 1}")},
		{cause.Exclusive, newest, network("Ingress", "defaultBackend: {service: {name: a}, resource: {kind: A, name: a}}")},
		{cause.Exclusive, newest, container("volumeMounts: [{name: v, mountPath: /v, subPath: a, subPathExpr: a}]")},
		{cause.NoneOf, newest, container("envFrom: [{}]")},
		{cause.RuledOut, newest, workload("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}")},
		{cause.RuledOut, newest, container("readinessProbe: {grpc: {port: 1}, terminationGracePeriodSeconds: 1}")},
		{cause.RuledOut, newest, container("securityContext: {seccompProfile: {type: Unconfined, localhostProfile: a}}")},
		{cause.NotUnique, newest, container("volumeMounts: [&m {name: v, mountPath: /v}, *m]")},
		{cause.TooLong, newest, metadata("Namespace", "name: "+strings.Repeat("a", 64))},
		{cause.TooSmall, newest, workload("Deployment", "replicas: -1")},
		{cause.TooBig, newest, object("batch/v1", "Job", "spec: {completionMode: Indexed, completions: 1, parallelism: 100001, "+template+"}")},
		{cause.UnsupportedValue, newest, object("events.k8s.io/v1", "Event", "type: Odd")},
		{cause.NotHostName, newest, network("Ingress", "rules: [{host: A}]")},
		{cause.BadKeyPrefix, newest, metadata("Namespace", "name: a, labels: {A/b: c}")},
		{cause.NotDNSSubdomain, newest, metadata("ConfigMap", "name: A")},
		{cause.NotDNSLabel, newest, metadata("Namespace", "name: A")},
		{cause.HasDots, newest, metadata("Namespace", "name: a.b")},
		{cause.NotDNS1035Label, newest, strings.Replace(crd("{type: string}"), "plural: as", "plural: 1s", 1)},
		{cause.BadLabelValue, newest, metadata("Namespace", "name: a, labels: {a: '-'}")},
		{cause.BadQualifiedName, newest, metadata("Namespace", "name: a, labels: {a-: b}")},
		{cause.BadLabelKey, newest, metadata("Namespace", "name: a, labels: {a/b/c: d}")},
		{cause.BadConfigKey, newest, object("v1", "ConfigMap", "data: {a b: c}")},
		{cause.NotPercentage, newest, object("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: half}")},
		{cause.BadHeaderName, newest, container("livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: a b}]}}")},
		{cause.BadPortName, newest, container("ports: [{containerPort: 1, name: a-very-long-port-name}]")},
		{cause.BadPortName, newest, container("ports: [{containerPort: 1, name: a_b}]")},
		{cause.BadPortName, newest, container("ports: [{containerPort: 1, name: '80'}]")},
		{cause.NotIdentifier, newest, object("resource.k8s.io/v1", "ResourceClaim", "spec: {devices: {constraints: [{matchAttribute: a.b/c-d}]}}")},
		{cause.BadSysctlName, newest, pod("securityContext: {sysctls: [{name: A B}]}")},
		{cause.NotCIDR, newest, network("NetworkPolicy", "ingress: [{from: [{ipBlock: {cidr: a}}]}]")},
		{cause.NotJSONObject, newest, object("apps/v1", "ControllerRevision", "data: [1]")},
		{cause.AbsolutePath, newest, container("volumeMounts: [{name: v, mountPath: /v, subPath: /a}]")},
		{cause.RelativePath, newest, object("v1", "PersistentVolume", "spec: {nfs: {server: a, path: b}}")},
		{cause.SelectorMismatch, newest, workload("Deployment", "selector: {matchLabels: {a: c}}")},
		{cause.EmptySelector, newest, workload("Deployment", "selector: {}")},
		{cause.GeneratedSelector, newest, object("batch/v1", "Job", "spec: {selector: {matchLabels: {a: c}}, "+template+"}")},
		{cause.InvalidSelector, newest, workload("Deployment", "selector: {matchExpressions: [{key: a, operator: in}]}")},
		{cause.BadSelector, newest, object("apps/v1", "Deployment", "spec: {"+template+"}")},
		{cause.UpdateStrategyType, newest, workload("Deployment", "strategy: {type: Rolling}")},
		{cause.RollingUpdateWithRecreate, newest, workload("Deployment", "strategy: {type: Recreate, rollingUpdate: {}}")},
		{cause.NoSurgeOrUnavailable, newest, workload("Deployment", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}")},
		{cause.NoSurgeOrUnavailable, newest, workload("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}")},
		{cause.JobRestartPolicy, newest, cronJob("schedule: '@daily'")},
		{cause.IndexedJobName, newest, "{apiVersion: batch/v1, kind: Job, metadata: {name: a.b}, spec: {completionMode: Indexed, completions: 1, " + template + "}}"},
		{cause.ZoneInSchedule, newest, cronJob("schedule: 'TZ=UTC 0 3 * * *'")},
		{cause.BadSchedule, newest, cronJob("schedule: often")},
		{cause.BadTimeZone, newest, cronJob("schedule: '@daily', timeZone: Europe/Atlantis")},
		{cause.TargetWithoutGroup, newest, object("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: a}}")},
		{cause.PortRange, newest, container("ports: [{containerPort: 70000}]")},
		{cause.RequestAboveLimit, newest, container("resources: {requests: {cpu: 2}, limits: {cpu: 1}}")},
		{cause.RequestWithoutLimit, newest, container("resources: {requests: {a.b/gpu: 1}}")},
		{cause.UnknownResource, newest, container("resources: {requests: {mem: 1}}")},
		{cause.FileMode, newest, pod("volumes: [{name: v, secret: {secretName: a, defaultMode: 755}}]")},
		{cause.ValueWithValueFrom, newest, container("env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]")},
		{cause.BadFieldPath, newest, container("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.nome}}}]")},
		{cause.NoHandler, newest, container("livenessProbe: {}")},
		{cause.InitContainerField, newest, pod("initContainers: [{name: s, image: i, livenessProbe: {}}]")},
		{cause.RestartOnResize, newest, pod("initContainers: [{name: s, image: i, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]")},
		{cause.PrivilegeEscalation, newest, container("securityContext: {privileged: true, allowPrivilegeEscalation: false}")},
		{cause.HostNetworkPort, newest, object("v1", "Pod", "spec: {hostNetwork: true, containers: [{name: c, ports: [{containerPort: 1, hostPort: 2}]}]}")},
		{cause.HostSysctl, newest, pod("hostNetwork: true, securityContext: {sysctls: [{name: net.core.somaxconn}]}")},
		{cause.UserNamespace, newest, pod("hostUsers: false, initContainers: [{name: s, volumeDevices: [{name: v, devicePath: /v}]}]")},
		{cause.HeadlessExternalService, newest, service("type: NodePort, clusterIP: None, clusterIPs: [None]")},
		{cause.NeedsExternalService, newest, service("ports: [{port: 1, nodePort: 30001}]")},
		{cause.NeedsExternalService, newest, service("externalTrafficPolicy: Local")},
		{cause.HostIsAddress, newest, network("Ingress", "rules: [{host: 192.0.2.1}]")},
		{cause.BadWildcardHost, newest, network("Ingress", "rules: [{host: 'a.*'}]")},
		{cause.NoPathType, newest, network("Ingress", "rules: [{http: {paths: [{path: /}]}}]")},
		{cause.PortNameAndNumber, newest, network("Ingress", "defaultBackend: {service: {name: a, port: {name: a, number: 1}}}")},
		{cause.IngressClassTwice, newest, "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: b}}"},
		{cause.IPBlockWithPeer, newest, network("NetworkPolicy", "ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}, podSelector: {}}]}]")},
		{cause.NoPeer, newest, network("NetworkPolicy", "ingress: [{from: [{}]}]")},
		{cause.NoAPIGroups, newest, object("rbac.authorization.k8s.io/v1", "Role", "rules: [{verbs: [get]}]")},
		{cause.NonResourceURLInRole, newest, object("rbac.authorization.k8s.io/v1", "Role", "rules: [{nonResourceURLs: [/a]}]")},
		{cause.ShortWebhookName, newest, object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "webhooks: [{name: a}]")},
		{cause.BadExpression, newest, crd("{type: string, x-kubernetes-validations: [{rule: 'self >'}]}")},
		{cause.PriorityTooHigh, newest, object("scheduling.k8s.io/v1", "PriorityClass", "value: 1000000001")},
		{cause.LimitOrder, newest, object("v1", "LimitRange", "spec: {limits: [{type: Pod, min: {cpu: 2}, max: {cpu: 1}}]}")},
		{cause.NameFromSpec, newest, strings.Replace(crd("{type: string}"), "as.b.c", "bs.b.c", 1)},
		{cause.GroupWithoutDot, newest, strings.Replace(crd("{type: string}"), "group: b.c", "group: b", 1)},
		{cause.RuleCost, newest, costly},
		{cause.TotalRuleCost, newest, costly},
		{cause.UncorrelatedOldSelf, newest, crd("{type: array, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}")},
		{cause.BadRegexp, newest, crd("{type: string, pattern: '('}")},
		{cause.SchemaRef, newest, crd("{$ref: a}")},
		{cause.UniqueItems, newest, crd("{type: array, items: {type: string}, uniqueItems: true}")},
		{cause.DefaultOutOfFormat, newest, crd("{type: integer, format: int32, default: 2147483648}")},
		{cause.BoundOutOfFormat, newest, crd("{type: integer, format: int32, default: 1, maximum: 2147483648}")},
		{cause.BadDefault, newest, crd("{type: integer, default: a}")},
		{cause.BadVariableName, 31, container("env: [{name: 1st}]")},
	} {
		all = append(all, withCause(t, cause.Classify(builtinErrors(t, c.release, c.manifest)), c.want, c.manifest))
	}
	return all
}

func provokeSchema(t *testing.T) (all []cause.Error) {
	for _, c := range []struct {
		want          cause.Cause
		schema, value string
	}{
		{cause.NoneOfAnyOf, "{type: integer, anyOf: [{minimum: 2}]}", "1"},
		{cause.NoneOfOneOf, "{type: integer, oneOf: [{minimum: 2}]}", "1"},
		{cause.SeveralOfOneOf, "{type: integer, oneOf: [{minimum: 0}, {minimum: 1}]}", "1"},
		{cause.MatchesNot, "{type: integer, not: {minimum: 0}}", "1"},
		{cause.AllOf, "{type: integer, allOf: [{minimum: 2}]}", "1"},
		{cause.Format, "{type: string, format: date}", "a"},
		{cause.Pattern, "{type: string, pattern: b}", "a"},
		{cause.BelowMinimum, "{type: integer, minimum: 2}", "1"},
		{cause.AboveMaximum, "{type: integer, maximum: 0}", "1"},
		{cause.NumberOutOfFormat, "{type: integer, format: int32}", "2147483648"},
		{cause.BoundOutOfFormat, "{type: integer, format: int32, maximum: 2147483648}", "1"},
		{cause.NotMultiple, "{type: integer, multipleOf: 2}", "1"},
		{cause.TooShort, "{type: string, minLength: 2}", "a"},
		{cause.TooFew, "{type: array, items: {type: string}, minItems: 1}", "[]"},
	} {
		errs, _ := customErrors(t, c.schema, c.value)
		err := withCause(t, cause.ClassifySchema(errs), c.want, c.schema)
		assert.Equal(t, "x", err.Field, c.schema)
		if all = append(all, err); c.want == cause.Format {
			assert.Equal(t, "date", err.Format())
		}
	}
	return all
}

func provokeRules(t *testing.T) (all []cause.Error) {
	for _, c := range []struct {
		want                         cause.Cause
		rule, message, value, detail string
	}{
		{want: cause.RuleDoesNotCompile, rule: "self >", value: "[]"},
		{want: cause.RuleOverBudget, rule: "self.all(a, self.all(b, a == b))", value: "[1, 1, 1, 1, 1, 1, 1, 1]"},
		{want: cause.RuleOnInvalidData, rule: "self[0] > 0", value: "[a]"},
		{cause.RuleFailsToRun, "self[0] > 0", "", "[]", "index out of bounds: 0"},
		{cause.RuleWithoutMessage, "self[0] > 0", "", "[0]", "self[0] > 0"},
		{cause.ChangeForbidden, "false", "is immutable", "[]", "is immutable"},
		{cause.ChangeForbidden, "false", "may not change", "[]", "may not change"},
	} {
		_, errs := customErrors(t, fmt.Sprintf("{type: array, items: {type: integer}, x-kubernetes-validations: [{rule: %q, message: %q}]}", c.rule, c.message), c.value)
		err := withCause(t, cause.ClassifyRules(errs), c.want, c.rule)
		if all = append(all, err); c.detail != "" {
			assert.Equal(t, c.detail, err.RuleDetail())
			assert.True(t, err.NamesRule(c.rule, c.message), c.rule)
		}
	}
	return all
}

func TestChoicesOfAnUnsupportedValue(t *testing.T) {
	list, choices := cause.Classify(builtinErrors(t, release.Newest, pod("restartPolicy: Often")))[0].Choices()
	assert.Equal(t, `"Always", "OnFailure", "Never"`, list)
	assert.Equal(t, []string{"Always", "OnFailure", "Never"}, choices)
}

func TestPlainDetail(t *testing.T) {
	for manifest, want := range map[string]string{
		object("v1", "ConfigMap", "data: {a b: c}"):                         `^a valid config key .* or 'key-name'\)$`,
		workload("Deployment", "selector: {matchLabels: {a: c}}"):           `^selector does not match template labels$`,
		crd("{type: string, x-kubernetes-validations: [{rule: nonsense}]}"): `^compilation failed: at 1:1: undeclared reference to 'nonsense' \(in container ''\)$`,
		crd("{type: integer, minimum: 1, default: 0}"):                      `^should be greater than or equal to 1$`,
	} {
		assert.Regexp(t, want, cause.PlainDetail(builtinErrors(t, release.Newest, manifest)[0].Detail))
	}
}

func TestWarnings(t *testing.T) {
	for manifest, want := range map[string]cause.Warning{
		pod("nodeSelector: {beta.kubernetes.io/os: linux}"): {Field: "spec.nodeSelector[beta.kubernetes.io/os]", Labelled: true, Advice: `use "kubernetes.io/os" instead`, Since: 14},
		pod("volumes: [{name: v, cephfs: {}}]"):             {Field: "spec.volumes[0].cephfs", Labelled: true, Since: 28},
		"{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}}": {
			Field: "metadata.annotations[seccomp.security.alpha.kubernetes.io/pod]", Labelled: true, Advice: `use the "seccompProfile" field instead`, Since: 27,
		},
		service("trafficDistribution: PreferClose"): {Field: "spec.trafficDistribution", Labelled: true, Advice: `use "PreferSameZone"`, Since: 35},
		service("externalIPs: [192.0.2.1]"):         {Field: "spec.externalIPs", Since: 36},
	} {
		warnings := builtinWarnings(t, manifest)
		require.NotEmpty(t, warnings, manifest)
		got := cause.ParseWarning(warnings[0])
		assert.NotEmpty(t, got.Detail)
		got.Detail = ""
		assert.Equal(t, want, got, warnings[0])
	}
}
