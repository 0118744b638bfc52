package flux

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/budget"
)

// substitute does to the object what postBuild does. Flux writes it as YAML,
// replaces the variables in that text, and reads it again, so a value can change its type.
func (e *edit) substitute(v *variables) error {
	written := manifest.PathsWhere(e.root, func(node *tree.Node) bool { return hasExpression(node.Key) || hasExpression(node.Str()) })
	switch {
	case len(written) == 0:
		return nil
	case !v.Active:
		e.leave(v, v.Idle)
		return nil
	case e.disables("substitute"):
		e.leave(v, "the object is marked substitute: disabled, so postBuild passes it over: remove the mark")
		return nil
	}
	s := &substitution{edit: e, variables: v, before: e.root, unset: map[string]bool{}}
	defer func() { e.Work = s.budget.Spent() }()
	text, err := yaml.Marshal(e.root.Object())
	if err != nil {
		return err
	}
	if s.pay(string(text)) != nil {
		return errTooManyVariables
	}
	s.inspect(e.root)
	if s.budget.Spend(0) != nil {
		return errTooManyVariables
	}
	if !s.run(string(text)) {
		// What the variables would have become stays unknown, and the rest is checked.
		e.Unknown = append(e.Unknown, written...)
	}
	return nil
}

func hasExpression(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}

// leave is for an object whose variables reach the server as they are written.
func (e *edit) leave(v *variables, cure string) {
	e.inheritUnknown(v.Inherited)
	for _, path := range manifest.PathsWhere(e.root, manifest.HasVariable) {
		e.Doubts = append(e.Doubts, diag.Doubt{Cause: diag.UnsubstitutedVariable, Path: path, Detail: cure})
	}
}

// substitution is the work on one object.
type substitution struct {
	*edit
	*variables
	before *tree.Node
	budget budget.Budget
	// unset holds the variables that have been reported. They are unknown from then on.
	unset map[string]bool
	// malformed is set once an expression has been reported that does not parse.
	malformed bool
	// takesLikely is set while a variable that may be replaced is taken at its value.
	takesLikely bool
}

// inspect tries each text by itself, since Flux stops at the first fault and gives no place.
func (s *substitution) inspect(root *tree.Node) {
	for path, node := range root.All() {
		for _, text := range []string{node.Key, node.Str()} {
			if strings.Contains(text, "${") {
				s.inspectText(text, slices.Clone(path))
			}
		}
	}
}

func (s *substitution) inspectText(text string, at diag.Path) {
	template, err := envsubst.Parse(text)
	if err != nil {
		s.malformed = true
		s.Faults = append(s.Faults, diag.Finding{
			Rule: FailedSubstitution, Path: at, Message: "Flux cannot read a ${...} in this text as a variable: " + err.Error(),
			Help: "if it is a script's or a program's own, write $${ for ${, or " + markDisabled,
		})
		for line := range strings.Lines(text) {
			if _, err := envsubst.Parse(line); err != nil {
				s.pointAt(at, text, strings.TrimSpace(strings.ReplaceAll(line, "$$", "  ")))
				break
			}
		}
		return
	}
	for {
		var last string
		_, err := template.Execute(func(name string) (string, bool) {
			_, set := s.lookUp(name)
			last = name
			return "", set || s.unset[name]
		})
		// Each unset variable costs another pass over the text.
		if err == nil || s.unset[last] || s.budget.Spend(float64(len(text))/copiesPerByte) != nil {
			return
		}
		s.unset[last] = true
		s.Faults = append(s.Faults, s.unsetFault(last, at))
		s.pointAt(at, text, "${"+last)
	}
}

// pointAt has the findings on a text of several lines, such as a script, point at the first piece that is at fault.
func (s *substitution) pointAt(at diag.Path, text, piece string) {
	before, _, _ := strings.Cut(strings.ReplaceAll(text, "$$", "  "), piece)
	within := diag.Position{Line: int32(strings.Count(before, "\n") + 1), Column: int32(len(before) - strings.LastIndex(before, "\n"))}
	if strings.Contains(text, "\n") {
		s.InText = append(s.InText, textPosition{at, within})
	}
}

const markDisabled = "annotate the object with " + known.FluxKustomizeGroup + "/substitute: disabled"

func (s *substitution) unsetFault(name string, at diag.Path) diag.Finding {
	f := diag.Finding{
		Rule: UnsetVariable, Path: at, Group: name, Message: "the variable " + name + " is not set, and has no default",
		Help: fmt.Sprintf("set it in the Kustomization's postBuild, or give a default as ${%s:=VALUE}; if it is a script's own, write $${%[1]s}", name),
	}
	if meant, found := s.names().To(name); found {
		f.Help = "did you mean " + meant + "? If not, " + f.Help
	}
	if s.is(known.Secret.Kind) && name != strings.ToUpper(name) {
		// It may be a piece of a password.
		f.Message, f.Help = "this value has a ${...} that is no variable of the sync", "set it in the Kustomization's postBuild, or "+markDisabled
	}
	switch {
	case s.Lenient:
		f.Accepted = true
		f.Message += ", so this cluster's Flux leaves it empty; Flux 2.9 refuses it by default"
	case s.HasSecret:
		f.Doubts = f.Doubts.With(diag.SecretMayHaveMore, "")
		f.Message += ", unless the cluster's Secret has more keys than the repository's"
	}
	return f
}

