package gke

import (
	"slices"

	"github.com/knvet/knvet/internal/kube/release"
)

// Cluster is what the user has said of the cluster.
type Cluster struct {
	ControlPlane, Nodes release.Version
	// Features is nil if they are unknown.
	Features []string
}

// IsGKE reports whether a version or the features say that the cluster is one of GKE.
func (c Cluster) IsGKE() bool {
	return c.ControlPlane.Build != release.Unstated || c.Nodes.Build != release.Unstated || c.Features != nil
}

// ApplicableAdvisory is an advisory that holds for a cluster, if a package shows its trigger.
type ApplicableAdvisory struct {
	*Advisory
	// subject names the version that has the defect.
	subject  string
	version  release.Version
	exposure exposure
	// assumed are the features that the defect needs and the cluster may lack.
	assumed []string
}

// Applicable returns the advisories that hold for the cluster. There are none, and
// nothing is loaded, unless it is one of GKE.
func (c Cluster) Applicable() []ApplicableAdvisory {
	if !c.IsGKE() {
		return nil
	}
	var advisories []ApplicableAdvisory
	for _, advisory := range Load().Advisories {
		if applicable := c.applicable(advisory); applicable.exposure != unaffected && c.mayHaveFeatures(advisory) {
			advisories = append(advisories, applicable)
		}
	}
	return advisories
}

func (c Cluster) applicable(a *Advisory) ApplicableAdvisory {
	plane := ApplicableAdvisory{Advisory: a, subject: "GKE " + c.ControlPlane.String(), version: c.ControlPlane,
		exposure: a.exposureOf(c.ControlPlane)}
	if c.Features == nil {
		plane.assumed = a.Features
	}
	if c.Nodes == c.ControlPlane || a.Runs == ControlPlane {
		return plane
	}
	nodes := plane
	nodes.subject, nodes.version, nodes.exposure = "GKE node version "+c.Nodes.String(), c.Nodes, a.exposureOf(c.Nodes)
	switch {
	case a.Runs == Nodes:
		return nodes
	case plane.exposure == unaffected:
		nodes.exposure = nodes.exposure.and(unaffected)
		return nodes
	}
	plane.exposure = plane.exposure.and(nodes.exposure)
	return plane
}

func (c Cluster) mayHaveFeatures(a *Advisory) bool {
	// What nearly every package shows is too little to go on without the feature being named.
	if c.Features == nil && triggers()[a.Trigger].spread != everywhere {
		return true
	}
	return !slices.ContainsFunc(a.Features, func(feature string) bool { return !slices.Contains(c.Features, feature) })
}
