// Package conformance compares knvet's verdicts with those of real API servers.
// Its tests need the build tag conformance: see docs/conformance.md.
package conformance
