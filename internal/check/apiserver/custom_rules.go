package apiserver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/cel"

	"github.com/knvet/knvet/internal/diag"
)

// longestRule is the most characters of a CEL rule that help quotes.
const longestRule = 160

// placedRule is a CEL rule, with the path of the value that it calls self.
type placedRule struct {
	apiextensionsv1.ValidationRule
	self diag.Path
}

// explainRules turns the errors of CEL rules into faults. It comes after explain, and
// leaves out a rule that may only have failed for a fault that is already known.
func (o *customObject) explainRules(errs field.ErrorList) {
	upsets := map[string][]diag.Path{}
	for _, upset := range o.upsets {
		for length := range len(upset) + 1 {
			upsets[upset[:length].String()] = append(upsets[upset[:length].String()], upset)
		}
	}
	for _, err := range errs {
		if strings.HasPrefix(err.Detail, "rule compile") {
			o.unchecked = true
			continue
		}
		at := o.locate(err.Field)
		rules := o.rulesBehind(at.path, err.Detail)
		isEcho := slices.ContainsFunc(rules, func(rule placedRule) bool {
			return slices.ContainsFunc(upsets[rule.self.String()], func(upset diag.Path) bool {
				return rule.reads(upset) || strings.Contains(err.Detail, "invalid data")
			})
		})
		if !isEcho && !o.isWithinRefusal(at.path) {
			o.faults = append(o.faults, o.ruleFault(complaint{err, at}, rules))
		}
	}
}

// isWithinRefusal asks of a step inside the path, which only a doubt of its whole content covers.
func (o *customObject) isWithinRefusal(path diag.Path) bool {
	return o.doubts.cover(path.Index(0), true)
}

// reads reports whether the rule could read a field within self.
func (r placedRule) reads(path diag.Path) bool {
	for _, step := range slices.Backward(path[len(r.self):]) {
		if !step.InList {
			escaped, _ := cel.Escape(step.Key)
			return strings.Contains(r.Rule, cmp.Or(escaped, step.Key))
		}
	}
	return true
}

// rulesBehind returns the rule that an error comes from or, if its text does not tell, those that it may come from.
func (o *customObject) rulesBehind(path diag.Path, detail string) []placedRule {
	var candidates []placedRule
	for length := len(path); length >= 0; length-- {
		for _, rule := range o.schemaAt(path[:length]).XValidations {
			placed, text := placedRule{rule, path[:length]}, strings.TrimSpace(rule.Message)
			if text == "" {
				text = "rule: " + strings.TrimSpace(rule.Rule)
			}
			switch {
			case length < len(path) && rule.FieldPath == "":
			case strings.HasSuffix(detail, text):
				return []placedRule{placed}
			case rule.MessageExpression != "" || detail == "":
				candidates = append(candidates, placed)
			}
		}
	}
	return candidates
}

func (o *customObject) ruleFault(c complaint, rules []placedRule) Fault {
	name, value := subject(o.Request, c)
	if o.isInSecret(c.path) || !isScalar(c.node) {
		value = ""
	}
	named, detail := strings.TrimSpace(name+" "+value), strings.Join(strings.Fields(c.Detail), " ")
	fault := Fault{Reason: Invalid, Path: c.path, Help: "change it to satisfy " + o.kind.origin}
	if len(rules) == 1 && len(rules[0].Rule) <= longestRule {
		fault.Help += ", whose rule is " + strings.Join(strings.Fields(rules[0].Rule), " ")
	}
	switch problem, _, failedToRun := strings.Cut(detail, " evaluating rule: "); {
	case strings.Contains(detail, "no further validation rules will be run"):
		fault.Message = fmt.Sprintf("checking %s takes the rules of %s past the server's cost limit", name, o.kind.origin)
		fault.Help = "use fewer or shorter entries"
	case failedToRun:
		fault.Message = fmt.Sprintf("a rule cannot be evaluated on %s: %s", named, problem)
	case strings.HasPrefix(detail, "failed rule: "):
		fault.Message = fmt.Sprintf("%s breaks the rule %s", named, strings.TrimPrefix(detail, "failed rule: "))
		fault.Help = "change it to satisfy that rule of " + o.kind.origin
	case c.Type == field.ErrorTypeDuplicate:
		fault.Message = named + " has a duplicate value"
	default:
		fault.Message = explained(named+" is refused", strings.TrimRight(detail, "."))
	}
	return fault
}
