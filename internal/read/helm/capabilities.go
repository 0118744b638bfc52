package helm

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/support/memo"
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
func (j *job) apiVersions(probed []string) []string {
	if len(j.APIVersions) > 0 {
		return j.APIVersions
	}
	versions := slices.Clone(builtinAPIs(j.version().Minor, j.cluster.APIs))
	// To list every known CRD would mean to parse them all.
	for _, api := range probed {
		if group, _, _ := strings.Cut(api, "/"); j.cluster.CustomKinds != nil {
			for _, kind := range j.cluster.CustomKinds(group) {
				versions = append(versions, apiNames(kind)...)
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// apiNames returns the two names by which a chart may ask for a kind.
func apiNames(kind schema.GroupVersionKind) []string {
	version := kind.GroupVersion().String()
	return []string{version, version + "/" + kind.Kind}
}

type apiServer struct {
	minor   release.Minor
	enabled string
}

var builtinAPIsOf memo.Map[apiServer, []string]

// builtinAPIs returns a sorted list, which its callers share.
func builtinAPIs(minor release.Minor, enabled release.APIs) []string {
	return builtinAPIsOf.Get(apiServer{minor, strings.Join(enabled, ",")}, func() (names []string) {
		for _, kind := range slices.Concat(minor.Kinds(), minor.Enabled(enabled)) {
			names = append(names, apiNames(kind.GVK())...)
		}
		slices.Sort(names)
		return slices.Compact(names)
	})
}

var quotedAPI = regexp.MustCompile(`"([a-z][\w.-]*/v\d\w*(?:/\w+)?)"`)

// probeWords mark a line that may ask about an API: directly, by a helper, or through a variable.
var probeWords = []string{"APIVersions", "apiVersions", ".Has "}

// probedAPIs returns the versions of custom resources that the templates ask the cluster about by name.
func (j *job) probedAPIs() (versions []string) {
	for _, c := range j.chart.all() {
		versions = append(versions, c.probed...)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

func probedIn(template []byte) (versions []string) {
	for _, word := range probeWords {
		for line := range linesWith(template, word) {
			for _, match := range quotedAPI.FindAllSubmatch(line, -1) {
				if group, _, _ := strings.Cut(string(match[1]), "/"); !release.IsBuiltinGroup(group) {
					versions = append(versions, string(match[1]))
				}
			}
		}
	}
	return versions
}

func linesWith(text []byte, word string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := bytes.Index(text, []byte(word)); at >= 0; at = bytes.Index(text, []byte(word)) {
			var line []byte
			line, text, _ = bytes.Cut(text[bytes.LastIndexByte(text[:at], '\n')+1:], []byte("\n"))
			if !yield(line) {
				return
			}
		}
	}
}
