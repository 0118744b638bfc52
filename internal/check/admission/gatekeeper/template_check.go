package gatekeeper

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/rego"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// checkTemplate reports a template that has constraints and does not compile. One whose
// constraints match no kind on the cluster is only parsed.
func (p *Plugin) checkTemplate(r *plugin.Request) []plugin.Finding {
	root := r.Source.Tree()
	kind := ConstraintKind(root)
	if len(p.cluster.OfKind(kind)) == 0 || len(root.Get("spec", "targets").Items()) == 0 ||
		r.Source.UnknownAt(diag.At("spec", "targets")) != "" {
		return nil
	}
	c, inUse := p.codeOf(r.Source.Object.Object), p.mayMatch(kind)
	f := plugin.Finding{Plugin: plugin.GatekeeperTemplate, Outcome: plugin.Denied}
	if c.cel != nil {
		if !inUse {
			return nil
		}
		fault, invalid := c.celProgram().InvalidValidation()
		if !invalid {
			return nil
		}
		f.Path, f.Help = slices.Concat(c.path, fault.Path), "correct the expression"
		f.Message = fmt.Sprintf("the CEL of %s does not compile: %s", r.Source, fault.Message)
		f.Effect = "the template would be stored, and its constraints refuse every object that they match"
		if !c.cel.FailsClosed() {
			f.Outcome = plugin.Warned
		}
		return []plugin.Finding{f}
	}
	var err *rego.Error
	if inUse {
		_, err = c.regoProgram()
	} else {
		err = rego.Parse(c.rego)
	}
	if err == nil {
		return nil
	}
	if f.Path = c.path.Key("rego"); err.Lib >= 0 {
		f.Path = c.path.Key("libs").Index(err.Lib)
	}
	f.Message, f.Help = fmt.Sprintf("the Rego of %s does not compile: %s", r.Source, err.Message), "correct the Rego"
	if f.At = positionOf(r.Source.Doc, root.At(f.Path).Str(), err.Line); f.At.Line == 0 && err.Line > 0 {
		f.Help += fmt.Sprintf(", on its line %d", err.Line)
	}
	if c.rego.Version != "v1" && usesV1Syntax(c.rego) {
		f.Help += "; it is read as Rego v0 unless it stands under code[].source with version: v1"
	}
	f.Effect = "the template would be stored but not take effect, so no new constraint of its kind could be applied"
	return []plugin.Finding{f}
}

func usesV1Syntax(source rego.Source) bool {
	return strings.Contains(source.Rego, "violation contains ") || strings.Contains(source.Rego, "import rego.v1")
}

// mayMatch reports whether a constraint of a kind covers a kind that is on the cluster.
func (p *Plugin) mayMatch(constraintKind schema.GroupKind) bool {
	return slices.ContainsFunc(p.byKind[constraintKind], func(c *constraint) bool {
		return slices.ContainsFunc(p.cluster.Kinds(), func(kind schema.GroupKind) bool {
			makes := workload.IsBuiltin(kind) && (c.match.coversKind(plugin.Pod) || c.match.coversKind(plugin.Claim))
			return makes || !IsGroup(kind.Group) && c.match.coversKind(kind) && slices.ContainsFunc(p.cluster.OfKind(kind), plugin.Source.Applied)
		})
	})
}

// positionOf finds a line of a text in the document that holds the text, if it stands there once.
func positionOf(document *manifest.Document, text string, line int) (at diag.Position) {
	lines := strings.Split(text, "\n")
	if document.Rendered || line < 1 || line > len(lines) || strings.TrimSpace(lines[line-1]) == "" {
		return at
	}
	wanted := []byte(strings.TrimSpace(lines[line-1]))
	for i, written := range bytes.Split(document.Data, []byte("\n")) {
		if bytes.Equal(bytes.TrimSpace(written), wanted) {
			if at.Line > 0 {
				return diag.Position{}
			}
			at = diag.Position{Line: int32(i + 1), Column: int32(bytes.Index(written, wanted) + 1)}
		}
	}
	return at
}
