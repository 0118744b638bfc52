package kyverno

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/admission/kyverno/condition"
	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

var (
	// builtIn is as loose as Kyverno's own test: one such word or any function, anywhere in the query, will do.
	builtIn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`request|serviceAccountName|element|image|target\.|@|\w\(`)
	})
	aboutCaller = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^.])(serviceAccountName(?:space)?|request\.(?:userInfo|roles|clusterRoles))\b`)
	})
)

// ruleText is the free-form parts of one rule: its variables, conditions and patterns.
type ruleText struct {
	*inspection
	rule diag.Path
	// defined holds the names of the rule's context entries, in its loops too.
	defined []string
}

func (in *inspection) checkTexts(rule diag.Path) {
	t := ruleText{inspection: in, rule: rule}
	root := in.root.At(rule)
	for path, node := range root.All() {
		if len(path) > 0 && path[len(path)-1].Key == "context" {
			for _, entry := range node.Items() {
				t.defined = append(t.defined, entry.Get("name").Str())
			}
		}
	}
	for path, node := range root.All() {
		// The conditions of an attestation have the variables of its own document.
		if len(path) > 0 && path[0].Key != "verifyImages" {
			t.checkNode(slices.Clone(path), node)
		}
	}
}

func passes(path diag.Path, keys ...string) bool {
	return slices.ContainsFunc(path, func(step diag.Step) bool { return slices.Contains(keys, step.Key) })
}

// checkNode takes a path within the rule.
func (t ruleText) checkNode(path diag.Path, node *tree.Node) {
	at := slices.Concat(t.rule, path)
	for _, found := range variable.Find(node.Str()) {
		t.checkVariable(found, path, at)
	}
	last := path[len(path)-1]
	switch {
	case path[0].Key == "validate" && passes(path[:min(2, len(path))], "pattern", "anyPattern"):
		t.checkAnchor(last.Key, node, at)
	case last.Key == "operator" && passes(path, "preconditions", "conditions") && !passes(path, "key", "value"):
		if !passes(path, "data", "patchStrategicMerge", "pattern") {
			t.checkOperator(node.Str(), at)
		}
	}
}

func (t ruleText) checkAnchor(key string, node *tree.Node, at diag.Path) {
	switch anchor, _ := pattern.ParseKey(key); {
	case anchor == pattern.AddIfAbsent:
		t.refuse(at, "the anchor +() is only for a patch", "use =() to check a field only if it is there")
	case anchor == pattern.Existence && len(node.Items()) == 0:
		t.refuse(at, "the anchor ^() takes a list of patterns", "write the pattern as an item of a list")
	}
}

func (t ruleText) checkOperator(name string, at diag.Path) {
	if slices.Contains(condition.Operators(), name) {
		return
	}
	help := "use one such as Equals, NotEquals, AnyIn, AllNotIn or GreaterThan"
	if meant, found := nearest.To(name, condition.Operators()); found {
		help = "did you mean " + meant + "?"
	}
	t.refuse(at, name+" is no operator", help)
}

func (t ruleText) checkVariable(found string, path, at diag.Path) {
	const escape = `; if it is plain text, write \{{`
	query, _ := variable.QueryOf(found)
	isDefined := func(name string) bool { return strings.HasPrefix(strings.ReplaceAll(query, `"`, ""), name) }
	caller := aboutCaller().FindStringSubmatch(query)
	switch err := t.queries.Check(query); {
	case path[0].Key == "match" || path[0].Key == "exclude":
		t.refuse(at, "a match or exclude cannot hold a variable", "move the test to preconditions")
	case err != nil:
		t.refuse(at, err.Error(), "correct the variable; put a key with a dot, slash or dash in double quotes"+escape)
	case strings.HasPrefix(query, "element") && !passes(path, "foreach"):
		t.refuse(at, "the variable "+query+" stands outside a foreach", "move it into the loop")
	case !builtIn().MatchString(query) && !slices.ContainsFunc(t.defined, isDefined):
		t.refuse(at, "nothing defines the variable "+query, "correct its name, or define it in the rule's context"+escape)
	case caller != nil && !isFalse(t.Background) && !t.mutatesOthers():
		t.refuse(at, "a policy that runs in the background cannot use "+caller[1], noBackground)
	}
}

func (p *rulePolicy) mutatesOthers() bool {
	return slices.ContainsFunc(p.rules, func(r *rule) bool { return r.Mutate != nil && len(r.Mutate.Targets) > 0 })
}
