package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/report/format"
)

const pageWidth = 80

type page struct {
	paragraphs []string
	options    format.Options
}

// Write prints the topics for a terminal.
func Write(w io.Writer, topics []Topic, options format.Options) error {
	p := page{options: options}
	for i, t := range topics {
		if i > 0 {
			p.add(strings.Repeat("-", pageWidth))
		}
		p.topic(t)
	}
	_, err := fmt.Fprintln(w, strings.Join(p.paragraphs, "\n\n"))
	return err
}

func (p *page) add(text string) {
	if text != "" {
		p.paragraphs = append(p.paragraphs, text)
	}
}

func (p *page) prose(text string) { p.add(wordwrap.WrapString(strings.TrimSpace(text), pageWidth)) }

func (p *page) heading(text string) {
	p.add(format.Heading(wordwrap.WrapString(text, pageWidth), p.options))
}

func (p *page) topic(t Topic) {
	if !t.plain {
		p.heading(strings.TrimSuffix(t.Name+": "+t.Title, ": "))
		p.prose(t.Text)
	}
	for _, rule := range t.Shown {
		p.rule(rule)
	}
	if len(t.Others) > 0 {
		list := "Other rules with this code, for knvet explain RULE:"
		for _, rule := range t.Others {
			list += fmt.Sprintf("\n  %s: %s", rule.ID, rule.Summary())
		}
		p.add(list)
	}
	if len(t.Shown) == 0 {
		p.prose("knvet cannot catch this beforehand. " + t.Unseen)
	} else if t.Unseen != "" {
		p.prose("knvet does not catch every case. " + t.Unseen)
	}
}

func (p *page) rule(r *analysis.Rule) {
	name := string(r.ID)
	if codes := r.Codes(); codes != nil {
		name += " (" + join(codes, ", ") + ")"
	}
	p.heading(name + ": " + r.Summary())
	p.add(strings.TrimSpace(strings.TrimPrefix(r.Doc, r.Summary())))
	if r.Example.Diff != "" {
		p.prose(strings.TrimSuffix("A bad example (-) and its repair (+), with "+r.Example.Args, ", with ") + ":")
		var lines []string
		for line := range strings.SplitSeq(strings.Trim(r.Example.Diff, "\n"), "\n") {
			lines = append(lines, "    "+format.DiffLine(line, p.options))
		}
		p.add(strings.Join(lines, "\n"))
	}
	p.prose(fmt.Sprintf("knvet catches this beforehand, from %s. Severity: %s. Checked for: %s.", Input(r), r.Severity, r.Requires))
}

// Input says what knvet needs for a rule to fire.
func Input(r *analysis.Rule) string {
	switch {
	case strings.HasPrefix(string(r.ID), gke.RulePrefix):
		return "the package and the cluster's GKE version or features (kubernetes-version, gke-features)"
	case needsSnapshot(r):
		return "the package and a snapshot of the cluster (knvet snapshot, then --live)"
	case strings.Contains(r.Example.Args, "./..."):
		return "the repository (knvet vet ./...)"
	case r.Yields:
		return "the package, the cluster's kubernetes-version and, for a custom kind, its CRD"
	case r.Example.Args != "":
		return "the package and settings like the example's"
	default:
		return "the package alone"
	}
}
