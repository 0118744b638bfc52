// Package outcome compares what knvet says that an apply brings about with what the real programs do.
package outcome
