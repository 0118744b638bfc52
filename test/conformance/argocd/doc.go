// Package argocd compares knvet with a real Argo CD. Its tests need the build tag conformance, and Linux.
package argocd
