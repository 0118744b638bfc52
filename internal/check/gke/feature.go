// Package gke knows which published defects of GKE a version has, and what in
// a package meets them.
package gke

// Features are the tokens of the gke-features setting, less "none".
var Features = []string{
	"autopilot", "threat-detection", "network-policy", "image-streaming", "kms",
	"dataplane-v2", "intranode-visibility", "workload-identity", "legacy-network",
	"multi-nic", "no-subsetting", "ubuntu-nodes", "windows-nodes",
}
