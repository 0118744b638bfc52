package diag

// Unchecked says why a sync could not be followed.
type Unchecked struct {
	// Why completes "it is not checked: ...". It does not name the sync, since
	// syncs with the same Why are one finding. Help is the cure.
	Why, Help string
}
