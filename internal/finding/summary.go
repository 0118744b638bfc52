package finding

// Summary counts a run. Its JSON form is part of the command's contract.
type Summary struct {
	// Objects counts all that would be applied, the Unchecked among them.
	Objects   int `json:"objects"`
	Unchecked int `json:"unchecked"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	// Suppressed counts the findings that annotations and settings hid.
	Suppressed int `json:"suppressed,omitempty"`
	// Applier and KubernetesVersion are comma-separated if packages differ in them.
	Applier           string `json:"applier"`
	KubernetesVersion string `json:"kubernetesVersion"`
	// Reason says why that applier was taken.
	Reason   string   `json:"-"`
	Packages int      `json:"-"`
	Notes    []string `json:"notes,omitempty"`
}
