package flux

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/gotemplate"
)

// objectCost is what each object draws on the budget, which so allows some 30,000.
const objectCost = 4 << 10

// expander runs the templates of one ResourceSet, within one budget.
type expander struct {
	set     *manifest.Object
	budget  budget.Budget
	engine  *gotemplate.Engine
	current input
}

// madeObject is one that a template printed.
type madeObject struct {
	id       known.ID
	document *manifest.Document
}

func newExpander(set *manifest.Object) *expander {
	x := &expander{set: set}
	functions := sprig.HermeticTxtFuncMap()
	functions["inputs"] = func() map[string]any { return x.current.values }
	functions["slugify"], functions["toYaml"], functions["mustToYaml"] = slugify, toYAML, toYAML
	dialect := gotemplate.Dialect{Functions: functions, Options: []string{"missingkey=error"}, Left: "<<", Right: ">>"}
	x.engine = gotemplate.New(dialect, &x.budget)
	return x
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return string(text), err
}

// slugify fits a label's value, and cuts at a word where it can.
func slugify(text string) string {
	const limit = validation.LabelValueMaxLength
	whole := slug.Make(text)
	if len(whole) <= limit {
		return whole
	}
	if dash := strings.LastIndex(whole[:limit+1], "-"); dash > 0 {
		return whole[:dash]
	}
	return whole[:limit]
}

func (x *expander) expandStep(step setStep, inputs []input) (all []madeObject, _ error) {
	templates := slices.Clone(step.Resources)
	if step.ResourcesTemplate.Str() != "" {
		templates = append(templates, step.ResourcesTemplate)
	}
	for _, written := range templates {
		t, err := newSetTemplate(written)
		if err != nil {
			return nil, err
		}
		for _, in := range inputs {
			made, err := x.expand(t, in)
			if err != nil {
				return nil, err
			}
			all = append(all, made...)
		}
	}
	return all, nil
}

// setTemplate is an entry of resources, or the text of resourcesTemplate.
type setTemplate struct {
	written manifest.Field
	text    string
	isText  bool
}

func newSetTemplate(written manifest.Field) (setTemplate, error) {
	if written.Kind() == tree.String {
		return setTemplate{written: written, text: written.Text, isText: true}, nil
	}
	// The operator prints the entry in this way too, so its own quotes play no part.
	text, err := toYAML(written.Plain())
	return setTemplate{written: written, text: text}, err
}

func (x *expander) expand(t setTemplate, in input) (all []madeObject, _ error) {
	x.current = in
	printed, err := x.engine.Execute(t.text, nil)
	if fault, isFault := errors.AsType[*gotemplate.Error](err); isFault {
		return nil, t.fault(fault)
	} else if err != nil {
		return nil, err
	}
	for _, piece := range (&manifest.File{Data: []byte(printed)}).Documents() {
		if err := x.budget.Spend(objectCost); err != nil {
			return nil, err
		}
		root, _, err := tree.Parse(piece.Data, tree.YAML11)
		if err != nil {
			return nil, &setFault{
				site: x.set.Site(t.written.Path), problem: "what this template prints is not YAML",
				help: "check the indentation of what it inserts, and pass text with a colon or a line break through quote",
			}
		}
		kind := schema.FromAPIVersionAndKind(root.Get("apiVersion").Str(), root.Get("kind").Str()).GroupKind()
		metadata := root.Get("metadata")
		if root.Kind() != tree.Map || metadata.Get("annotations", operatorGroup+"/reconcile").Str() == "disabled" {
			continue
		}
		id := known.ID{GroupKind: kind, Namespace: metadata.Get("namespace").Str(), Name: metadata.Get("name").Str()}
		sites := func(path diag.Path) manifest.Site { return t.site(in, id.Kind, path) }
		all = append(all, madeObject{id, manifest.DeriveDocument(x.set.Doc.File, root.Object(), sites)})
	}
	return all, nil
}

var missingKey = regexp.MustCompile(`map has no entry for key "([^"]*)"`)

func (t setTemplate) fault(cause *gotemplate.Error) *setFault {
	fault := &setFault{
		site: t.siteOfLine(cause.Line), problem: "the template fails: " + cause.Problem,
		help:      "correct the expression; the operator has the functions of slim-sprig, with slugify and toYaml",
		isCertain: !strings.HasPrefix(cause.Problem, "at <"),
	}
	if key := missingKey.FindStringSubmatch(cause.Problem); key != nil {
		fault.problem, fault.isCertain = "the template uses the key "+key[1]+", which an input lacks", true
		fault.help = `correct its spelling, give it in every input, or write get inputs "` + key[1] + `"`
	}
	return fault
}

// siteOfLine returns where a line of the template's text is written.
func (t setTemplate) siteOfLine(line int) manifest.Site {
	owner, lines := t.written.Owner, strings.Split(t.text, "\n")
	if t.isText || line < 1 || line > len(lines) {
		return owner.Site(t.written.Path).Within(diag.Position{Line: int32(line), Column: 1})
	}
	_, expression, _ := strings.Cut(lines[line-1], "<<")
	holders := manifest.PathsWhere(t.written.Node, func(node *tree.Node) bool {
		return expression != "" && strings.Contains(node.Str(), "<<"+strings.TrimRight(expression, `'"`))
	})
	if len(holders) == 0 {
		return owner.Site(t.written.Path)
	}
	return owner.Site(slices.Concat(t.written.Path, holders[0]))
}

var onlyAnInput = regexp.MustCompile(`^\s*<<\s*inputs\.(\w+)\s*(\|\s*(quote|int)\s*)?>>\s*$`)

// site returns the line to edit for a field of an object: that of the input, if the field holds nothing else.
func (t setTemplate) site(in input, kind string, path diag.Path) manifest.Site {
	owner := t.written.Owner
	site, value := owner.Site(slices.Concat(t.written.Path, path)), t.written.At(path).Str()
	if t.isText {
		at, line := findInText(t.text, kind, path)
		_, value, _ = strings.Cut(line, ":")
		site = owner.Site(t.written.Path).Within(at)
	}
	if name := onlyAnInput.FindStringSubmatch(value); name != nil && in.written.Get(name[1]) != nil {
		return owner.Site(in.written.Path.Key(name[1]))
	}
	return site
}

var keyInLine = regexp.MustCompile(`^([\s-]*)["']?([^\s"':]+)["']?:`)

// findInText looks for the keys of a path, one after the other, in the first document of a kind.
// The text is no YAML until it is rendered, so this goes by lines.
func findInText(text, kind string, path diag.Path) (at diag.Position, line string) {
	lines := strings.Split(text, "\n")
	start := max(0, slices.Index(lines, "kind: "+kind))
	at = diag.Position{Line: int32(start + 1), Column: 1}
	for start > 0 && !strings.HasPrefix(lines[start-1], "---") {
		start--
	}
	var keys []string
	for _, step := range path {
		if !step.InList {
			keys = append(keys, step.Key)
		}
	}
	for i := start; i < len(lines) && len(keys) > 0 && !strings.HasPrefix(lines[i], "---"); i++ {
		if key := keyInLine.FindStringSubmatch(lines[i]); key != nil && key[2] == keys[0] {
			at, line, keys = diag.Position{Line: int32(i + 1), Column: int32(len(key[1]) + 1)}, lines[i], keys[1:]
		}
	}
	return at, line
}
