// Package gke knows which published defects of GKE a version has, and what in
// a package meets them.
package gke
