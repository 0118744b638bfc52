// Package plugin defines what an admission plugin is, and what it is given:
// the objects that are known to be on the cluster, and one request.
package plugin

// Mutator is a plugin that may change an object. All run before any Validator.
type Mutator interface {
	Mutate(*Request) []Finding
}

// Validator is a plugin that accepts or refuses an object. It is called for many requests at once.
type Validator interface {
	Validate(*Request) []Finding
}

// Name says which plugin a finding comes from.
type Name uint8

// The plugins that have findings.
const (
	LimitRanger Name = iota + 1
	PodSecurity
	// AdmissionPolicy is both ValidatingAdmissionPolicy and MutatingAdmissionPolicy.
	AdmissionPolicy
	GatekeeperConstraint
	GatekeeperTemplate
	// GatekeeperResource is the webhook that validates Gatekeeper's own objects and its label on a Namespace.
	GatekeeperResource
	Kyverno
	// KyvernoPolicy is the webhook that validates Kyverno's policies themselves.
	KyvernoPolicy
	ResourceQuota
)

// ChecksPolicies reports whether the plugin's findings are about a policy itself, which no mutation can fix.
func (n Name) ChecksPolicies() bool {
	return n == GatekeeperTemplate || n == GatekeeperResource || n == KyvernoPolicy
}
