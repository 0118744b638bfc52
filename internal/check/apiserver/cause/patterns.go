package cause

import (
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// pattern recognises an error by its wording. What is empty matches anything.
type pattern struct {
	cause Cause
	// field ends the error's path.
	field string
	// The others are compared with its detail.
	equals, prefix, contains string
}

func (p pattern) matches(err *field.Error) bool {
	return strings.HasSuffix(err.Field, p.field) && (p.equals == "" || err.Detail == p.equals) &&
		strings.HasPrefix(err.Detail, p.prefix) && strings.Contains(err.Detail, p.contains)
}

// byFieldAlone reports whether the pattern holds only for a built-in kind. A custom resource's field may share the name, and nothing else.
func (p pattern) byFieldAlone() bool { return p.equals+p.prefix+p.contains == "" }

// validationPatterns are for the hand-written validation of kinds and metadata. The first that matches counts.
var validationPatterns = []pattern{
	{cause: Immutable, equals: apivalidation.FieldImmutableErrorMsg},
	{cause: ChangeForbidden, contains: "immutable"},
	{cause: ChangeForbidden, contains: "may not change"},
	{cause: NotHostName, field: ".host", contains: "RFC 1123 subdomain"},
	{cause: BadKeyPrefix, contains: "prefix part a lowercase RFC 1123"},
	{cause: NotDNSSubdomain, contains: "RFC 1123 subdomain"},
	{cause: NotDNSLabel, contains: "RFC 1123 label"},
	{cause: HasDots, contains: "must not contain dots"},
	{cause: NotDNS1035Label, contains: "DNS-1035 label"},
	{cause: BadLabelValue, contains: "a valid label must be"},
	{cause: BadQualifiedName, contains: "name part must consist"},
	{cause: BadLabelKey, contains: "a valid label key must consist"},
	{cause: BadConfigKey, contains: "a valid config key"},
	{cause: BadVariableName, contains: "environment variable name must consist of alphabetic"},
	{cause: NotPercentage, contains: "a valid percent string"},
	{cause: BadHeaderName, contains: "a valid HTTP header"},
	{cause: BadPortName, contains: "must be no more than 15 characters"},
	{cause: BadPortName, contains: "must contain only alpha-numeric characters (a-z, 0-9), and hyphens"},
	{cause: BadPortName, contains: "must contain at least one letter"},
	{cause: TooLong, contains: "must be no more than"},
	{cause: PortRange, contains: "must be between 1 and 65535"},
	{cause: SelectorMismatch, contains: "does not match template"},
	{cause: EmptySelector, contains: "empty selector is invalid"},
	{cause: GeneratedSelector, contains: "`selector` not auto-generated"},
	{cause: InvalidSelector, prefix: "invalid label selector"},
	{cause: BadSelector, field: "spec.selector"},
	{cause: RequestAboveLimit, field: ".requests", contains: "must be less than or equal to"},
	{cause: RequestWithoutLimit, contains: "Limit must be set for non overcommitable"},
	{cause: UnknownResource, contains: "must be a standard resource"},
	{cause: FileMode, contains: "between 0 and 0777"},
	{cause: AbsolutePath, contains: "must be a relative path"},
	{cause: RelativePath, contains: "must be an absolute path"},
	{cause: ValueWithValueFrom, contains: "may not be specified when `value` is not empty"},
	{cause: RollingUpdateWithRecreate, contains: "may not be specified when strategy `type` is 'Recreate'"},
	{cause: Exclusive, contains: "may not specify more than 1"},
	{cause: NoHandler, contains: "must specify a handler type"},
	{cause: NoSurgeOrUnavailable, contains: "may not be 0 when"},
	{cause: InitContainerField, contains: "for init containers without restartPolicy=Always"},
	{cause: JobRestartPolicy, contains: `valid values: "OnFailure", "Never"`},
	{cause: PrivilegeEscalation, contains: "cannot set `allowPrivilegeEscalation` to false"},
	{cause: HostNetworkPort, contains: "when `hostNetwork` is true"},
	{cause: ZoneInSchedule, contains: "cannot use TZ or CRON_TZ"},
	{cause: BadSchedule, field: ".schedule"},
	{cause: BadTimeZone, field: ".timeZone"},
	{cause: NotCIDR, contains: "must be a valid CIDR"},
	{cause: HostIsAddress, contains: "must be a DNS name, not an IP address"},
	{cause: NoPathType, contains: "pathType must be specified"},
	{cause: NoAPIGroups, contains: "must supply at least one api group"},
	{cause: NonResourceURLInRole, contains: "namespaced rules cannot apply to non-resource URLs"},
	{cause: ShortWebhookName, contains: "should be a domain with at least three segments"},
	{cause: HeadlessExternalService, contains: "may not be set to 'None' for"},
	{cause: NeedsExternalService, contains: "may not be used when `type` is 'ClusterIP'"},
	{cause: NeedsExternalService, contains: "may only be set for externally-accessible services"},
	{cause: BadFieldPath, contains: "error converting fieldPath"},
	{cause: PortNameAndNumber, contains: "cannot set both port name & port number"},
	{cause: IngressClassTwice, contains: "must match `ingressClassName`"},
	{cause: IPBlockWithPeer, contains: "both ipBlock and another peer"},
	{cause: PriorityTooHigh, contains: "maximum allowed value of a user defined priority"},
	{cause: GroupWithoutDot, contains: "should be a domain with at least one dot"},
	{cause: TargetWithoutGroup, contains: "must specify API group"},
	{cause: TotalRuleCost, contains: "cost total for entire"},
	{cause: RuleCost, contains: "exceeds budget"},
	{cause: BadSysctlName, field: ".name", contains: "and match regex"},
	{cause: UnsupportedValue, contains: "has invalid value"},
	{cause: NotIdentifier, contains: "a valid C identifier"},
	{cause: BadWildcardHost, contains: "a wildcard DNS-1123"},
	{cause: NoSurgeOrUnavailable, contains: "cannot be 0 when"},
	{cause: IndexedJobName, contains: "will not able to create pod"},
	{cause: UncorrelatedOldSelf, contains: "oldSelf cannot be used"},
	{cause: BadRegexp, contains: "must be a valid regular expression"},
	{cause: SchemaRef, contains: "$ref is not supported"},
	{cause: UniqueItems, contains: "uniqueItems cannot be set"},
	{cause: LimitOrder, field: "]", contains: "is greater than"},
	{cause: NoPeer, contains: "must specify a peer"},
	{cause: NoneOf, contains: "must specify one of"},
	{cause: Exclusive, contains: "both set"},
	{cause: Exclusive, contains: "set both"},
	{cause: Exclusive, contains: "mutually exclusive"},
	{cause: DefaultOutOfFormat, field: ".default", contains: "Checked value must be of type"},
	{cause: BoundOutOfFormat, field: ".default", contains: " value must be of type "},
	{cause: BadDefault, field: ".default"},
	{cause: HostSysctl, contains: "may not be specified when 'host"},
	{cause: RestartOnResize, contains: "must not be set to 'RestartContainer'"},
	{cause: RuledOut, contains: "may not be s"},
	{cause: RuledOut, contains: "must not be s"},
	{cause: RuledOut, contains: "only be set"},
	{cause: BadExpression, contains: "compilation failed"},
	{cause: TooSmall, contains: "must be greater than"},
	{cause: TooBig, contains: "must be less than"},
	{cause: NameFromSpec, prefix: "must be spec."},
	{cause: NotJSONObject, contains: "must be a valid JSON object"},
	{cause: UserNamespace, contains: "when `hostUsers` is false"},
	{cause: UpdateStrategyType, contains: "RollingUpdate"},
	{cause: NotUnique, contains: "unique"},
	{cause: Missing, equals: "must be specified"},
	{cause: Missing, equals: "must not be empty"},
	{cause: Missing, equals: "can not be empty"},
}

// schemaPatterns are for the validator of a CRD's schema, once the field is cut from the detail.
var schemaPatterns = []pattern{
	{cause: SeveralOfOneOf, contains: " valid alternatives"},
	{cause: NoneOfOneOf, contains: " schema (oneOf)"},
	{cause: NoneOfAnyOf, contains: " schema (anyOf)"},
	{cause: MatchesNot, contains: " schema (not)"},
	{cause: AllOf, prefix: "must validate all the schemas"},
	{cause: Format, prefix: formatPrefix},
	{cause: Pattern, prefix: "should match"},
	{cause: BelowMinimum, prefix: "should be greater"},
	{cause: AboveMaximum, prefix: "should be less"},
	{cause: NotMultiple, prefix: "should be a multiple"},
	{cause: TooShort, prefix: "should be at least"},
	{cause: TooFew, prefix: "should have at least"},
}

// rulePatterns are for a CRD's CEL rules.
var rulePatterns = []pattern{
	{cause: RuleDoesNotCompile, prefix: "rule compile"},
	{cause: RuleOverBudget, contains: "no further validation rules will be run"},
	{cause: RuleOnInvalidData, contains: "invalid data"},
	{cause: RuleFailsToRun, contains: evaluating},
	{cause: RuleWithoutMessage, prefix: failedRule},
	{cause: ChangeForbidden, contains: "immutable"},
	{cause: ChangeForbidden, contains: "may not change"},
}
