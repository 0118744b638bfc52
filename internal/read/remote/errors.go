package remote

import "github.com/knvet/knvet/internal/diag"

// MissingError says that the cache lacks something. That is no fault of the repository.
type MissingError struct {
	Ref Ref
	// Failure is why this run could not fetch it. It is empty if it did not try.
	Failure string
}

func (e *MissingError) Error() string {
	if e.Failure != "" {
		return "the " + string(e.Ref.Kind) + " " + e.Ref.String() + " could not be fetched: " + e.Failure
	}
	return "the " + string(e.Ref.Kind) + " " + e.Ref.String() + " has not been pulled"
}

// Unchecked says the same of the sync that needs it.
func (e *MissingError) Unchecked() *diag.Unchecked {
	if e.Failure != "" {
		return &diag.Unchecked{Why: e.Error(), Help: "check the network and your login there, and run knvet pull"}
	}
	// It names no address, so that all the syncs that lack a chart are one finding.
	why := "it needs a remote " + string(e.Ref.Kind) + " that has not been pulled"
	return &diag.Unchecked{Why: why, Help: "run knvet pull, or pass --enable-remote"}
}

// NotFoundError is the server's word that a chart, a version, a tag or a file
// does not exist. That is a fault of the line that names it.
type NotFoundError struct {
	Problem, Help string
	// OfVersion is set if the thing exists, though not at that version.
	OfVersion bool
}

func (e *NotFoundError) Error() string { return e.Problem }
