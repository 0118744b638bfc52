package argocd

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/knvet/knvet/internal/read/scan"
)

// versionMention matches Argo CD's image, and its manifests as a remote base or file.
var versionMention = regexp.MustCompile(
	`argoproj/(?:argocd:|argo-cd/(?:refs/tags/)?|argo-cd\S*[?&](?:ref|version)=)v(\d+\.\d+\.\d+)`)

// versionsShown returns the releases of Argo CD that a repository names. With none, the newest is assumed.
func versionsShown(passages func(word string) []scan.Passage) (versions []*version.Version) {
	for _, passage := range passages("argoproj/argo") {
		for _, match := range versionMention.FindAllStringSubmatch(passage.Text, -1) {
			if parsed, err := version.ParseGeneric(match[1]); err == nil {
				versions = append(versions, parsed)
			}
		}
	}
	return versions
}

// reconcilesServerSide reports whether a release runs kubectl auth reconcile before a server-side apply too.
// That ended with 3.3.13 and 3.4.5.
func reconcilesServerSide(v *version.Version) bool {
	fixed := version.MajorMinor(3, 3).WithPatch(13)
	if v.Major() == 3 && v.Minor() == 4 {
		fixed = version.MajorMinor(3, 4).WithPatch(5)
	}
	return v.LessThan(fixed)
}

// tracksByLabel reports whether Argo CD marks objects with a label that has the whole name of their Application.
// That was the default before 3.0.
func (argo *instance) tracksByLabel() bool {
	const key = "application.resourceTrackingMethod"
	config := argo.config()
	if config.sets(key, "annotation") {
		return false
	}
	if config.sets(key, "label") {
		return true
	}
	versions := versionsShown(argo.Passages)
	isNewer := func(v *version.Version) bool { return v.Major() >= 3 }
	return config.isAtHand() && len(versions) > 0 && !slices.ContainsFunc(versions, isNewer)
}
