package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// Type is the shape of a setting's value.
type Type string

// The types, named as a flag's help shows them.
const (
	Text    Type = "string"
	List    Type = "list"
	Boolean Type = "bool"
	Number  Type = "int"
)

// Definition describes one setting.
type Definition struct {
	// Name is the flag and the ConfigMap key.
	Name string
	Type Type
	// Choices are the values allowed, if there is a fixed set.
	Choices []string
	Doc     string
	// OfCluster is set if it describes the cluster, so that an entry point's value holds for the syncs below it.
	OfCluster bool
	set       func(s *Settings, v Value) error
}

// Field is the setting's name in a Knvet object.
func (d Definition) Field() string {
	words := strings.Split(d.Name, "-")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// Definitions lists every setting that has all three spellings.
var Definitions = []Definition{
	{Name: "applier", Type: Text, Choices: applier.Names(),
		set: func(s *Settings, v Value) error { s.Applier = applier.Name(v.text()); return nil },
		Doc: "what applies the package; inferred if unset"},
	{Name: "kubernetes-version", Type: List, OfCluster: true, set: setKubernetesVersion,
		Doc: "the cluster's version, as 1.30, v1.30.5 or 1.30.5-gke.1443001, or several to try an upgrade; the snapshot's or the newest if unset"},
	{Name: "apis", Type: List, OfCluster: true, set: func(s *Settings, v Value) (err error) { s.APIs, err = release.ParseAPIs(v.Items); return err },
		Doc: "API versions that the cluster enables beyond the defaults, as resource.k8s.io/v1beta2"},
	{Name: "feature-gates", Type: List, OfCluster: true, set: func(s *Settings, v Value) (err error) { s.FeatureGates, err = release.ParseGates(v.Items); return err },
		Doc: "the API server's feature gates, as Name=true"},
	choice("source-format", "Config Sync's source format; hierarchy if system/ holds a Repo",
		func(s *Settings) *SourceFormat { return &s.SourceFormat }, Hierarchy, Unstructured),
	{Name: "namespace", Type: Text, set: setNamespace,
		Doc: "the namespace for objects that name none; under Config Sync, the RepoSync's"},
	{Name: "values", Type: List, set: func(s *Settings, v Value) error { s.Values = v.paths(); return nil },
		Doc: "values files for a chart that no sync declares, weakest first"},
	{Name: "sync-name", Type: Text, set: func(s *Settings, v Value) error { s.SyncName = v.text(); return nil },
		Doc: "the RootSync or RepoSync that syncs the source; root-sync or repo-sync is assumed"},
	{Name: "clusters", Type: List, set: func(s *Settings, v Value) error { s.Clusters = v.Items; return nil },
		Doc: "the clusters to check: some of the fleet, or else as Config Sync names them; all if unset"},
	{Name: "threshold", Type: Number, set: setThreshold,
		Doc: "the most objects that one cluster may receive; 0 is no limit"},
	{Name: "server-side", Type: Boolean, set: setServerSide,
		Doc: "whether the apply is server-side; the applier's own way if unset"},
	choice("inventory-policy", "kpt's --inventory-policy; strict if unset",
		func(s *Settings) *InventoryPolicy { return &s.InventoryPolicy }, Strict, Adopt, ForceAdopt),
	{Name: "crds", Type: List, OfCluster: true, set: addCRDs,
		Doc: "files and directories of CRDs to know but not to check; those in KNVET_CRDS if unset"},
	choice("unknown-kinds", "how to report a kind that has no CRD; warn if unset",
		func(s *Settings) *UnknownKinds { return &s.UnknownKinds }, WarnOfUnknown, RefuseUnknown, IgnoreUnknown),
	{Name: "live", Type: Text, OfCluster: true, set: func(s *Settings, v Value) error { s.Live = v.path(v.text()); return nil },
		Doc: "a snapshot of the cluster, from knvet snapshot or kubectl get -o yaml"},
	ofCluster(choice("pod-security-default", "the Pod Security level that the server enforces where a Namespace sets none; privileged if unset",
		func(s *Settings) *PodSecurityLevel { return &s.PodSecurityDefault }, "privileged", "baseline", "restricted")),
	{Name: "node-version", Type: Text, OfCluster: true, set: setNodeVersion,
		Doc: "the nodes' GKE version; the control plane's if unset"},
	{Name: "gke-features", Type: List, OfCluster: true, Choices: append([]string{noFeatures}, GKEFeatures...), set: setGKEFeatures,
		Doc: "the GKE cluster's features, or none; unknown if unset"},
	{Name: "exclude", Type: List, set: addExclude,
		Doc: "globs of files to leave out"},
	choice("fail-on", "the least severity that fails the run; error if unset",
		func(s *Settings) *FailOn { return &s.FailOn }, FailOnError, FailOnWarning, FailNever),
	{Name: "build-timeout", Type: Text, set: setBuildTimeout,
		Doc: "how long one kustomize build or Helm render may take, as 30s; 2m if unset"},
	choice("kustomize-role", "the list of the kustomization that names knvet",
		func(s *Settings) *KustomizeRole { return &s.KustomizeRole }, Validator, Transformer),
}

func ofCluster(d Definition) Definition {
	d.OfCluster = true
	return d
}

func choice[T ~string](name, doc string, field func(*Settings) *T, choices ...T) Definition {
	d := Definition{Name: name, Type: Text, Doc: doc}
	for _, c := range choices {
		d.Choices = append(d.Choices, string(c))
	}
	d.set = func(s *Settings, v Value) error {
		*field(s) = T(v.text())
		return nil
	}
	return d
}

func setKubernetesVersion(s *Settings, v Value) error {
	var versions []release.Version
	for _, text := range v.Items {
		version, err := release.ParseVersion(text)
		if err != nil {
			return fmt.Errorf("%w; knvet knows %s to %s", err, release.Oldest, release.Newest)
		}
		if err := version.Check(); err != nil {
			return err
		}
		if !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	s.KubernetesVersion, s.OtherVersions = &versions[0], versions[1:]
	return nil
}

// addCRDs puts the new paths first, since the first definition of a kind wins.
func addCRDs(s *Settings, v Value) error {
	if !s.crdsAreSet {
		s.CRDs, s.crdsAreSet = nil, true
	}
	added := v.paths()
	s.CRDs = slices.Concat(added, slices.DeleteFunc(slices.Clone(s.CRDs), func(path string) bool { return slices.Contains(added, path) }))
	return nil
}

func setNodeVersion(s *Settings, v Value) error {
	version, err := release.ParseVersion(v.text())
	s.NodeVersion = &version
	return err
}

func setNamespace(s *Settings, v Value) error {
	if s.Namespace = v.text(); len(validation.IsDNS1123Label(s.Namespace)) > 0 {
		return fmt.Errorf("%q is not the name of a namespace", s.Namespace)
	}
	return nil
}

func setThreshold(s *Settings, v Value) (err error) {
	if s.Threshold, err = strconv.Atoi(v.text()); err != nil || s.Threshold < 0 {
		return fmt.Errorf("%q is not a whole number from 0 to %d", v.text(), math.MaxInt)
	}
	return nil
}

func setBuildTimeout(s *Settings, v Value) (err error) {
	if s.BuildTimeout, err = time.ParseDuration(v.text()); err != nil || s.BuildTimeout <= 0 {
		return fmt.Errorf("%q is not a length of time, such as 30s or 5m", v.text())
	}
	return nil
}

func setServerSide(s *Settings, v Value) error {
	on, err := strconv.ParseBool(v.text())
	if err != nil {
		return fmt.Errorf("%q is neither true nor false", v.text())
	}
	s.ServerSide = &on
	return nil
}

const noFeatures = "none"

func setGKEFeatures(s *Settings, v Value) error {
	s.GKEFeatures = v.Items
	if slices.Contains(v.Items, noFeatures) {
		if len(v.Items) > 1 {
			return fmt.Errorf("%s cannot stand beside a feature", noFeatures)
		}
		s.GKEFeatures = []string{}
	}
	return nil
}

func addExclude(s *Settings, v Value) error {
	globs, err := v.globs()
	s.Exclude = slices.Concat(s.Exclude, globs)
	return err
}
