package apiserver

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/read/tree"
)

// cure rewords one of the server's details, or adds help to it. The first that fits is used.
type cure struct {
	// field ends the server's path, and says is part of its detail. Either may be empty.
	field, says  string
	detail, help string
}

const (
	lowerCaseName = "use lower-case letters, digits and '-', and start and end with a letter or digit"
	ruledOut      = "remove it, or change what rules it out"
	keepOne       = "keep only one of them"
	portName      = "use at most 15 lower-case letters, digits and '-', with at least one letter"
)

var cures = [...]cure{
	{says: "before Kubernetes", help: "change it, or set kubernetes-version if the cluster runs a later release"},
	{says: "RFC 1123 subdomain", field: ".host", detail: "is not a host name", help: "give the name alone, in lower case, without scheme, port or path"},
	{says: "prefix part a lowercase RFC 1123", detail: "has a prefix that is not a DNS name", help: "before the '/', use lower-case letters, digits, '-' and '.'"},
	{says: "RFC 1123 subdomain", detail: "is not a DNS subdomain name", help: "use lower-case letters, digits, '-' and '.', and start and end with a letter or digit"},
	{says: "RFC 1123 label", detail: "is not a DNS label", help: lowerCaseName},
	{says: "must not contain dots", help: lowerCaseName},
	{says: "DNS-1035 label", detail: "is not a DNS label that starts with a letter", help: "use lower-case letters, digits and '-', start with a letter and end with a letter or digit"},
	{says: "a valid label must be", detail: "is not a valid label value", help: "use at most 63 letters, digits, '-', '_' and '.', and start and end with a letter or digit"},
	{says: "name part must consist", detail: "is not a qualified name", help: "use letters, digits, '-', '_' and '.', start and end with a letter or digit, and put any prefix before one '/'"},
	{says: "qualified name must consist", detail: "is not a qualified name", help: "write NAME or example.com/NAME, with one '/' at most"},
	{says: "a valid label key must consist", detail: "is not a qualified name", help: "write NAME or example.com/NAME, with one '/' at most"},
	{says: "a valid config key", detail: "is not a valid key", help: "use only letters, digits, '-', '_' and '.'"},
	{says: "environment variable name must consist of alphabetic", detail: "is not a valid variable name", help: "use letters, digits, '_', '-' and '.', and do not start with a digit"},
	{says: "a valid percent string", detail: "is neither a number nor a percentage", help: "write a number without quotes, or a percentage such as 25%"},
	{says: "a valid HTTP header", detail: "is not an HTTP header name", help: "use only letters, digits and '-'"},
	{says: "must be no more than 15 characters", help: portName},
	{says: "must contain only alpha-numeric characters (a-z, 0-9), and hyphens", help: portName},
	{says: "must contain at least one letter", help: portName},
	{says: "must be no more than", help: "shorten it"},
	{says: "must be between 1 and 65535", help: "give a port number from 1 to 65535"},
	{says: "does not match template", detail: "must include the labels that the selector asks for", help: "give spec.selector and the pod template the same labels"},
	{says: "empty selector is invalid", detail: "must not be empty", help: "put the pod template's labels under matchLabels"},
	{says: "`selector` not auto-generated", detail: "is written by the server for a Job", help: "delete the selector, or set manualSelector: true"},
	{field: "spec.selector", help: "select the pod template's labels"},
	{says: "must be less than or equal to", field: ".requests", help: "lower the request or raise the limit; for CPU, 500 is 500 cores and 500m half a core"},
	{says: "Limit must be set for non overcommitable", detail: "a request for this resource needs a limit", help: "add a limit equal to the request"},
	{says: "must be a standard resource", detail: "is not a resource name", help: "use a name such as cpu, memory or ephemeral-storage, or one with a domain, such as nvidia.com/gpu"},
	{says: "between 0 and 0777", help: "write the mode in octal with a leading zero, such as 0755, or in decimal, such as 493"},
	{says: "must be a relative path", help: "remove the leading '/'"},
	{says: "must be an absolute path", help: "start it with '/'"},
	{says: "may not be specified when `value` is not empty", help: "keep either value or valueFrom"},
	{says: "may not be specified when strategy `type` is 'Recreate'", help: "delete rollingUpdate, or set type to RollingUpdate"},
	{says: "may not specify more than 1", help: keepOne},
	{says: "must specify a handler type", help: "add exec, httpGet or tcpSocket"},
	{says: "may not be 0 when", help: "raise maxSurge or maxUnavailable above 0"},
	{says: "for init containers without restartPolicy=Always", help: "delete it, or make the container a sidecar with restartPolicy: Always"},
	{says: "non-init containers", field: ".restartPolicy", help: "move restartPolicy up to the pod's spec"},
	{says: `valid values: "OnFailure", "Never"`, detail: "a Job's pod cannot use the default, Always", help: "set restartPolicy to OnFailure or Never in the pod's spec"},
	{says: "cannot set `allowPrivilegeEscalation` to false", help: "delete allowPrivilegeEscalation, or the privilege that contradicts it"},
	{says: "when `hostNetwork` is true", help: "make hostPort equal to containerPort, or delete hostPort"},
	{says: "cannot use TZ or CRON_TZ", help: "move the zone to spec.timeZone"},
	{field: ".schedule", help: `write five fields, for minute, hour, day of month, month and day of week, as in "0 3 * * *"`},
	{field: ".timeZone", help: "use a name from the tz database, such as Europe/Paris or Etc/UTC"},
	{says: "must be a valid CIDR", help: "give an address and a prefix length, such as 10.0.0.0/8"},
	{says: "must be a DNS name, not an IP address", help: "use a host name, or leave host out to match every host"},
	{says: "pathType must be specified", detail: "it has no default", help: "add pathType: Prefix, Exact or ImplementationSpecific"},
	{says: "must supply at least one api group", help: `add apiGroups; the core group is ""`},
	{says: "namespaced rules cannot apply to non-resource URLs", help: "move the rule to a ClusterRole"},
	{says: "should be a domain with at least three segments", help: "use a name such as check.example.com"},
	{says: "may not be set to 'None' for", help: "delete clusterIP, or use type ClusterIP"},
	{says: "may not be used when `type` is 'ClusterIP'", help: "delete it, or use type NodePort or LoadBalancer"},
	{says: "may only be set for externally-accessible services", help: "delete it, or use type NodePort or LoadBalancer"},
	{says: "error converting fieldPath", detail: "is not a field that a pod can read", help: "use a path such as metadata.name, metadata.namespace, spec.nodeName or status.podIP"},
	{says: "cannot set both port name & port number", help: "keep either name or number"},
	{says: "must match `ingressClassName`", help: "delete the annotation: ingressClassName replaces it"},
	{says: "both ipBlock and another peer", help: "give ipBlock an entry of its own, with its own dash"},
	{says: "maximum allowed value of a user defined priority", detail: "must be at most 1000000000", help: "lower the value"},
	{says: "should be a domain with at least one dot", help: "use a name such as widgets.example.com"},
	{says: "must specify API group", detail: "must name the target's API group", help: "give the target's whole apiVersion, such as apps/v1"},
	{says: "exceeds budget", help: "bound the lists, maps and strings that the rule reads, with maxItems, maxProperties and maxLength"},
	{field: ".name", says: "and match regex", detail: "is not a sysctl name", help: "use lower-case words with dots between them, such as net.core.somaxconn"},
	{says: "has invalid value", detail: "is not supported"},
	{says: "a valid C identifier", detail: "is not an identifier", help: "use letters, digits and '_', and do not start with a digit"},
	{says: "a wildcard DNS-1123", detail: "is not a wildcard host name", help: "write it as *.example.com"},
	{says: "cannot be 0 when", help: "raise maxSurge or maxUnavailable above 0"},
	{says: "will not able to create pod", detail: "is not a DNS label once an index is added", help: "use at most 55 lower-case letters, digits and '-'"},
	{says: "oldSelf cannot be used", detail: "uses oldSelf where the server cannot tell the old entry", help: "give the list x-kubernetes-list-type: map, or put the rule on the list itself"},
	{says: "must be a valid regular expression", help: "write it in Go's syntax, RE2, which has no lookahead and no back-reference"},
	{says: "$ref is not supported", help: "write the schema out in its place"},
	{says: "uniqueItems cannot be set", help: "use x-kubernetes-list-type: set"},
	{says: "is greater than", field: "]", help: "order the values: min, defaultRequest, default, max"},
	{says: "must specify a peer", help: "add podSelector, namespaceSelector or ipBlock; podSelector: {} selects every pod of the namespace"},
	{says: "must specify one of", help: "add one of them"},
	{says: "both set", help: keepOne},
	{says: "both be set", help: keepOne},
	{says: "set both", help: keepOne},
	{says: "specify both", help: keepOne},
	{says: "mutually exclusive", help: keepOne},
	{field: ".default", says: "Checked value must be of type", detail: "is outside the range of the field's format", help: "lower the default, or widen the format"},
	{field: ".default", help: "make the default fit the field's own schema"},
	{says: "may not be s", help: ruledOut},
	{says: "must not be s", help: ruledOut},
	{says: "only be set", help: ruledOut},
	{says: "compilation failed", help: "correct the CEL expression"},
	{says: "must be greater than", help: "raise the value"},
	{says: "must be less than", help: "lower the value"},
}

// cureFor returns the detail in plain words, and help if any is known.
func cureFor(request Request, c complaint) (detail, help string) {
	if hidesValue(request, c.path) && c.BadValue == "<secret contents redacted>" {
		// The detail is the JSON parser's, which quotes its input.
		return "is not a JSON object", "give the content of a Docker config file; kubectl create secret docker-registry --dry-run=client -o yaml writes one"
	}
	if _, err := strconv.Atoi(c.node.Str()); err == nil && c.shape != nil && c.shape.name == "intOrString" && c.node.Kind() == tree.String {
		return "is in quotes, so it is not taken as a number", "remove the quotes"
	}
	for _, cure := range cures {
		// A custom resource's field may share a built-in one's name, and nothing else.
		if cure.says == "" && request.Definition != nil {
			continue
		}
		if strings.HasSuffix(c.Field, cure.field) && strings.Contains(c.Detail, cure.says) && c.Type != field.ErrorTypeNotSupported {
			return cmp.Or(cure.detail, plainDetail(c.Detail)), cure.help
		}
	}
	return plainDetail(c.Detail), ""
}
