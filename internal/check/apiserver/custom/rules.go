package custom

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/quantity"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// longestRule is the most characters of a CEL rule that help quotes.
const longestRule = 160

// placedRule is a CEL rule, with the path of the value that it calls self.
type placedRule struct {
	apiextensionsv1.ValidationRule
	self diag.Path
}

// runRules runs the CEL rules on the object. Old is nil unless it is updated.
func (o *object) runRules(old *object, options ...schemacel.Option) []cause.Error {
	if o.kind.readsQuantities && (hasLongQuantity(o.Object) || old != nil && hasLongQuantity(old.Object)) {
		o.unchecked = "the rules of " + o.kind.origin + " read quantities, and a value " + quantity.ErrTooLong.Error()
		return nil
	}
	var oldContent any
	if old != nil {
		oldContent = old.content.Object
	}
	broken, _ := o.kind.rules.Validate(context.Background(), nil, nil, o.content.Object, oldContent, celconfig.RuntimeCELCostBudget, options...)
	errs := cause.ClassifyRules(broken)
	if len(errs) > 0 && (secret.HoldsValues(o.Object) || old != nil && secret.HoldsValues(old.Object)) {
		o.withholdComputedText(errs)
	}
	return errs
}

func hasLongQuantity(n *tree.Node) bool {
	return quantity.IsTooLong(n.Str()) || slices.ContainsFunc(n.Children, func(child tree.Node) bool { return hasLongQuantity(&child) })
}

// withholdComputedText leaves only the words that the CRD spells out. A message
// expression, or a rule that fails to run, can quote any value in any form.
func (o *object) withholdComputedText(errs []cause.Error) {
	for i, err := range errs {
		rules := o.rulesBehind(o.locate(err.Field).Path, err)
		isFixed := len(rules) == 1 && rules[0].MessageExpression == "" && err.Cause != cause.RuleFailsToRun && err.Cause != cause.RuleOnInvalidData
		if isFixed || err.Cause == cause.RuleDoesNotCompile {
			continue
		}
		if err.Detail = ""; err.Cause != cause.RuleOverBudget && err.Cause != cause.RuleOnInvalidData {
			errs[i].Cause = cause.RuleMessageWithheld
		}
	}
}

// explainRules turns the errors of CEL rules into faults. It comes after explainSchema, and
// leaves out a rule that may only have failed for a fault that is already known.
func (o *object) explainRules(errs []cause.Error) {
	faultyPaths := o.faultyPathsByPrefix()
	for _, err := range errs {
		if err.Cause == cause.RuleDoesNotCompile {
			o.unchecked = "a CEL rule of " + o.kind.origin + " does not compile"
			continue
		}
		at := o.locate(err.Field)
		rules := o.rulesBehind(at.Path, err)
		cascades := slices.ContainsFunc(rules, func(rule placedRule) bool {
			return slices.ContainsFunc(faultyPaths[rule.self.String()], func(faulty diag.Path) bool {
				return rule.reads(faulty) || err.Cause == cause.RuleOnInvalidData
			})
		})
		if !cascades && !o.isWithinRefusal(at.Path) {
			o.faults = append(o.faults, o.ruleFault(explain.Error{Error: err, Location: at}, rules))
		}
	}
}

// isWithinRefusal asks of a step inside the path, which only a mask of its whole subtree covers.
func (o *object) isWithinRefusal(path diag.Path) bool {
	return o.masked.Covers(path.Index(0), true)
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
func (o *object) rulesBehind(path diag.Path, err cause.Error) []placedRule {
	var candidates []placedRule
	for length := len(path); length >= 0; length-- {
		for _, rule := range o.schemaAt(path[:length]).XValidations {
			placed := placedRule{rule, path[:length]}
			switch {
			case length < len(path) && rule.FieldPath == "":
			case err.NamesRule(rule.Rule, rule.Message):
				return []placedRule{placed}
			case rule.MessageExpression != "" || err.Detail == "":
				candidates = append(candidates, placed)
			}
		}
	}
	return candidates
}

func (o *object) ruleFault(c explain.Error, rules []placedRule) api.Fault {
	name, value := explain.Subject(o.Request, c)
	if o.isInSecret(c.Path) || !api.IsScalar(c.Node) {
		value = ""
	}
	named, detail := strings.TrimSpace(name+" "+value), c.RuleDetail()
	fault := api.Fault{Reason: api.Invalid, Finding: diag.Finding{
		Path: c.Path, Help: "change it to satisfy " + o.kind.origin,
	}}
	if len(rules) == 1 && len(rules[0].Rule) <= longestRule {
		fault.Help += ", whose rule is " + strings.Join(strings.Fields(rules[0].Rule), " ")
	}
	switch {
	case c.Cause == cause.RuleOverBudget:
		fault.Message = fmt.Sprintf("checking %s takes the rules of %s past the server's cost limit", name, o.kind.origin)
		fault.Help = "use fewer or shorter entries"
	case c.Cause == cause.RuleFailsToRun, c.Cause == cause.RuleOnInvalidData:
		fault.Message = explain.WithDetail("a rule cannot be evaluated on "+named, detail)
	case c.Cause == cause.RuleMessageWithheld:
		fault.Message = named + " is refused by a rule whose message is not shown, since it may quote a Secret"
	case c.Cause == cause.RuleWithoutMessage:
		fault.Message = fmt.Sprintf("%s breaks the rule %s", named, detail)
		fault.Help = "change it to satisfy that rule of " + o.kind.origin
	case c.Type == field.ErrorTypeDuplicate:
		fault.Message = named + " has a duplicate value"
	default:
		fault.Message = explain.WithDetail(named+" is refused", strings.TrimRight(detail, "."))
	}
	return fault
}
