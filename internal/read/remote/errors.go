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
	return &diag.Unchecked{Why: e.Error(), Help: "run knvet pull, or pass --enable-remote"}
}

// NotFoundError is the server's word that a chart, a version, a tag or a file
// does not exist. That is a fault of the line that names it.
type NotFoundError struct{ Problem, Help string }

func (e *NotFoundError) Error() string { return e.Problem }
