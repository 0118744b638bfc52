package diag

import "slices"

// Result is the outcome of a run. Its JSON form is part of the command's contract.
type Result struct {
	// Findings get their JSON form in package format.
	Findings []Finding `json:"-"`
	Syncs    []Sync    `json:"syncs"`
	// Unchecked accounts for the objects that Summary counts so.
	Unchecked []UncheckedObjects `json:"unchecked,omitempty"`
	// Changes is set, if only to an empty list, when the run has a base.
	Changes []Change `json:"changes,omitzero"`
	// Orphaned holds the objects that leave their sync and are not pruned.
	Orphaned   []Change         `json:"orphaned,omitempty"`
	Uncompared []UncomparedSync `json:"uncompared,omitempty"`
	Summary    Summary          `json:"summary"`
	// Incomplete is set if an internal fault left an object's outcome unknown.
	Incomplete bool `json:"-"`
	// Secrets is for what shows source beside the findings, as a diff does.
	Secrets Secrets `json:"-"`
}

// Secrets knows the values of a run's Secrets.
type Secrets interface {
	// InLine reports whether a line of a file shows one.
	InLine(line string) bool
	// Hide returns a text with a mark in place of each of them, and of the password of any URL.
	Hide(text string) string
}

// Sync is one sync of a run. Its JSON form is part of the command's contract.
type Sync struct {
	Name    string `json:"name"`
	Applier string `json:"applier"`
	// Path is empty if it has no directory here.
	Path    string `json:"path"`
	Cluster string `json:"cluster"`
	Objects int    `json:"objects"`
	// Unchecked says why it was not followed.
	Unchecked string `json:"unchecked,omitempty"`
	// SwitchedOffBy is the file that leaves it out, if nothing applies it for that reason.
	SwitchedOffBy string `json:"switchedOffBy,omitempty"`
	// Help is the cure for Unchecked.
	Help string `json:"-"`
	// Guessed is set on an entry point that only a search has put on its cluster.
	Guessed bool `json:"-"`
	// Parent is the sync that declares it.
	Parent *Sync `json:"-"`
}

// Failed reports whether a finding is at or above fail-on.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Fails })
}

// Recount brings the summary's errors and warnings in line with the findings.
func (r *Result) Recount() {
	r.Summary.Errors = 0
	for _, f := range r.Findings {
		if f.Severity == Error {
			r.Summary.Errors++
		}
	}
	r.Summary.Warnings = len(r.Findings) - r.Summary.Errors
}

// The exit statuses of the command and the function.
const (
	ExitClean     = 0
	ExitFindings  = 1
	ExitCannotRun = 2
)

// ExitStatus returns the status that the result calls for.
func (r *Result) ExitStatus() int {
	switch {
	case r.Incomplete:
		return ExitCannotRun
	case r.Failed():
		return ExitFindings
	default:
		return ExitClean
	}
}

// Summary counts a run. Its JSON form is part of the command's contract.
type Summary struct {
	// Objects counts all that would be applied, the Unchecked among them.
	Objects        int `json:"objects"`
	Unchecked      int `json:"unchecked"`
	Errors         int `json:"errors"`
	Warnings       int `json:"warnings"`
	Syncs          int `json:"syncs"`
	UncheckedSyncs int `json:"uncheckedSyncs"`
	// LooseFiles counts the manifests that nothing is known to apply, and OtherFiles the rest of the YAML that nothing reads.
	LooseFiles int `json:"looseFiles"`
	OtherFiles int `json:"otherFiles"`
	// Suppressed counts the findings that annotations and settings hid.
	Suppressed int `json:"suppressed,omitempty"`
	// Baselined counts the findings that a baseline hid, and Fixed the repairs that were written.
	Baselined int `json:"baselined,omitempty"`
	Fixed     int `json:"fixed,omitempty"`
	// InBase counts the findings that were hidden because the base has them too.
	InBase int `json:"inBase,omitempty"`
	// UnaffectedSyncs is always 0, since a comparison checks every sync. Released JSON has the field.
	UnaffectedSyncs int `json:"unaffectedSyncs,omitempty"`
	// Base is the commit that the change was compared with.
	Base string `json:"base,omitempty"`
	// Compared is set whenever Base is.
	Compared Coverage `json:"compared,omitempty"`
	// UnreadFiles counts the files of syncs that hold something other than objects.
	UnreadFiles int `json:"unreadFiles,omitempty"`
	// Applier and KubernetesVersion are comma-separated if packages differ in them.
	Applier           string `json:"applier"`
	KubernetesVersion string `json:"kubernetesVersion"`
	// Reason says why that applier was taken.
	Reason string `json:"-"`
	// Declared is set if an object or the fleet declares some of the syncs.
	Declared bool     `json:"-"`
	Notes    []string `json:"notes,omitempty"`
}
