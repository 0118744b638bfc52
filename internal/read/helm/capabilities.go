package helm

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/release"
)

// version is the cluster's, or the newest if nothing states it.
func (j *job) version() release.Version {
	if stated := j.env.Cluster.Version; stated != nil {
		return *stated
	}
	return release.Newest.Version()
}

func (j *job) kubeVersion() string {
	if j.KubeVersion != "" {
		return j.KubeVersion
	}
	version := j.version()
	version.Patch = max(version.Patch, 0)
	return "v" + version.String()
}

// apiVersions lists what a real install would find, as GROUP/VERSION and GROUP/VERSION/KIND.
func (j *job) apiVersions() []string {
	if len(j.APIVersions) > 0 {
		return j.APIVersions
	}
	var versions []string
	for _, kind := range j.version().Minor.Kinds() {
		versions = append(versions, kind.APIVersion(), kind.APIVersion()+"/"+kind.Kind)
	}
	for _, kind := range j.env.Cluster.Kinds {
		versions = append(versions, kind.GroupVersion().String(), path.Join(kind.GroupVersion().String(), kind.Kind))
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

var apiName = regexp.MustCompile(`^[\w./-]+$`)

func apiVersionsFlag(versions []string) string {
	return "--api-versions=" + strings.Join(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return !apiName.MatchString(v) }), ",")
}

var quotedAPI = regexp.MustCompile(`"([a-z][\w.-]*/v\d\w*(?:/\w+)?)"`)

// probedAPIs returns the API versions that the templates ask the cluster about by name.
func (j *job) probedAPIs() (versions []string) {
	for _, c := range j.chart.all() {
		for name, data := range c.files {
			if !strings.HasPrefix(name, "templates/") {
				continue
			}
			for line := range bytes.Lines(data) {
				if bytes.Contains(line, []byte("APIVersions")) {
					for _, match := range quotedAPI.FindAllSubmatch(line, -1) {
						versions = append(versions, string(match[1]))
					}
				}
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

func (j *job) probedCustomAPIs() []string {
	return slices.DeleteFunc(j.probedAPIs(), func(version string) bool {
		group, _, _ := strings.Cut(version, "/")
		return release.IsBuiltinGroup(group)
	})
}

// assumedAPIs returns the versions that the templates ask about and the cluster does not serve.
// Helm's own list has every version that Kubernetes ever had, and a flag can only add to it.
func (j *job) assumedAPIs() []string {
	served := j.apiVersions()
	return slices.DeleteFunc(j.probedAPIs(), func(version string) bool { return slices.Contains(served, version) })
}