// run reports whether the substitution went through. It substitutes twice, with different
// stand-ins for the unknown variables: a field that comes out alike does not depend on them.
func (s *substitution) run(text string) bool {
	if s.malformed {
		return false
	}
	likely := s.likelyFields(text)
	usesUnknown := false
	after, err := s.evaluate(text, func(name string) string {
		usesUnknown = true
		return "${" + name + "}"
	})
	if err != nil {
		s.Faults = append(s.Faults, s.brokenYAML())
		return false
	}
	if usesUnknown {
		other, _ := s.evaluate(text, func(name string) string { return "unknown-" + strings.ToLower(name) + "-value" })
		s.Unknown = append(s.Unknown, differences(after, other, nil)...)
	}
	for _, path := range likely {
		s.Doubts = append(s.Doubts, diag.Doubt{Cause: diag.VariableMayBeReplaced, Path: path})
	}
	s.root, s.changed = after, true
	s.Substituted = true
	for _, path := range manifest.PathsWhere(s.before, hasVariableInValue) {
		s.Doubts = append(s.Doubts, diag.Doubt{Cause: diag.SubstitutedVariable, Path: path})
	}
	return true
}

// likelyFields decides whether to take the likely values, and returns the fields that they would fill. It takes
// none that would identify the object or feed a sync, since the doubt would not follow them there.
func (s *substitution) likelyFields(text string) []diag.Path {
	group := s.before.Get("apiVersion").Str()
	if !s.HasLikely || s.is(known.ConfigMap.Kind) || s.is(known.Secret.Kind) || strings.Contains(group, "fluxcd.") ||
		strings.Contains(group, "argoproj.io") {
		return nil
	}
	placeholder := func(name string) string { return "${" + name + "}" }
	without, err := s.evaluate(text, placeholder)
	s.takesLikely = true
	with, otherErr := s.evaluate(text, placeholder)
	if err == nil && otherErr == nil {
		fields := differences(with, without, nil)
		identifies := func(path diag.Path) bool { return len(path) < 2 || path[0].Key == "metadata" }
		if !slices.ContainsFunc(fields, identifies) {
			return fields
		}
	}
	s.takesLikely = false
	return nil
}

func (s *substitution) evaluate(text string, placeholder func(name string) string) (*tree.Node, error) {
	result, err := envsubst.Eval(text, func(name string) (string, bool) {
		found, set := s.lookUp(name)
		isTaken := found.Likely && s.takesLikely
		if set && found.Unknown && !isTaken || s.unset[name] {
			return placeholder(name), true
		}
		return found.Value, true
	})
	if err != nil {
		return nil, err
	}
	root, _, err := tree.Parse([]byte(result), tree.YAML11)
	if err == nil && root.Kind() != tree.Map {
		err = errors.New("not a map")
	}
	return root, err
}

// brokenYAML finds the first field that does not parse once its variables are in.
func (s *substitution) brokenYAML() diag.Finding {
	f := diag.Finding{
		Rule: FailedSubstitution, Message: "this is no longer YAML once its variables are substituted",
		Help: `Flux drops needless quotes before it substitutes, so put quotes in the variable's value, as in NAME: '"*.example.com"'`,
	}
	for _, path := range manifest.PathsWhere(s.before, manifest.HasVariable) {
		field, _ := yaml.Marshal(map[string]string{"field": s.before.At(path).Str()})
		if _, err := s.evaluate(string(field), strings.ToLower); err != nil {
			f.Path = path
			break
		}
	}
	return f
}

// differences returns the paths of a's outermost fields that b lacks or has otherwise.
func differences(a, b *tree.Node, at diag.Path) (paths []diag.Path) {
	if a.Kind() != b.Kind() || a.Text != b.Text || len(a.Items()) != len(b.Items()) {
		return []diag.Path{at}
	}
	var index tree.Index
	for i := range a.Children {
		step := a.StepTo(i)
		paths = append(paths, differences(&a.Children[i], index.Child(b, step), append(slices.Clip(at), step))...)
	}
	return paths
}

var (
	// oneVariable captures the text before, the name, and the text after.
	oneVariable    = regexp.MustCompile(`^([^$]*)\$\{(\w+)(?::?[=-][^${}]*)?\}([^$]*)$`)
	quotedVariable = regexp.MustCompile(`["']\$\{`)
	harmless       = regexp.MustCompile(`^[a-z0-9./:-]*$`)
)

// siteOfValue points at a variable if its value is the whole field, or the only odd part of it.
func (v *variables) siteOfValue(before, after *tree.Node, use manifest.Site) manifest.Site {
	parts := oneVariable.FindStringSubmatch(before.Str())
	if parts == nil {
		return use
	}
	set, around := v.ByName[parts[2]], parts[1]+parts[3]
	if set.Value == "" || set.Unknown || around != "" &&
		(harmless.MatchString(set.Value) || !harmless.MatchString(around)) {
		return use
	}
	if lines := bytes.Split(use.Doc.Data, []byte("\n")); after.Kind() != tree.String &&
		use.At.Line > 0 && int(use.At.Line) <= len(lines) && quotedVariable.Match(lines[use.At.Line-1]) {
		// The author meant text, and the quotes were lost.
		return use
	}
	site := set.object.Site(set.field)
	site.Note, site.Key = "the value is that of the variable "+parts[2], &use
	return site
}

func hasVariableInValue(node *tree.Node) bool { return strings.Contains(node.Str(), "${") }
