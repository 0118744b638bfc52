package applier

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// ConfigSync is the reconciler of a RootSync or RepoSync.
var ConfigSync = register(Profile{
	Name: "config-sync", Title: "Config Sync",

	ReadsFile: func(file *manifest.File) bool {
		return !file.IsKptfile() && !slices.ContainsFunc(strings.Split(file.Name, "/"), func(part string) bool {
			return part == ".github" || part == ".gitlab" || part == ".gitlab-ci.yml"
		})
	},
	Parse:       manifest.ParseOptions{AnyKindIsList: true, TextAfterDashes: true},
	LocalConfig: LocalConfigByDocument,

	ValidatesSource: true,
	SelectsObjects:  true,
	Duplicates:      DuplicatesRefused,
	StopsAll:        "Config Sync would refuse the whole commit",

	ServerSide: true, AlwaysServerSide: true,
	OnUnknownKind:     Effect{diag.BlocksObject, "Config Sync would skip this object and apply the rest"},
	OnUnknownVersion:  Effect{Blocks: diag.BlocksSync},
	Order:             Order{WaitsFor: runsPodsOrVolume, SortsDefinitions: true},
	FieldManagers:     []string{known.ConfigSyncManager},
	KeepsOthersFields: true,
	Labels:            map[string]string{"app.kubernetes.io/managed-by": known.ConfigManagementGroup},
	Annotations:       []string{known.OwningInventory, known.Managed, known.ManagerMark, known.ResourceIDMark},
	CleansObjects:     true,
	CreateOnly:        Annotation{known.Mutation, "ignore"},

	Inventory: SyncInventory, AlwaysPrunes: true,
	Keep:           Annotation{known.Deletion, "detach"},
	Orphans:        "the annotation configsync.gke.io/deletion-propagation-policy: Orphan",
	KeptNamespaces: []string{"default", "kube-system", "kube-public", "kube-node-lease", "gatekeeper-system"},
})
