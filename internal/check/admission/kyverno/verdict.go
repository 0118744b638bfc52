package kyverno

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// maxMessage cuts a message that quotes a whole object.
const maxMessage = 1000

// verdict is what a rule, or a policy in CEL, makes of an object. The zero value is a pass.
type verdict struct {
	status pattern.Status
	rule   string
	// message is the policy's for a failure, the cause of an error, or what an undecided verdict depends on.
	message string
	// cure starts the help, if the failure shows one.
	cure string
	// path leads from the top of the object. missing is set if adding a field would fix the fault.
	path    diag.Path
	missing bool
	// inPreconditions is set for an error that came before the body of the rule or loop.
	inPreconditions bool
	// failsOpen is set for a failure that Kyverno counts as an error, which failurePolicy may ignore.
	failsOpen bool
	// warns is set if the policy lets the object pass with a warning.
	warns bool
}

var skipped = verdict{status: pattern.Skip}

func undecided(unknown string) verdict { return verdict{status: pattern.Undecided, message: unknown} }

// objects reports whether the verdict refuses the object, or may.
func (v verdict) objects() bool { return v.status != pattern.Pass && v.status != pattern.Skip }

// given returns the verdict of a rule that may not apply.
func (v verdict) given(applies answer) verdict {
	switch {
	case applies.truth == no:
		return skipped
	case applies.truth == maybe && v.objects() && v.status != pattern.Undecided:
		return undecided(applies.unknown)
	}
	return v
}

// errored is the verdict of a rule whose variables cannot be evaluated.
func (e *evaluation) errored(err error) verdict {
	isAboutVolumes := strings.Contains(err.Error(), `"volumes"`) || strings.Contains(err.Error(), `"volumeMounts"`)
	if e.Is(plugin.Pod) && variable.IsMissingKey(err) && isAboutVolumes {
		return undecided(plugin.UnknownToken)
	}
	return verdict{
		status:  pattern.Error,
		message: e.because("a variable ends in an error", err),
		cure:    "set what the rule reads, or give the variable a default with ||",
		missing: variable.IsMissingKey(err),
	}
}

// because adds an error's text to a message, unless that might show a Secret's value.
func (e *evaluation) because(message string, err error) string {
	if e.isSecret() {
		return message
	}
	return message + ": " + err.Error()
}

// celVerdict is that of the first failure, since Kyverno goes no further. One that is certain outranks the unknown.
func celVerdict(program *expression.Program, failures []expression.Failure) verdict {
	if len(failures) == 0 {
		return verdict{}
	}
	i := slices.IndexFunc(failures, func(f expression.Failure) bool { return f.Unknown == "" })
	if i < 0 {
		return undecided(failures[0].Unknown)
	}
	f := failures[i]
	v := verdict{status: pattern.Fail, message: f.Reason(), path: program.Field(f), missing: f.WantsField()}
	if f.Errored {
		v.status, v.cure = pattern.Error, "set what the expression reads, or guard it with has()"
	} else if f.Message != "" {
		v.cure = "change the object so that `" + expression.OneLine(f.Expression) + "` holds"
	}
	return v
}

func (e *evaluation) finding(v verdict) plugin.Finding {
	title := e.policy.title
	if v.status == pattern.Undecided {
		return plugin.Undecided(plugin.Kyverno, title, v.message)
	}
	f := plugin.Finding{Plugin: plugin.Kyverno, Outcome: plugin.Denied, Policy: title, Local: e.policy.source.Local}
	if v.warns {
		f.Outcome = plugin.Warned
	}
	message := []rune(expression.OneLine(v.message))
	if len(message) > maxMessage {
		message = append(message[:maxMessage], []rune("...")...)
	}
	f.Message = e.Verdict(title, f.Outcome) + ": " + strings.TrimSuffix(string(message), ".")
	if v.rule != "" {
		f.Message += " (rule " + v.rule + ")"
	}
	f.Help = cmp.Or(v.cure, "change the object as the message says") + ", or exempt it with a PolicyException"
	f.Path = slices.Concat(e.Manifest().Path, v.path)
	f.Missing = v.missing || !e.Manifest().At(v.path).IsSet()
	if v.status == pattern.Error {
		f.Errored = true
		f.BlamePolicy(v.message)
	}
	return f
}
