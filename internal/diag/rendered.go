package diag

// RenderedObject is an object as its applier would send it, less any Secret's value.
type RenderedObject struct {
	Clusters []string
	Sync     string
	// Source is the file that it is written in or made from, with the line if that is known.
	Source  string
	Content map[string]any
}
