// Package helm holds knvet to the real helm: against a real API server, and against registries on loopback.
package helm
