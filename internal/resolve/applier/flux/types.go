package flux

import "github.com/knvet/knvet/internal/read/manifest"

// These are the parts of Flux's objects that knvet reads, by specOf.

func specOf[Spec any](o *manifest.Object) Spec { return manifest.BindKey[Spec](o, "spec") }

type kustomizationSpec struct {
	SourceRef             objectRef
	Dir                   manifest.Field `key:"path"`
	Prune, Force, Suspend bool
	DeletionPolicy        string
	KubeConfig            kubeConfig
	Decryption            struct{ Provider manifest.Field }
	PostBuild             postBuildSpec
	CommonMetadata        commonMetadata

	TargetNamespace, NamePrefix, NameSuffix manifest.Field
	Patches                                 []patch
	Images, Components                      []manifest.Field
	IgnoreMissingComponents                 bool
}

type objectRef struct {
	Self                  manifest.Field
	Kind, Name, Namespace string
}

type kubeConfig struct{ SecretRef, ConfigMapRef struct{ Name string } }

type commonMetadata struct{ Labels, Annotations manifest.Field }

type postBuildSpec struct {
	Self, Substitute   manifest.Field
	SubstituteFrom     []valuesRef
	SubstituteStrategy string
}

type patch struct {
	Self   manifest.Field
	Patch  string
	Target struct{ Kind, Name string }
}

type releaseSpec struct {
	Chart                                          chartTemplate
	ChartRef                                       objectRef
	ReleaseName, TargetNamespace, StorageNamespace string
	Suspend                                        bool
	KubeConfig                                     kubeConfig
	CommonMetadata                                 commonMetadata

	Install struct {
		CRDs                                  string `key:"crds"`
		SkipCRDs, CreateNamespace             bool
		DisableHooks, DisableSchemaValidation bool
		ServerSideApply                       manifest.Field
	}
	Upgrade struct {
		CRDs                                     string `key:"crds"`
		ServerSideApply, ChartNameChangeStrategy string
	}
	Test struct{ Enable bool }

	PostRenderStrategy string
	Values             manifest.Field
	ValuesFrom         []valuesRef
	PostRenderers      []struct{ Kustomize postRenderer }
}

// chartTemplate is for a HelmChart, unless its kind says OCIRepository.
type chartTemplate struct {
	Kind string
	Spec chartSpec
}

// chartSpec is that of a HelmChart, or of the template for one in a HelmRelease.
type chartSpec struct {
	SourceRef                  objectRef
	Self, Chart                manifest.Field
	Version, ReconcileStrategy string
	ValuesFiles                []manifest.Field
	IgnoreMissingValuesFiles   bool
}

// valuesRef is an entry of valuesFrom or substituteFrom.
type valuesRef struct {
	Self                              manifest.Field
	Kind, Name, ValuesKey, TargetPath string
	Literal, Optional                 bool
}

type postRenderer struct {
	Self    manifest.Field
	Patches []patch
	Images  []manifest.Field
}

// repositorySpec has the fields of a GitRepository, an OCIRepository and a HelmRepository.
type repositorySpec struct {
	Self          manifest.Field
	URL           manifest.Field `key:"url"`
	Ref           struct{ Commit, Name, Semver, SemverFilter, Tag, Branch, Digest string }
	Insecure      bool
	LayerSelector struct{ MediaType string }

	Ignore            string
	SparseCheckout    []string
	RecurseSubmodules bool
	Include           []struct {
		ToPath     string
		Repository struct{ Name string }
	}
}

type generatorSpec struct {
	PathPattern string
	Sources     []struct {
		Self  manifest.Field
		Alias string
	}
	Artifacts []struct {
		Name string
		Copy []struct {
			From         manifest.Field
			To, Strategy string
			Exclude      []string
		}
	}
}
