package apiserver

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// longestShown is the most characters of a value that a message quotes.
const longestShown = 80

// show spells a value for a message.
func show(n *tree.Node) string {
	switch {
	case n.Kind() == tree.String:
		return quote(n.Text)
	case isScalar(n):
		return fmt.Sprintf("%.*s", longestShown, n.Text)
	}
	return n.Kind().String()
}

func quote(text string) string {
	if utf8.RuneCountInString(text) > longestShown {
		text = fmt.Sprintf("%.*s...", longestShown, text)
	}
	return strconv.Quote(text)
}

// invalidFault puts a complaint into words.
func invalidFault(request Request, c complaint) Fault {
	// Validation also gives this type to plain faults, such as an address that does not parse.
	if c.Type == field.ErrorTypeInternal && strings.Contains(c.Detail, "panic") {
		return internalFault(request, c.Detail)
	}
	fault := Fault{Reason: Invalid, Path: c.path}
	name, value := subject(request, c)
	detail, help := cureFor(request, c)
	detail = strings.TrimPrefix(detail, name+" ")
	named := strings.TrimSpace(name + " " + value)
	if text, isText := scalarText(c.BadValue); c.Type == field.ErrorTypeInvalid && c.node == nil && isText && (text == "" || text == "0") {
		// The server knows no difference between zero and absent.
		fault.Message, fault.Help = name+" is required", cmp.Or(help, "add "+name)
		return fault
	}
	switch c.Type {
	case field.ErrorTypeRequired:
		fault.Message, fault.Help = requiredWords(c, name, detail)
	case field.ErrorTypeNotSupported:
		fault.Message, fault.Help = unsupportedWords(c, name, value)
	case field.ErrorTypeDuplicate:
		fault.Message, fault.Help = explained(named+" is already used by an earlier entry", detail), "change or remove one of the two"
	case field.ErrorTypeNotFound:
		fault.Message, fault.Help = notFoundWords(request, c, named, value)
	case field.ErrorTypeForbidden:
		fault.Message, fault.Help = sentence(name, "", "is not allowed", detail), ruledOut
	case field.ErrorTypeTooLong:
		fault.Message, fault.Help = sentence(name, "", "is too long", detail), "shorten it"
		if len(c.path) == 0 || c.Field == "data" {
			fault.Reason, fault.Help = TooLarge, "split the data between several objects"
			fault.Path, fault.Message = diag.At("data"), "the data is larger than the limit of 1 MiB"
		}
	case field.ErrorTypeTooMany:
		fault.Message, fault.Help = sentence(name, "", "has too many entries", detail), "remove some entries"
	default:
		fault.Message, fault.Help = sentence(name, value, "is invalid", detail), "correct the value; kubectl explain describes the field"
	}
	fault.Help = cmp.Or(help, fault.Help)
	return fault
}

// subject names what a complaint is about, and its value if that is fit to be shown.
func subject(request Request, c complaint) (name, value string) {
	name = nameOf(c.path)
	text, isText := scalarText(c.BadValue)
	switch {
	case len(c.path) > 1 && text == name && c.node != nil && c.node.Text != text:
		return "the key", quote(text)
	case hidesValue(request, c.path) && name != "type":
		return name, ""
	case isScalar(c.node):
		return name, show(c.node)
	case isText && text != "" && !c.node.IsSet() && c.Type != field.ErrorTypeRequired:
		return name, text + " by default"
	case isText && text != "" && c.Type != field.ErrorTypeInvalid:
		return name, quote(text)
	}
	return name, ""
}

// sentence goes on with the detail if that starts with a verb, and otherwise with the predicate.
func sentence(name, value, predicate, detail string) string {
	verbs := []string{"must", "may", "should", "cannot", "can't", "can", "does", "is", "has", "requires", "needs", "contains"}
	first, _, _ := strings.Cut(detail, " ")
	switch {
	case !slices.Contains(verbs, first):
		return explained(strings.TrimSpace(name+" "+value)+" "+predicate, detail)
	case value == "":
		return name + " " + detail
	case name == "the key" || first == "is" || first == "does" || first == "has" || first == "contains":
		return name + " " + value + " " + detail
	}
	return name + " is " + value + ", but " + detail
}

func explained(statement, detail string) string {
	if detail == "" {
		return statement
	}
	return statement + ": " + detail
}

func requiredWords(c complaint, name, detail string) (message, help string) {
	if len(c.node.Fields()) > 0 || c.node.IsSet() && c.node.Kind() != tree.String && detail != "" {
		return sentence(name, "", "is incomplete", detail), "add what it lacks"
	}
	if slices.Contains([]string{"must be specified", "can not be empty", "must not be empty", "is required", "is not specified"}, detail) {
		detail = ""
	}
	if c.node != nil {
		return explained(name+" is empty, but is required", detail), "give it a value"
	}
	return explained(name+" is required", detail), "add " + name
}

func unsupportedWords(c complaint, name, value string) (message, help string) {
	list := strings.TrimPrefix(c.Detail, "supported values: ")
	message = strings.TrimSpace(name+" "+value) + " is not supported"
	if !c.node.IsSet() {
		message = name + " is required"
	}
	choices := strings.Split(strings.ReplaceAll(list, `"`, ""), ", ")
	if len(choices) == 1 {
		return message, "use " + cmp.Or(list, "another value")
	}
	if right, found := nearest.To(c.node.Str(), choices); found && right != "" && c.node != nil {
		return message, fmt.Sprintf("did you mean %s? The choices are %s", right, list)
	}
	return message, "use one of " + list
}

func notFoundWords(request Request, c complaint, named, value string) (message, help string) {
	if !strings.Contains(c.Field, ".volumeMounts") && !strings.Contains(c.Field, ".volumeDevices") {
		return explained(named+" refers to nothing", plainDetail(c.Detail)), "declare it, or correct the name"
	}
	// The path ends in containers[i].volumeMounts[j].name.
	var volumes []string
	for _, volume := range request.Object.At(c.path[:max(len(c.path)-5, 0)]).Get("volumes").Items() {
		volumes = append(volumes, volume.Get("name").Str())
	}
	help = "add the volume under volumes, or correct the name"
	if right, found := nearest.To(c.node.Str(), volumes); found {
		help = "did you mean " + right + "? If not, add the volume under volumes"
	}
	return "the pod has no volume with the name " + value, help
}

var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`,? *\(?regex used for validation is '.*'\)?|\n *\|.*|` + "`")
})

// plainDetail strips the server's text of patterns, source excerpts and markup.
func plainDetail(detail string) string {
	detail = strings.Join(strings.Fields(noise().ReplaceAllString(detail, "")), " ")
	if strings.Count(detail, "(") > strings.Count(detail, ")") && strings.Contains(detail, "(e.g.") {
		detail += ")"
	}
	detail = strings.NewReplacer("ERROR: <input>:", "at ", "in body ", "").Replace(strings.TrimRight(detail, ". "))
	// An initial is lowered, and an acronym or a name such as IPv4 left alone.
	if first, _, _ := strings.Cut(detail, " "); first != "" && !strings.ContainsFunc(first[1:], unicode.IsUpper) {
		detail = strings.ToLower(first) + detail[len(first):]
	}
	return detail
}
