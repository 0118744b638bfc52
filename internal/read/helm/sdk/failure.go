package sdk

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
)

// Go's text/template gives the place of an error only in its text.
var (
	parseError = regexp.MustCompile(`(?s)^parse error (?:at|in) \(([^()]+?)(?::(\d+))?\): (.*)`)
	callFrame  = regexp.MustCompile(`([^\s:"]+):(\d+):\d+:?\s+executing "[^"]*" at <(?s:(.*?))>:\s+`)
	noTemplate = regexp.MustCompile(`no template "([^"]*)" associated|template "([^"]*)" not defined`)
	unsetValue = regexp.MustCompile(`nil pointer|untyped nil|nil data|invalid value; expected|got interface \{\}|` +
		`incompatible types for comparison`)
)

// frame is one of the calls that led to an error.
type frame struct {
	source, expression string
	line               int32
}

// explain describes an error of the engine. It also returns the template that was being rendered, if any was.
func (r *release) explain(p *run, err error) (_ *Fault, outermost string) {
	text := err.Error()
	if match := parseError.FindStringSubmatch(text); match != nil {
		return &Fault{Cause: Unparsable, Source: match[1], Line: number(match[2]), Words: match[3]}, ""
	}
	templates := templatesOf(p.chart)
	frames, words := framesOf(text, templates)
	fault := &Fault{Cause: TemplateFails, NeedsValue: unsetValue.MatchString(words)}
	if refused, ok := errors.AsType[refusal](err); ok {
		fault.Cause, fault.NeedsValue, words = Refusal, true, string(refused)
	} else if match := noTemplate.FindStringSubmatch(words); match != nil {
		fault.Cause, words = MissingTemplate, match[1]+match[2]
	}
	fault.Words = r.withoutValues(p, words)
	if len(frames) == 0 {
		return fault, ""
	}
	last := frames[len(frames)-1]
	fault.Source, fault.Line, fault.Expression = last.source, last.line, last.expression
	// A name that is computed may be another with other values.
	fault.Conditional = !strings.Contains(last.expression, strconv.Quote(words))
	if fault.Cause == TemplateFails && isMisspelt(p, templates[last.source], last.expression) {
		fault.NeedsValue = false
	}
	fault.Doubt = r.doubtOn(p, fault.Cause, frames)
	return fault, frames[0].source
}

// framesOf returns the calls in the chart's files, outermost first, and the words that follow the last of all.
// The other calls are in values, which tpl runs.
func framesOf(text string, templates map[string]template) (frames []frame, words string) {
	words = text
	for _, at := range callFrame.FindAllStringSubmatchIndex(text, -1) {
		f := frame{source: text[at[2]:at[3]], line: number(text[at[4]:at[5]]), expression: text[at[6]:at[7]]}
		if _, known := templates[f.source]; known {
			frames = append(frames, f)
		}
		words = text[at[1]:]
	}
	return frames, words
}

// doubtOn returns what, of the things that are not available, could cure a failure.
func (r *release) doubtOn(p *run, cause Cause, frames []frame) diag.DoubtCause {
	if len(r.result.Omitted) > 0 && cause == MissingTemplate {
		// A template that was left out may define others.
		return r.result.Omitted[0].Doubt
	}
	if cause == MissingTemplate && len(r.result.Missing) > 0 {
		return diag.MissingDependency
	}
	for _, t := range r.taints(p) {
		if cause != MissingTemplate && t.reaches(frames, cause == Refusal) {
			return t.cause
		}
	}
	return ""
}

// errorWords are what the errors of Go's templates, and of the common functions, are made of.
const errorWords = `error calling executing evaluating evaluate nil pointer interface {} [] () . , : ; ' " - can't field
in type wrong for value expected got invalid range iterate over index out of untyped slice array map with string
strings bool int int64 float64 number args want at least incompatible types comparison non-comparable is not a no
method function but has arguments cannot be invoked as parse template during tpl execution defined unexpected
operand command unclosed action len zero data entry key Invalid Semantic Version semantic version improper
constraint conversion runtime memory address or dereference assignment to common.Values chartutil reflect call on
Value rendering nested reference name unable execute missing bad character unterminated quoted EOF divide by integer
and the to from on too many few non-function give argument concrete kind`

// withoutValues keeps the words of a message that stand in the chart's templates or are keys of its values.
// A template that has failed might have put any value in a Secret, and might have changed it before it printed it.
func (r *release) withoutValues(p *run, message string) string {
	public := secret.Vocabulary{}
	public.Add(strings.Join([]string{errorWords, r.Name, r.Namespace, r.KubeVersion}, " "))
	for source, t := range templatesOf(p.chart) {
		public.Add(source)
		public.Add(string(t.text))
	}
	var phrases []string
	walkValues([]any{r.given.defaults, r.given.values}, nil, func(keys []string, value any) {
		if len(keys) > 0 {
			public.Add(keys[len(keys)-1])
		}
		if text, _ := value.(string); len(strings.Fields(text)) > 1 && strings.Contains(message, text) {
			phrases = append(phrases, text)
		}
	})
	slices.Sort(phrases)
	return public.Filter(message, phrases)
}

func number(digits string) int32 {
	line, _ := strconv.ParseInt(digits, 10, 32)
	return int32(line)
}
