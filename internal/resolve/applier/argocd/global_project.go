package argocd

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/support/memo"
)

// globalProject is an entry of the setting globalProjects: a project whose lists others inherit.
type globalProject struct {
	ProjectName   string               `json:"projectName"`
	LabelSelector metav1.LabelSelector `json:"labelSelector"`
}

// globalProjects returns false if the setting may have entries that cannot be read.
func (c config) globalProjects(shared *memo.Scope) (all []globalProject, isKnown bool) {
	const key = "globalProjects"
	for _, data := range c.data {
		text := data.Get(key).Str()
		entries := memo.In[string, *[]globalProject](shared).Get(text, func() *[]globalProject {
			return parseGlobalProjects(text)
		})
		if entries == nil {
			return nil, false
		}
		all = append(all, *entries...)
	}
	return all, len(all) > 0 || !c.sets(key, "")
}

// parseGlobalProjects returns nil for a text that is no list of them.
func parseGlobalProjects(text string) *[]globalProject {
	var entries []globalProject
	if yaml.Unmarshal([]byte(text), &entries) != nil {
		return nil
	}
	return &entries
}

// addGlobalProjects gives projects what they inherit. It returns false if that is not known.
func (argo *instance) addGlobalProjects(heirs projects) bool {
	entries, isKnown := argo.config().globalProjects(argo.Memo())
	for _, entry := range entries {
		selector, err := metav1.LabelSelectorAsSelector(&entry.LabelSelector)
		if err != nil {
			continue
		}
		for _, heir := range heirs {
			if object := heir.Self.Owner; object.Name == entry.ProjectName || !selector.Matches(labels.Set(object.Labels())) {
				continue
			}
			global := argo.projectsNamed(entry.ProjectName)
			if len(global) != 1 {
				return false
			}
			heir.inherit(global[0])
		}
	}
	return isKnown
}

func (p *projectObject) inherit(global *projectObject) {
	own, other := &p.Spec, global.Spec
	own.SourceRepos = slices.Concat(own.SourceRepos, other.SourceRepos)
	own.Destinations = slices.Concat(own.Destinations, other.Destinations)
	own.ClusterResourceWhitelist = slices.Concat(own.ClusterResourceWhitelist, other.ClusterResourceWhitelist)
	own.ClusterResourceBlacklist = slices.Concat(own.ClusterResourceBlacklist, other.ClusterResourceBlacklist)
	own.NamespaceResourceBlacklist = slices.Concat(own.NamespaceResourceBlacklist, other.NamespaceResourceBlacklist)
	if other.NamespaceResourceWhitelist == nil || len(*other.NamespaceResourceWhitelist) == 0 {
		return
	}
	kinds := *other.NamespaceResourceWhitelist
	if own.NamespaceResourceWhitelist != nil {
		kinds = slices.Concat(*own.NamespaceResourceWhitelist, kinds)
	}
	own.NamespaceResourceWhitelist = &kinds
}
