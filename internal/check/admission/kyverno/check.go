package kyverno

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/kyverno/condition"
	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// check is the body of a validate rule or of one of its loops. It has one of these.
type check struct {
	Pattern    *writtenPattern   `json:"pattern"`
	AnyPattern []*writtenPattern `json:"anyPattern"`
	Deny       *struct {
		Conditions condition.Set `json:"conditions"`
	} `json:"deny"`
	ForEach []checkLoop `json:"foreach"`
}

type checkLoop struct {
	List         string `json:"list"`
	ElementScope *bool  `json:"elementScope"`
	guard
	check
}

// writtenPattern is parsed only once if it has no variables.
type writtenPattern struct {
	value  any
	parsed *pattern.Pattern
}

// UnmarshalJSON reads a pattern.
func (w *writtenPattern) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, &w.value)
	if variable.IsLiteral(w.value) {
		w.parsed = pattern.New(w.value)
	}
	return err
}

// checker runs checks on the object, or on an element of a loop.
type checker struct {
	*evaluation
	message string
	// target is what patterns are held to. template leads to the part of it that they were written for.
	target   any
	template []string
	// loops holds the loops that the check is in, from the outermost.
	loops []loopElement
}

type loopElement struct {
	list  string
	value any
}

func (c checker) check(body *check, scope *variable.Scope) verdict {
	switch {
	case body.Deny != nil:
		return c.deny(body.Deny.Conditions, scope)
	case body.Pattern != nil:
		return c.match(body.Pattern, scope)
	case len(body.AnyPattern) > 0:
		return c.matchAny(body.AnyPattern, scope)
	}
	return c.forEach(body.ForEach, scope)
}

// failure words a verdict. The variables of a message are left as they are if they might show a Secret's value.
func (c checker) failure(scope *variable.Scope, details ...string) verdict {
	parts := slices.DeleteFunc(slices.Insert(details, 0, c.message), func(part string) bool { return part == "" })
	message := cmp.Or(strings.Join(parts, "; "), "the object breaks the rule")
	if !c.isSecret() {
		substituted, _ := scope.Substitute(message)
		text, _ := substituted.(string)
		message = cmp.Or(text, message)
	}
	return verdict{status: pattern.Fail, message: message}
}

func (c checker) deny(conditions condition.Set, scope *variable.Scope) verdict {
	result, err := conditions.Evaluate(scope)
	switch {
	case err != nil:
		return c.errored(err)
	case !result.Holds:
		return verdict{}
	case result.Unknown != "":
		return undecided(result.Unknown)
	}
	var details, queries []string
	for _, reason := range result.Reasons {
		details = append(details, reason.Message)
		queries = append(queries, fmt.Sprint(reason.Key, " ", reason.Value))
	}
	v := c.failure(scope, details...)
	v.path = c.fieldRead(strings.Join(queries, " "))
	return v
}

func (c checker) match(written *writtenPattern, scope *variable.Scope) verdict {
	if written == nil {
		return skipped
	}
	parsed := written.parsed
	if parsed == nil {
		value, err := scope.Substitute(written.value)
		if err != nil {
			return c.errored(err)
		}
		if scope.Read(value) == variable.TooCostly {
			return undecided(variable.TooCostly)
		}
		parsed = pattern.New(value)
	}
	target := c.target
	for _, key := range c.template {
		fields, _ := target.(plugin.Content)
		target = fields[key]
	}
	result := parsed.Match(target)
	switch result.Status {
	case pattern.Undecided:
		return undecided(result.Unknown)
	case pattern.Pass, pattern.Skip:
		return verdict{status: result.Status}
	}
	v := c.failure(scope)
	v.missing, v.failsOpen = result.Missing, result.Status == pattern.Error
	v.path = slices.Concat(c.pathOf(c.target), diag.At(c.template...), result.Path)
	if written.parsed != nil || !c.isSecret() {
		v.cure = cureFor(result)
	}
	return v
}

func cureFor(result pattern.Result) string {
	var name string
	for _, step := range result.Path {
		name = cmp.Or(step.Key, name)
	}
	want, isScalar := pattern.Text(result.Want)
	switch {
	case result.Forbidden:
		return "delete " + name
	case !isScalar || name == "":
		return ""
	case want == "*" || want == "?*":
		return "set " + name
	}
	return "make " + name + " match " + strconv.Quote(want)
}

// matchAny gives the failure that is at a written field, if there is one.
func (c checker) matchAny(patterns []*writtenPattern, scope *variable.Scope) verdict {
	outcome := skipped
	for _, written := range patterns {
		v := c.match(written, scope)
		v.failsOpen = false
		switch {
		case v.status == pattern.Pass || v.status == pattern.Error:
			return v
		case v.status == pattern.Undecided || outcome.status == pattern.Skip:
			outcome = v
		case v.status == pattern.Fail && outcome.missing && !v.missing:
			outcome = v
		}
	}
	return outcome
}

// forEach stops at the first element that fails.
func (c checker) forEach(loops []checkLoop, scope *variable.Scope) verdict {
	outcome := skipped
	for i := range loops {
		elements, v := c.elements(loops[i].List, scope)
		if v.objects() {
			outcome = v
		}
		for index, element := range elements {
			switch v := c.checkElement(&loops[i], index, element, scope); {
			case v.status == pattern.Skip || v.inPreconditions:
			case v.status == pattern.Fail || v.status == pattern.Error:
				return v
			case outcome.status != pattern.Undecided:
				outcome = v
			}
		}
	}
	return outcome
}

// elements evaluates the list of a loop. A missing list has none, and any other value is a list of one.
func (e *evaluation) elements(list string, scope *variable.Scope) ([]any, verdict) {
	value, err := scope.Query(list)
	switch {
	case variable.IsMissingKey(err):
		return nil, verdict{}
	case err != nil:
		return nil, e.errored(err)
	case plugin.UnknownIn(value) != "":
		return nil, undecided(plugin.UnknownIn(value))
	}
	elements, isList := value.([]any)
	if !isList {
		elements = []any{value}
	}
	if !scope.Steps(len(elements)) {
		return nil, undecided(variable.TooCostly)
	}
	return elements, verdict{}
}

func (c checker) checkElement(loop *checkLoop, index int, element any, scope *variable.Scope) verdict {
	if element == nil {
		return skipped
	}
	scope = withElement(scope, len(c.loops), index, element)
	c.loops = append(slices.Clip(c.loops), loopElement{loop.List, element})
	// Kyverno does not adapt the patterns of a loop to a Pod controller.
	c.template = nil
	_, isMap := element.(plugin.Content)
	if !isFalse(loop.ElementScope) && (isMap || plugin.UnknownIn(element) != "") {
		c.target = element
	}
	return c.guarded(loop.guard, scope, func(scope *variable.Scope) verdict { return c.check(&loop.check, scope) })
}

func withElement(scope *variable.Scope, depth, index int, element any) *variable.Scope {
	for _, suffix := range []string{"", strconv.Itoa(depth)} {
		scope = scope.With("element"+suffix, element).With("elementIndex"+suffix, float64(index))
	}
	return scope
}
