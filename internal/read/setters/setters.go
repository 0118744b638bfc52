// Package setters runs apply-setters and the catalogue's other common mutators in memory, as kpt fn render would.
package setters

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// The rules of the renderer's warnings.
const (
	Stale          diag.RuleID = "stale-setters"
	Undefined      diag.RuleID = "undefined-setter"
	FailingMutator diag.RuleID = "failing-mutator"
	Failing        diag.RuleID = "failing-setter"
)

// maxWritten bounds what the setters of a package may write, since each use makes a copy.
const maxWritten = 16 << 20

var errTooMuch = tree.LimitError(fmt.Sprintf("setters write more than the limit of %d MiB", maxWritten>>20))

// maxSuggested is how many undefined setters get a suggestion, each of which takes a look at all the others.
const maxSuggested = 100

// Renderer applies setters to the documents of a package, Kptfiles included, which have been parsed.
// Its output has each of them, as it was unless a setter reaches it. A field that cannot be set stays as it is.
type Renderer struct {
	Documents []*manifest.Document
	// SettersOnly leaves out the other mutators.
	SettersOnly bool
}

// Render implements render.Renderer.
func (r Renderer) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	pipelines := readPipelines(env.Files, r.Documents)
	output, err := r.applySetters(ctx, pipelines)
	if err != nil || r.SettersOnly {
		return output, err
	}
	return output, pipelines.mutate(ctx, output)
}

func (r Renderer) applySetters(ctx context.Context, pipelines pipelines) (*render.Output, error) {
	output := &render.Output{Documents: r.Documents}
	if len(pipelines.byDir) == 0 {
		return output, nil
	}
	output.Documents = slices.Clone(r.Documents)
	var all []*field
	written := 0
	for i, document := range r.Documents {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if document.Line == 0 || len(document.Objects) == 0 || document.File.KrmIgnored || !bytes.Contains(document.Data, []byte(marker)) {
			continue
		}
		root, fields := markedFields(document)
		for _, function := range pipelines.reaching(document.File.Dir()) {
			for _, f := range fields {
				if written += f.cost(function); written > maxWritten {
					return nil, fmt.Errorf("%s: %w", document.Where(), errTooMuch)
				}
				f.offer(function)
			}
		}
		all = append(all, fields...)
		if slices.ContainsFunc(fields, func(f *field) bool { return f.setBy != nil }) {
			output.Documents[i] = document.WithNode(root)
			output.Documents[i].Origin = newOrigin(fields)
		}
	}
	output.Warnings = slices.Concat(staleWarning(all), undefinedWarnings(all), failures(all))
	return output, nil
}

func staleWarning(fields []*field) []render.Finding {
	stale := slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return !f.changed() })
	if len(stale) == 0 {
		return nil
	}
	problem := fmt.Sprintf("this field does not have the value that %s gives it", stale[0].pattern)
	if len(stale) > 1 {
		problem += fmt.Sprintf(" (the first of %d such fields)", len(stale))
	}
	return []render.Finding{render.FindingAt(stale[0].site(), diag.Finding{
		Rule:    Stale,
		Message: problem,
		Help:    "run kpt fn render, and commit what it writes",
	})}
}

// undefinedWarnings has one for each name, at its first use.
func undefinedWarnings(fields []*field) (warnings []render.Finding) {
	uses, first := map[string]int{}, map[string]*field{}
	var names []string
	for _, f := range fields {
		for _, name := range f.undefined() {
			if uses[name]++; uses[name] == 1 {
				names, first[name] = append(names, name), f
			}
		}
	}
	for _, name := range names {
		f := first[name]
		warning := render.FindingAt(f.site(), diag.Finding{
			Rule:    Undefined,
			Message: fmt.Sprintf("no apply-setters function defines the setter %q, so what is written here never changes", name),
			Help:    "define it in " + f.offered[len(f.offered)-1].config.File.Path + ", or take it out of the comment",
		})
		if uses[name] > 1 {
			warning.Message += fmt.Sprintf(" (the first of %d such fields)", uses[name])
		}
		if len(warnings) < maxSuggested {
			if meant, found := nearest.To(name, f.defined()); found {
				warning.Help = "did you mean " + meant + "? If not, " + warning.Help
			}
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// failures has one for each cause.
func failures(fields []*field) (warnings []render.Finding) {
	told := map[string]bool{}
	for _, f := range fields {
		if f.failure != nil && !told[f.failure.Message] {
			told[f.failure.Message], warnings = true, append(warnings, *f.failure)
		}
	}
	return warnings
}
