package plugin

import (
	"fmt"

	"github.com/knvet/knvet/internal/diag"
)

// Finding is one thing that a plugin has against a request. Nothing in it holds a Secret's value.
type Finding struct {
	// Its Effect is set if the object is stored and the harm comes later.
	diag.Finding
	Plugin  Name
	Outcome Outcome
	// Policy names the policy or constraint, if the finding comes from one.
	Policy string
	// Reason is set if the request is unchecked, and says why.
	Reason string
	// Missing is set if adding a field would fix the fault, as a webhook might.
	Missing bool
	// Errored is set if the policy ended in an error, as it may on an object that is not valid.
	Errored bool
	// Local is set if the policy is local config, which the cluster need not have.
	Local bool
}

// Outcome is what becomes of a request.
type Outcome uint8

const (
	// Denied is a request that the server refuses.
	Denied Outcome = iota + 1
	// Warned is a request that is accepted with a warning.
	Warned
	// Unchecked is a request whose outcome rests on something that knvet cannot know.
	Unchecked
	// Ineffective is a local-config policy or binding that no server would accept, and so checks nothing.
	Ineffective
)

// Undecided returns the finding for a policy whose verdict rests on the unknown thing that is named.
func Undecided(plugin Name, policy, unknown string) Finding {
	return Finding{
		Plugin:  plugin,
		Outcome: Unchecked,
		Policy:  policy,
		Reason:  fmt.Sprintf("the verdict of %s depends on %s", policy, unknown),
		Finding: diag.Finding{
			Message: fmt.Sprintf("unchecked for %s, whose verdict depends on %s", policy, unknown),
			Help:    "add what is missing as local config or in a snapshot, or ask the cluster with a server-side dry run",
		},
	}
}

// BlamePolicy makes one finding of all in which the policy ends in the same error, since the fault is likely its own.
func (f *Finding) BlamePolicy(cause string) {
	f.Group = f.Policy + ": " + cause
	f.GroupsErrors = true
}

// Subject starts a message with the request and a verb for its fault: "Pod a violates",
// or "Deployment web would get no Pod, since its template violates".
func (r *Request) Subject(verb string) string {
	if r.Parent == nil {
		return r.Source.String() + " " + verb
	}
	return fmt.Sprintf("%s would get no %s, since its %s %s", r.Source, r.product(), r.templateName(), verb)
}

// Verdict starts a message with a policy's verdict on the request.
func (r *Request) Verdict(policy string, outcome Outcome) string {
	switch {
	case r.Parent == nil && outcome == Denied:
		return fmt.Sprintf("%s denies %s", policy, r.Source)
	case r.Parent == nil:
		return fmt.Sprintf("%s warns of %s", policy, r.Source)
	case outcome == Denied:
		return fmt.Sprintf("%s would get no %s, since %s denies its %s", r.Source, r.product(), policy, r.templateName())
	default:
		return fmt.Sprintf("%s warns of the %s of %s", policy, r.templateName(), r.Source)
	}
}

func (r *Request) product() string {
	if r.Is(Claim) {
		return "volume"
	}
	return "Pod"
}

func (r *Request) templateName() string {
	if r.Is(Claim) {
		return "claim template"
	}
	return "template"
}
