package diag

import "encoding/json"

// Change is what an apply would do to one object. Its JSON form is part of the command's contract.
type Change struct {
	Action   ChangeAction `json:"action"`
	Resource Resource     `json:"resource"`
	Sync     string       `json:"sync"`
	Cluster  string       `json:"cluster,omitempty"`
	// InPlaceOf names the generated object that this one follows, and that differs only by the hash in its name.
	InPlaceOf string `json:"inPlaceOf,omitempty"`
	// Fields is empty if the object has no earlier version, or if only the order of its lists changes.
	Fields []FieldChange `json:"fields"`
}

// FieldChange holds JSON values. Old or New is nil if that side lacks the field.
type FieldChange struct {
	Path     Path
	Old, New any
}

// MarshalJSON spells the path as a finding's field is spelt.
func (c FieldChange) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Path string `json:"path"`
		Old  any    `json:"old"`
		New  any    `json:"new"`
	}{c.Path.String(), c.Old, c.New})
}

// UncomparedSync is a sync that a change touches, and whose objects are unknown on a side.
type UncomparedSync struct {
	Sync    string `json:"sync"`
	Cluster string `json:"cluster,omitempty"`
	Reason  string `json:"reason"`
}

// ChangeAction is the kind of a Change.
type ChangeAction string

// The actions. Replace deletes the object and creates it again. Orphan leaves it on the cluster, with no sync.
const (
	Create  ChangeAction = "create"
	Update  ChangeAction = "update"
	Replace ChangeAction = "replace"
	Delete  ChangeAction = "delete"
	Orphan  ChangeAction = "orphan"
)

// Coverage says how much of a change was compared with its base.
type Coverage string

// The degrees of coverage.
const (
	FullyCompared  Coverage = "full"
	PartlyCompared Coverage = "partial"
	NotCompared    Coverage = "none"
)
