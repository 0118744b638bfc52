// Package settings defines knvet's settings once, for three spellings: flags,
// the keys of a ConfigMap, and the fields of a Knvet object.
package settings

import (
	"os"
	"path/filepath"
	"time"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// SourceFormat is how Config Sync reads a source.
type SourceFormat string

// The source formats.
const (
	Hierarchy    SourceFormat = "hierarchy"
	Unstructured SourceFormat = "unstructured"
)

// InventoryPolicy is which live objects kpt may take over.
type InventoryPolicy string

// The inventory policies.
const (
	Strict     InventoryPolicy = "strict"
	Adopt      InventoryPolicy = "adopt"
	ForceAdopt InventoryPolicy = "force-adopt"
)

// UnknownKinds is what to make of a kind that has no CRD.
type UnknownKinds string

// The ways to treat unknown kinds.
const (
	WarnOfUnknown UnknownKinds = "warn"
	RefuseUnknown UnknownKinds = "error"
	IgnoreUnknown UnknownKinds = "ignore"
)

// PodSecurityLevel is one of the Pod Security Standards: privileged, baseline or restricted.
type PodSecurityLevel string

// FailOn is the least severity that fails a run.
type FailOn string

// The thresholds of failure.
const (
	FailOnError   FailOn = "error"
	FailOnWarning FailOn = "warning"
	FailNever     FailOn = "never"
)

// Fails reports whether a finding of this severity fails the run.
func (f FailOn) Fails(severity diag.Severity) bool {
	return f == FailOnWarning || f == FailOnError && severity == diag.Error
}

// KustomizeRole is the list of a kustomization that names knvet.
type KustomizeRole string

// The roles.
const (
	Validator   KustomizeRole = "validator"
	Transformer KustomizeRole = "transformer"
)

// Settings steer one run. A zero field is unset.
type Settings struct {
	Applier           applier.Name
	KubernetesVersion *release.Version
	// OtherVersions are tried after KubernetesVersion.
	OtherVersions   []release.Version
	APIs            release.APIs
	FeatureGates    release.GateSettings
	SourceFormat    SourceFormat
	Namespace       string
	SyncName        string
	Values          []string
	Clusters        []string
	Threshold       int
	ServerSide      *bool
	InventoryPolicy InventoryPolicy
	CRDs            []string
	UnknownKinds    UnknownKinds
	Live            string
	NodeVersion     *release.Version
	// GKEFeatures is nil if they are unknown, and empty for none.
	GKEFeatures        []string
	Exclude            []source.Glob
	FailOn             FailOn
	KustomizeRole      KustomizeRole
	BuildTimeout       time.Duration
	PodSecurityDefault PodSecurityLevel

	// CRDSources are where knvet crds pull looks first.
	CRDSources []CRDSource

	Ignore []Ignore
	// Severity overrides that of findings, by rule id or code.
	Severity map[string]diag.Severity

	Fleet []*FleetCluster
	// FleetCluster is the one of them that the sync goes to, or nil.
	FleetCluster *FleetCluster
	Sources      []Source

	// crdsAreSet is unset while CRDs holds those of the environment.
	crdsAreSet bool
}

// Declare names the applier, and unsets all else that a sync's declaration decides.
func (s *Settings) Declare(name applier.Name) {
	s.Applier, s.SourceFormat, s.Namespace, s.SyncName, s.Values = name, "", "", "", nil
}

// References returns the absolute paths of the files and directories that knvet is to know, and not to check.
func (s *Settings) References() (paths []string) {
	for _, name := range append([]string{s.Live}, s.CRDs...) {
		if name != "" {
			paths = append(paths, workspace.Abs(name))
		}
	}
	return paths
}

// Default returns the settings of a run that is told nothing.
func Default() Settings {
	s := Settings{InventoryPolicy: Strict, UnknownKinds: WarnOfUnknown, FailOn: FailOnError}
	for _, paths := range filepath.SplitList(os.Getenv("KNVET_CRDS")) {
		s.CRDs = append(s.CRDs, SplitList(paths)...)
	}
	return s
}

// GKEFeatures are the tokens of the gke-features setting, less "none".
var GKEFeatures = []string{
	"autopilot", "threat-detection", "network-policy", "image-streaming", "kms",
	"dataplane-v2", "intranode-visibility", "workload-identity", "legacy-network",
	"multi-nic", "no-subsetting", "ubuntu-nodes", "windows-nodes",
}
