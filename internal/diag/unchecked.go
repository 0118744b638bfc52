package diag

// Unchecked says why a sync could not be followed.
type Unchecked struct {
	// Why completes "it is not checked: ...". It does not name the sync, since
	// syncs with the same Why are one finding. Help is the cure.
	Why, Help string
}

// UncheckedObjects are the objects that went unchecked, in whole or in part, for one reason.
// Its JSON form is part of the command's contract.
type UncheckedObjects struct {
	Reason string `json:"reason"`
	// Count may exceed the Objects, since those of a kustomization that is not built are only counted.
	Count   int               `json:"count"`
	Objects []UncheckedObject `json:"objects"`
}

// UncheckedObject is an object, with the file that it comes from and the sync that applies it.
type UncheckedObject struct {
	Resource *Resource `json:"resource"`
	File     string    `json:"file,omitempty"`
	Sync     string    `json:"sync,omitempty"`
}
