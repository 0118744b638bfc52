package diag

import "strings"

// Identity is what stays the same of a finding as its file is edited: no
// position, wording, value or API version. Baselines store it, so its JSON form is fixed.
type Identity struct {
	File      string `json:"file,omitempty"`
	Rule      RuleID `json:"rule"`
	APIGroup  string `json:"apiGroup,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	// Field has [] for each position in a list, since entries get reordered.
	Field string `json:"field,omitempty"`
}

// Identity returns the finding's identity, with file as its file.
func (f *Finding) Identity(file string) Identity {
	id := Identity{File: file, Rule: f.Rule}
	if r := f.Resource; r != nil {
		id.Kind, id.Namespace, id.Name = r.Kind, r.Namespace, r.Name
		if group, _, grouped := strings.Cut(r.APIVersion, "/"); grouped {
			id.APIGroup = group
		}
	}
	unnumbered := make(Path, len(f.Path))
	for i, step := range f.Path {
		unnumbered[i].Key = step.Key
	}
	id.Field = unnumbered.String()
	return id
}
