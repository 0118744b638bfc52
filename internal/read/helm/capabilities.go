package helm

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/release"
)

// version is the cluster's, or the newest if nothing states it.
func (j *job) version() release.Version {
	if stated := j.cluster.Version; stated != nil {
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
	add := func(kind schema.GroupVersionKind) {
		versions = append(versions, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	minor := j.version().Minor
	for _, kind := range slices.Concat(minor.Kinds(), minor.Enabled(j.cluster.APIs)) {
		add(kind.GVK())
	}
	// To list every CRD at hand would mean to parse them all.
	for _, probed := range j.probedCustomAPIs() {
		if group, _, _ := strings.Cut(probed, "/"); j.cluster.CustomKinds != nil {
			for _, kind := range j.cluster.CustomKinds(group) {
				add(kind)
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

var apiName = regexp.MustCompile(`^[\w./-]+$`)

func apiVersionsFlag(versions []string) string {
	return "--api-versions=" + strings.Join(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return !apiName.MatchString(v) }), ",")
}

var quotedAPI = regexp.MustCompile(`"([a-z][\w.-]*/v\d\w*(?:/\w+)?)"`)

// probeWords mark a line that may ask about an API: directly, by a helper, or through a variable.
var probeWords = []string{"APIVersions", "apiVersions", ".Has "}

// probedAPIs returns the API versions that the templates ask the cluster about by name.
func (j *job) probedAPIs() (versions []string) {
	for _, c := range j.chart.all() {
		for name, data := range c.files {
			if !strings.HasPrefix(name, "templates/") {
				continue
			}
			for line := range bytes.Lines(data) {
				if slices.ContainsFunc(probeWords, func(word string) bool { return bytes.Contains(line, []byte(word)) }) {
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
