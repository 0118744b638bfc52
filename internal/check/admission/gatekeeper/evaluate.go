package gatekeeper

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/rego"
	"github.com/knvet/knvet/internal/kube/known"
)

const withheld = "its message is left out, since it depends on the Secret's values"

// evaluate returns the violations that are certain, and names what keeps knvet from telling if there are more.
func (p *Plugin) evaluate(c *constraint, s *subject) (violations []violation, unknown string) {
	t := c.template()
	if t.unknown != "" {
		return nil, t.unknown
	}
	if t.cel != nil {
		if fault, invalid := t.celProgram().InvalidValidation(); invalid {
			return nil, t.invalid(fault.Message)
		}
		return evaluateCEL(c, s)
	}
	program, err := t.regoProgram()
	if err != nil {
		return nil, t.invalid(err.Message)
	}
	found, unknown := p.inventory.evaluate(program, rego.Input{Review: s.input(), Parameters: c.parameters()}, s.Request)
	var printable []rego.Violation
	if len(found) > 0 && s.Is(known.Secret) {
		printable, _ = p.inventory.evaluate(program, rego.Input{Review: s.redacted(), Parameters: c.parameters()}, s.Request)
	}
	for _, v := range found {
		// A message that is the same without the values cannot give them away.
		if s.Is(known.Secret) && !slices.ContainsFunc(printable, func(other rego.Violation) bool { return other.Message == v.Message }) {
			v.Message, v.Field = withheld, v.Field[:min(len(v.Field), 1)]
		}
		violations = append(violations, violation{message: v.Message, field: v.Field})
	}
	return violations, unknown
}

// invalid names a template that does not compile as what a verdict depends on. An applied one has its own finding.
func (t *template) invalid(cause string) string {
	if t.applied {
		return ""
	}
	return "the ConstraintTemplate " + t.name + ", which does not compile: " + cause
}

func evaluateCEL(c *constraint, s *subject) (violations []violation, unknown string) {
	program := c.template().celProgram()
	for _, f := range program.Validate(expression.Input{Review: s.review(), Params: c.content(), Secret: s.Is(known.Secret)}) {
		if unknown = cmp.Or(unknown, f.Unknown); f.Unknown == "" {
			violations = append(violations, violation{message: f.Reason(), field: program.Field(f), wantsField: f.WantsField(), errored: f.Errored})
		}
	}
	return violations, unknown
}
