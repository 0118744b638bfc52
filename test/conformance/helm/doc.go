// Package helm holds knvet to the real helm: its output to helm template, and its verdicts to helm install.
package helm
