package known

import "strings"

// WithoutNameHash removes the suffix that kustomize gives the name of a generated ConfigMap or Secret.
func WithoutNameHash(name string) string {
	const alphabet, length = "2456789bcdfghkmt", 10
	dash := strings.LastIndexByte(name, '-')
	if hash := name[dash+1:]; dash < 0 || len(hash) != length || strings.Trim(hash, alphabet) != "" {
		return name
	}
	return name[:dash]
}
