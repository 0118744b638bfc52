package explain

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// hint rewords the server's detail, or adds help to it.
type hint struct{ detail, help string }

const (
	lowerCaseName = "use lower-case letters, digits and '-', and start and end with a letter or digit"
	ruledOut      = "remove it, or change what rules it out"
)

var hints = map[cause.Cause]hint{
	cause.NeedsLaterRelease:         {help: "change it, or set kubernetes-version if the cluster runs a later release"},
	cause.NotHostName:               {detail: "is not a host name", help: "give the name alone, in lower case, without scheme, port or path"},
	cause.BadKeyPrefix:              {detail: "has a prefix that is not a DNS name", help: "before the '/', use lower-case letters, digits, '-' and '.'"},
	cause.NotDNSSubdomain:           {detail: "is not a DNS subdomain name", help: "use lower-case letters, digits, '-' and '.', and start and end with a letter or digit"},
	cause.NotDNSLabel:               {detail: "is not a DNS label", help: lowerCaseName},
	cause.HasDots:                   {help: lowerCaseName},
	cause.NotDNS1035Label:           {detail: "is not a DNS label that starts with a letter", help: "use lower-case letters, digits and '-', start with a letter and end with a letter or digit"},
	cause.BadLabelValue:             {detail: "is not a valid label value", help: "use at most 63 letters, digits, '-', '_' and '.', and start and end with a letter or digit"},
	cause.BadQualifiedName:          {detail: "is not a qualified name", help: "use letters, digits, '-', '_' and '.', start and end with a letter or digit, and put any prefix before one '/'"},
	cause.BadLabelKey:               {detail: "is not a qualified name", help: "write NAME or example.com/NAME, with one '/' at most"},
	cause.BadConfigKey:              {detail: "is not a valid key", help: "use only letters, digits, '-', '_' and '.'"},
	cause.BadVariableName:           {detail: "is not a valid variable name", help: "use letters, digits, '_', '-' and '.', and do not start with a digit"},
	cause.NotPercentage:             {detail: "is neither a number nor a percentage", help: "write a number without quotes, or a percentage such as 25%"},
	cause.BadHeaderName:             {detail: "is not an HTTP header name", help: "use only letters, digits and '-'"},
	cause.BadPortName:               {help: "use at most 15 lower-case letters, digits and '-', with at least one letter"},
	cause.TooLong:                   {help: "shorten it"},
	cause.PortRange:                 {help: "give a port number from 1 to 65535"},
	cause.SelectorMismatch:          {detail: "must include the labels that the selector asks for", help: "give spec.selector and the pod template the same labels"},
	cause.EmptySelector:             {detail: "must not be empty", help: "put the pod template's labels under matchLabels"},
	cause.GeneratedSelector:         {detail: "is written by the server for a Job", help: "delete the selector, or set manualSelector: true"},
	cause.BadSelector:               {help: "select the pod template's labels"},
	cause.RequestAboveLimit:         {help: "lower the request or raise the limit; for CPU, 500 is 500 cores and 500m half a core"},
	cause.RequestWithoutLimit:       {detail: "a request for this resource needs a limit", help: "add a limit equal to the request"},
	cause.UnknownResource:           {detail: "is not a resource name", help: "use a name such as cpu, memory or ephemeral-storage, or one with a domain, such as nvidia.com/gpu"},
	cause.FileMode:                  {help: "write the mode in octal with a leading zero, such as 0755, or in decimal, such as 493"},
	cause.AbsolutePath:              {help: "remove the leading '/'"},
	cause.RelativePath:              {help: "start it with '/'"},
	cause.ValueWithValueFrom:        {help: "keep either value or valueFrom"},
	cause.RollingUpdateWithRecreate: {help: "delete rollingUpdate, or set type to RollingUpdate"},
	cause.Exclusive:                 {help: "keep only one of them"},
	cause.NoHandler:                 {help: "add exec, httpGet or tcpSocket"},
	cause.NoSurgeOrUnavailable:      {help: "raise maxSurge or maxUnavailable above 0"},
	cause.InitContainerField:        {help: "delete it, or make the container a sidecar with restartPolicy: Always"},
	cause.ContainerRestartPolicy:    {help: "move restartPolicy up to the pod's spec"},
	cause.JobRestartPolicy:          {detail: "a Job's pod cannot use the default, Always", help: "set restartPolicy to OnFailure or Never in the pod's spec"},
	cause.PrivilegeEscalation:       {help: "delete allowPrivilegeEscalation, or the privilege that contradicts it"},
	cause.HostNetworkPort:           {help: "make hostPort equal to containerPort, or delete hostPort"},
	cause.ZoneInSchedule:            {help: "move the zone to spec.timeZone"},
	cause.BadSchedule:               {help: `write five fields, for minute, hour, day of month, month and day of week, as in "0 3 * * *"`},
	cause.BadTimeZone:               {help: "use a name from the tz database, such as Europe/Paris or Etc/UTC"},
	cause.NotCIDR:                   {help: "give an address and a prefix length, such as 10.0.0.0/8"},
	cause.HostIsAddress:             {help: "use a host name, or leave host out to match every host"},
	cause.NoPathType:                {detail: "it has no default", help: "add pathType: Prefix, Exact or ImplementationSpecific"},
	cause.NoAPIGroups:               {help: `add apiGroups; the core group is ""`},
	cause.NonResourceURLInRole:      {help: "move the rule to a ClusterRole"},
	cause.ShortWebhookName:          {help: "use a name such as check.example.com"},
	cause.HeadlessExternalService:   {help: "delete clusterIP, or use type ClusterIP"},
	cause.NeedsExternalService:      {help: "delete it, or use type NodePort or LoadBalancer"},
	cause.BadFieldPath:              {detail: "is not a field that a pod can read", help: "use a path such as metadata.name, metadata.namespace, spec.nodeName or status.podIP"},
	cause.PortNameAndNumber:         {help: "keep either name or number"},
	cause.IngressClassTwice:         {help: "delete the annotation: ingressClassName replaces it"},
	cause.IPBlockWithPeer:           {help: "give ipBlock an entry of its own, with its own dash"},
	cause.PriorityTooHigh:           {detail: "must be at most 1000000000", help: "lower the value"},
	cause.GroupWithoutDot:           {help: "use a name such as widgets.example.com"},
	cause.TargetWithoutGroup:        {detail: "must name the target's API group", help: "give the target's whole apiVersion, such as apps/v1"},
	cause.RuleCost:                  {help: "bound the lists, maps and strings that the rule reads, with maxItems, maxProperties and maxLength"},
	cause.BadSysctlName:             {detail: "is not a sysctl name", help: "use lower-case words with dots between them, such as net.core.somaxconn"},
	cause.UnsupportedValue:          {detail: "is not supported"},
	cause.NotIdentifier:             {detail: "is not an identifier", help: "use letters, digits and '_', and do not start with a digit"},
	cause.BadWildcardHost:           {detail: "is not a wildcard host name", help: "write it as *.example.com"},
	cause.IndexedJobName:            {detail: "is not a DNS label once an index is added", help: "use at most 55 lower-case letters, digits and '-'"},
	cause.UncorrelatedOldSelf:       {detail: "uses oldSelf where the server cannot tell the old entry", help: "give the list x-kubernetes-list-type: map, or put the rule on the list itself"},
	cause.BadRegexp:                 {help: "write it in Go's syntax, RE2, which has no lookahead and no back-reference"},
	cause.SchemaRef:                 {help: "write the schema out in its place"},
	cause.UniqueItems:               {help: "use x-kubernetes-list-type: set"},
	cause.LimitOrder:                {help: "order the values: min, defaultRequest, default, max"},
	cause.NoPeer:                    {help: "add podSelector, namespaceSelector or ipBlock; podSelector: {} selects every pod of the namespace"},
	cause.NoneOf:                    {help: "add one of them"},
	cause.DefaultOutOfFormat:        {detail: "is outside the range of the field's format", help: "lower the default, or widen the format"},
	cause.BadDefault:                {help: "make the default fit the field's own schema"},
	cause.RuledOut:                  {help: ruledOut},
	cause.BadExpression:             {help: "correct the CEL expression"},
	cause.TooSmall:                  {help: "raise the value"},
	cause.TooBig:                    {help: "lower the value"},
	cause.InvalidSelector:           {help: "select the pod template's labels"},
	cause.TotalRuleCost:             {help: "bound the lists, maps and strings that the rule reads, with maxItems, maxProperties and maxLength"},
	cause.HostSysctl:                {help: ruledOut},
	cause.RestartOnResize:           {help: ruledOut},
	cause.BoundOutOfFormat:          {help: "make the default fit the field's own schema"},
}

// hintFor returns the detail in plain words, and help if any is known.
func hintFor(request api.Request, c Error) (detail, help string) {
	if c.Cause == cause.BadDockerConfig && api.HidesValue(request, c.Path) {
		// The detail is the JSON parser's, which quotes its input.
		return "is not a JSON object", "give the content of a Docker config file; kubectl create secret docker-registry --dry-run=client -o yaml writes one"
	}
	if _, err := strconv.Atoi(c.Node.Str()); err == nil && c.Shape != nil && c.Shape.Name == release.IntOrString && c.Node.Kind() == tree.String {
		return "is in quotes, so it is not taken as a number", "remove the quotes"
	}
	if c.Cause == cause.BadLabelValue && strings.Contains(c.Node.Str(), "+") {
		return hints[c.Cause].detail, `a label cannot hold the "+" that Flux or a build adds to a version; in a chart, pipe the value through replace "+" "_"`
	}
	var h hint
	if c.Type != field.ErrorTypeNotSupported {
		h = hints[c.Cause]
	}
	return cmp.Or(h.detail, cause.PlainDetail(c.Detail)), h.help
}
