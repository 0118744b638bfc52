package argocd

import "github.com/knvet/knvet/internal/read/manifest"

// These are the parts of Argo CD's objects that knvet reads, by manifest.Bind.

type applicationObject struct {
	Metadata struct {
		Name, Labels, Annotations manifest.Field
		Finalizers                []string
	}
	Spec struct {
		Project           string
		Source            sourceSpec
		Sources           []sourceSpec
		SourceHydrator    manifest.Field
		Destination       destination
		SyncPolicy        syncPolicy
		IgnoreDifferences []ignoredFields
	}
}

type destination struct {
	Self, Name, Namespace manifest.Field
	Server                string
}

type syncPolicy struct {
	Automated struct {
		Enabled *bool
		Prune   bool
	}
	SyncOptions              []string
	ManagedNamespaceMetadata manifest.Field
}

// ignoredFields is an entry of ignoreDifferences.
type ignoredFields struct {
	Group, Kind, Name, Namespace string
	JSONPointers                 []string `key:"jsonPointers"`
	JQPathExpressions            []string `key:"jqPathExpressions"`
}

type sourceSpec struct {
	Self, RepoURL, TargetRevision, Chart, Ref manifest.Field

	Dir       manifest.Field `key:"path"`
	Helm      helmOptions
	Kustomize kustomizeOptions
	Directory directoryOptions
	Plugin    manifest.Field
}

type helmOptions struct {
	Self, ReleaseName, Namespace, Values, ValuesObject, Version manifest.Field

	KubeVersion             string
	APIVersions             []string `key:"apiVersions"`
	SkipCRDs                bool     `key:"skipCrds"`
	SkipSchemaValidation    bool
	IgnoreMissingValueFiles bool
	ValueFiles              []manifest.Field
	Parameters              []struct {
		Name        string
		Value       manifest.Field
		ForceString bool
	}
	FileParameters []struct {
		Name string
		File manifest.Field `key:"path"`
	}
}

type kustomizeOptions struct {
	Self, NamePrefix, NameSuffix, Namespace  manifest.Field
	CommonLabels, CommonAnnotations, Version manifest.Field
	Images, Patches, Components              []manifest.Field
	Replicas                                 []struct {
		Self, Count manifest.Field
		Name        string
	}

	IgnoreMissingComponents                           bool
	ForceCommonLabels                                 bool
	LabelWithoutSelector, LabelIncludeTemplates       bool
	ForceCommonAnnotations, CommonAnnotationsEnvsubst bool
}

type directoryOptions struct {
	Self                            manifest.Field
	Recurse, DisableExtensionFilter bool
	Include, Exclude                string
	Jsonnet                         struct {
		TLAs    []jsonnetVariable `key:"tlas"`
		ExtVars []jsonnetVariable
		Libs    []manifest.Field
	}
}

type jsonnetVariable struct {
	Name  string
	Value manifest.Field
	Code  bool
}

type projectObject struct {
	Self manifest.Field
	Spec struct {
		SourceRepos  []string
		Destinations []destinationPattern

		ClusterResourceWhitelist, ClusterResourceBlacklist []kindPattern
		// NamespaceResourceWhitelist permits every kind if it is nil.
		NamespaceResourceWhitelist *[]kindPattern
		NamespaceResourceBlacklist []kindPattern
	}
}

type destinationPattern struct{ Name, Server, Namespace string }

type kindPattern struct{ Group, Kind, Name string }

type applicationSetObject struct {
	Self manifest.Field
	Spec struct {
		GoTemplate              bool
		GoTemplateOptions       []string
		Generators              []manifest.Field
		Template, TemplatePatch manifest.Field
		SyncPolicy              struct {
			ApplicationsSync            string
			PreserveResourcesOnDeletion bool
		}
	}
}

// generatorSpec has the fields of all generators. Each is read only once the parameters of a matrix are in it.
type generatorSpec struct {
	Self, Values, Template manifest.Field

	// list
	Elements     []manifest.Field
	ElementsYaml manifest.Field
	// git
	RepoURL, Revision  manifest.Field
	Directories, Files manifest.Field
	PathParamPrefix    string
	// clusters
	Selector labelSelector
	FlatList bool
	// matrix and merge
	Generators manifest.Field
	MergeKeys  []string
}

type pathPattern struct {
	Pattern manifest.Field `key:"path"`
	Exclude bool
}

type labelSelector struct {
	Self, MatchLabels manifest.Field
	MatchExpressions  []struct {
		Key, Operator string
		Values        []string
	}
}
