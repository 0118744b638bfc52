package diag

// Change is what an apply would do to one object. Its JSON form is part of the command's contract.
type Change struct {
	Action   ChangeAction `json:"action"`
	Resource Resource     `json:"resource"`
	Sync     string       `json:"sync"`
	Cluster  string       `json:"cluster,omitempty"`
}

// ChangeAction is the kind of a Change.
type ChangeAction string

// The actions. Replace deletes the object and creates it again.
const (
	Create  ChangeAction = "create"
	Update  ChangeAction = "update"
	Replace ChangeAction = "replace"
	Delete  ChangeAction = "delete"
)

// Coverage says how much of a change was compared with its base.
type Coverage string

// The degrees of coverage.
const (
	FullyCompared  Coverage = "full"
	PartlyCompared Coverage = "partial"
	NotCompared    Coverage = "none"
)
