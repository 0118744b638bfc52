package cause

// Cause is what an error is about, more exactly than its type says.
type Cause uint8

const (
	// Other is every error that needs no handling of its own.
	Other Cause = iota
	// Panic is a panic in the server's validation.
	Panic
	// NeedsLaterRelease is a value that only later releases allow.
	NeedsLaterRelease
	// Immutable is the plain "field is immutable", and ChangeForbidden any other refusal of a change.
	Immutable
	ChangeForbidden
	// Missing is a required field whose detail says no more than that.
	Missing

	// Of any field.

	Exclusive
	NoneOf
	RuledOut
	NotUnique
	TooLong
	TooSmall
	TooBig
	UnsupportedValue

	// Of names and other text.

	NotHostName
	BadKeyPrefix
	NotDNSSubdomain
	NotDNSLabel
	HasDots
	NotDNS1035Label
	BadLabelValue
	BadQualifiedName
	BadLabelKey
	BadConfigKey
	BadVariableName
	NotPercentage
	BadHeaderName
	BadPortName
	NotIdentifier
	BadSysctlName
	NotCIDR
	NotJSONObject
	BadDockerConfig
	AbsolutePath
	RelativePath

	// Of workloads.

	SelectorMismatch
	EmptySelector
	GeneratedSelector
	InvalidSelector
	BadSelector
	UpdateStrategyType
	RollingUpdateWithRecreate
	NoSurgeOrUnavailable
	JobRestartPolicy
	IndexedJobName
	ZoneInSchedule
	BadSchedule
	BadTimeZone
	TargetWithoutGroup

	// Of pods.

	PortRange
	RequestAboveLimit
	RequestWithoutLimit
	UnknownResource
	FileMode
	ValueWithValueFrom
	BadFieldPath
	NoHandler
	InitContainerField
	ContainerRestartPolicy
	RestartOnResize
	PrivilegeEscalation
	HostNetworkPort
	HostSysctl
	UserNamespace

	// Of networking.

	HeadlessExternalService
	NeedsExternalService
	HostIsAddress
	BadWildcardHost
	NoPathType
	PortNameAndNumber
	IngressClassTwice
	IPBlockWithPeer
	NoPeer

	// Of policies.

	NoAPIGroups
	NonResourceURLInRole
	ShortWebhookName
	BadExpression
	PriorityTooHigh
	LimitOrder

	// Of a CRD.

	NameFromSpec
	GroupWithoutDot
	RuleCost
	TotalRuleCost
	UncorrelatedOldSelf
	BadRegexp
	SchemaRef
	UniqueItems
	DefaultOutOfFormat
	BoundOutOfFormat
	BadDefault

	// Of a custom resource, by its schema.

	NoneOfAnyOf
	NoneOfOneOf
	SeveralOfOneOf
	MatchesNot
	AllOf
	Format
	Pattern
	BelowMinimum
	AboveMaximum
	NumberOutOfFormat
	NotMultiple
	TooShort
	TooFew

	// Of a custom resource, by its CEL rules.

	RuleDoesNotCompile
	RuleOverBudget
	RuleOnInvalidData
	RuleFailsToRun
	RuleWithoutMessage
	// RuleMessageWithheld has lost its detail, which might have quoted a Secret.
	RuleMessageWithheld
)
