package cause

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// noField is the path of an error that has none.
	noField      = "<nil>"
	formatPrefix = "must be of type "
	evaluating   = " evaluating rule: "
	failedRule   = "failed rule: "
)

// ClassifySchema gives each error of a custom resource its cause, and its field where the validator has that in the text.
func ClassifySchema(errs field.ErrorList) []Error {
	classified := make([]Error, len(errs))
	for i, original := range errs {
		err := Error{Error: new(*original)}
		if _, detail, found := strings.Cut(err.Detail, " in body "); found {
			err.Detail = detail
		} else if quoted, unquotable := strconv.QuotedPrefix(err.Detail); unquotable == nil && err.Field == noField {
			err.Field, _ = strconv.Unquote(quoted)
			err.Detail = strings.TrimSpace(err.Detail[len(quoted):])
		} else if what, rest, found := strings.Cut(err.Detail, " value must be of type "); found && err.Field == noField {
			wanted, path, _ := strings.Cut(rest, " in ")
			err.Cause, err.Field, err.Detail = NumberOutOfFormat, path, "must be within the range of "+wanted
			if what != "Checked" {
				err.Cause, err.Detail = BoundOutOfFormat, "cannot be checked, since the schema's own bound is no "+wanted
			}
		}
		if err.Field == noField {
			err.Field = ""
		}
		if err.Cause == Other {
			err.Cause = cmp.Or(firstMatch(schemaPatterns, err.Error, true), firstMatch(validationPatterns, err.Error, true))
		}
		classified[i] = err
	}
	return classified
}

// Format returns the format that an error with that cause asks for.
func (e Error) Format() string {
	format, _, _ := strings.Cut(strings.TrimPrefix(e.Detail, formatPrefix), ":")
	return format
}

// ClassifyRules gives each error of a CRD's CEL rules its cause.
func ClassifyRules(errs field.ErrorList) []Error {
	classified := make([]Error, len(errs))
	for i, err := range errs {
		classified[i] = Error{Error: new(*err), Cause: firstMatch(rulePatterns, err, true)}
		if err.Field == noField {
			classified[i].Field = ""
		}
	}
	return classified
}

// NamesRule reports whether the error quotes a rule's message or, if it has none, its expression.
func (e Error) NamesRule(expression, message string) bool {
	return strings.HasSuffix(e.Detail, cmp.Or(strings.TrimSpace(message), "rule: "+strings.TrimSpace(expression)))
}

// RuleDetail returns, on one line, why a rule failed to run, or else its message or expression.
func (e Error) RuleDetail() string {
	detail, _, _ := strings.Cut(strings.Join(strings.Fields(e.Detail), " "), evaluating)
	return strings.TrimPrefix(detail, failedRule)
}
