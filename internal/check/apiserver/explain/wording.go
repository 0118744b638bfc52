package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// theKey is the subject of an error in a map's key.
const theKey = "the key"

// Fault puts an error into words.
func Fault(request api.Request, c Error) api.Fault {
	if c.Cause == cause.Panic {
		return api.PanicFault(request, c.Detail)
	}
	fault := api.Fault{Reason: api.Invalid, Finding: diag.Finding{Path: c.Path}}
	name, value := Subject(request, c)
	fault.OnKey = name == theKey
	fault.TooLong = c.Cause == cause.TooLong || c.Type == field.ErrorTypeTooLong
	detail, help := hintFor(request, c)
	detail = strings.TrimPrefix(detail, name+" ")
	named := strings.TrimSpace(name + " " + value)
	if text, isText := c.Value(); c.Type == field.ErrorTypeInvalid && c.Node == nil && isText && (text == "" || text == "0") {
		// The server knows no difference between zero and absent.
		fault.Message, fault.Help = name+" is required", cmp.Or(help, "add "+name)
		return fault
	}
	switch c.Type {
	case field.ErrorTypeRequired:
		fault.Message, fault.Help = requiredWords(c, name, detail)
	case field.ErrorTypeNotSupported:
		fault.Message, fault.Help = unsupportedWords(c, name, value)
		_, fault.Choices = c.Choices()
	case field.ErrorTypeDuplicate:
		fault.Message, fault.Help = WithDetail(named+" is already used by an earlier entry", detail), "change or remove one of the two"
	case field.ErrorTypeNotFound:
		fault.Message, fault.Help = notFoundWords(request, c, named, value)
	case field.ErrorTypeForbidden:
		fault.Message, fault.Help = Sentence(name, "", "is not allowed", detail), ruledOut
	case field.ErrorTypeTooLong:
		fault.Message, fault.Help = Sentence(name, "", "is too long", detail), "shorten it"
		if len(c.Path) == 0 || c.Field == "data" {
			fault.Reason, fault.Help = api.TooLarge, "split the data between several objects"
			fault.Path, fault.Message = diag.At("data"), "the data is larger than the limit of 1 MiB"
		}
	case field.ErrorTypeTooMany:
		fault.Message, fault.Help = Sentence(name, "", "has too many entries", detail), "remove some entries"
	default:
		fault.Message, fault.Help = Sentence(name, value, "is invalid", detail), "correct the value; kubectl explain describes the field"
	}
	fault.Help = cmp.Or(help, fault.Help)
	return fault
}

// Subject names what an error is about, and its value if that is fit to be shown.
func Subject(request api.Request, c Error) (name, value string) {
	name = api.NameOf(c.Path)
	text, isText := c.Value()
	switch {
	case len(c.Path) > 1 && text == name && c.Node != nil && c.Node.Text != text:
		return theKey, api.Quote(text)
	case api.HidesValue(request, c.Path):
		return name, ""
	case api.IsScalar(c.Node):
		return name, api.Show(c.Node)
	case isText && text != "" && !c.Node.IsSet() && c.Type != field.ErrorTypeRequired:
		return name, text + " by default"
	case isText && text != "" && c.Type != field.ErrorTypeInvalid:
		return name, api.Quote(text)
	}
	return name, ""
}

// Sentence goes on with the detail if that starts with a verb, and otherwise with the predicate.
func Sentence(name, value, predicate, detail string) string {
	verbs := []string{"must", "may", "should", "cannot", "can't", "can", "does", "is", "has", "requires", "needs", "contains"}
	first, _, _ := strings.Cut(detail, " ")
	switch {
	case !slices.Contains(verbs, first):
		return WithDetail(strings.TrimSpace(name+" "+value)+" "+predicate, detail)
	case value == "":
		return name + " " + detail
	case name == theKey || first == "is" || first == "does" || first == "has" || first == "contains":
		return name + " " + value + " " + detail
	}
	return name + " is " + value + ", but " + detail
}

// WithDetail puts a detail, if there is one, after a statement.
func WithDetail(statement, detail string) string {
	if detail == "" {
		return statement
	}
	return statement + ": " + detail
}

func requiredWords(c Error, name, detail string) (message, help string) {
	if len(c.Node.Fields()) > 0 || c.Node.IsSet() && c.Node.Kind() != tree.String && detail != "" {
		return Sentence(name, "", "is incomplete", detail), "add what it lacks"
	}
	if c.Cause == cause.Missing {
		detail = ""
	}
	if c.Node.Str() != "" {
		// The server says "required" of some values that it does not allow in this place.
		return WithDetail(name+" cannot have this value here", detail), "choose another value"
	}
	if c.Node != nil {
		return WithDetail(name+" is empty, but is required", detail), "give it a value"
	}
	return WithDetail(name+" is required", detail), "add " + name
}

func unsupportedWords(c Error, name, value string) (message, help string) {
	list, choices := c.Choices()
	message = strings.TrimSpace(name+" "+value) + " is not supported"
	if !c.Node.IsSet() {
		message = name + " is required"
	}
	if len(choices) == 1 {
		return message, "use " + cmp.Or(list, "another value")
	}
	if right, found := nearest.To(c.Node.Str(), choices); found && right != "" && c.Node != nil {
		return message, fmt.Sprintf("did you mean %s? The choices are %s", right, list)
	}
	return message, "use one of " + list
}

// mostCandidates is the most names that are searched for a near one, since each error searches them all.
const mostCandidates = 100

func notFoundWords(request api.Request, c Error, named, value string) (message, help string) {
	if !strings.Contains(c.Field, ".volumeMounts") && !strings.Contains(c.Field, ".volumeDevices") {
		return WithDetail(named+" refers to nothing", cause.PlainDetail(c.Detail)), "declare it, or correct the name"
	}
	// The path ends in containers[i].volumeMounts[j].name.
	var volumes []string
	if declared := request.Object.At(c.Path[:max(len(c.Path)-5, 0)]).Get("volumes").Items(); len(declared) <= mostCandidates {
		for _, volume := range declared {
			volumes = append(volumes, volume.Get("name").Str())
		}
	}
	help = "add the volume under volumes, or correct the name"
	if right, found := nearest.To(c.Node.Str(), volumes); found {
		help = "it has one named " + right + ": correct the one of the two names that is misspelt, or add the volume under volumes"
	}
	return "the pod has no volume with the name " + value, help
}
