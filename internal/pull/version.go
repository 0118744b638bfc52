package pull

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/knvet/knvet/internal/read/remote"
)

func isExactVersion(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

// newest returns the highest of the versions that a range allows, or "".
func newest(versions []string, allowed string) (chosen string) {
	constraint, err := semver.NewConstraint(cmp.Or(allowed, "*"))
	if err != nil {
		return ""
	}
	var highest *semver.Version
	for _, text := range versions {
		version, err := semver.NewVersion(text)
		if err == nil && constraint.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			chosen, highest = text, version
		}
	}
	return chosen
}

// choose returns the version that a Ref leads to, of those that the server lists.
func choose(ref remote.Ref, versions []string) (string, error) {
	if ref.Filter != "" {
		filter, err := regexp.Compile(ref.Filter)
		if err != nil {
			return "", fmt.Errorf("its filter of tags is invalid: %w", err)
		}
		versions = slices.DeleteFunc(slices.Clone(versions), func(tag string) bool { return !filter.MatchString(tag) })
	}
	if slices.Contains(versions, ref.Version) {
		return ref.Version, nil
	}
	if chosen := newest(versions, ref.Version); chosen != "" {
		return chosen, nil
	}
	return "", lacks(ref, "version "+cmp.Or(ref.Version, "that is a release"), versions)
}

// lacks says that a server has no such version, tag or commit.
func lacks(ref remote.Ref, what string, versions []string) *remote.NotFoundError {
	help := "correct it, or run knvet pull again if it has been published since"
	if latest := newest(versions, ""); latest != "" {
		help = "the newest is " + latest + "; " + help
	}
	return &remote.NotFoundError{Problem: ref.Address() + " has no " + what, Help: help, OfVersion: true}
}

// releases returns the tags of the form v1.2.3 or 1.2.3. Others, such as a date, could pass for a higher version.
func releases(tags []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !isExactVersion(tag) })
}
