package analysis

import "github.com/knvet/knvet/internal/resolve/target"

// markEdits finds the reports on objects that the rule could not check, and that a change adds or alters.
func (p *Pass) markEdits() {
	if p.Base == nil || len(p.unchecked) == 0 {
		return
	}
	reports := map[*target.Object][]*Report{}
	for _, r := range p.reports {
		if r.Group != "" && p.unchecked[r.Object] != "" {
			reports[r.Object] = append(reports[r.Object], r)
		}
	}
	for _, c := range p.Placed {
		if reports[c.Object] == nil {
			continue
		}
		path, edited := p.EditOf(c)
		if !edited {
			continue
		}
		for _, r := range reports[c.Object] {
			r.OfChange = true
			if c.Doc.Rendered && path != nil {
				// The field leads to the patch or the values file that was edited.
				r.Path = path
			}
		}
	}
}
