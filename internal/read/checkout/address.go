package checkout

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// Address is a repository's URL without what its spellings differ in: the
// scheme, the user, the port, the case and a final .git.
type Address struct{ host, path string }

// ParseAddress reads a URL, or scp's user@host:path. It returns false for a
// local path, and for text with a placeholder in it.
func ParseAddress(text string) (Address, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if !strings.Contains(text, "://") {
		if host, path, isSCP := strings.Cut(text, ":"); isSCP && len(host) > 1 && !strings.Contains(host, "/") {
			text = host + "/" + path
		} else if first, _, _ := strings.Cut(text, "/"); !strings.Contains(strings.Trim(first, "."), ".") {
			return Address{}, false
		}
		text = "ssh://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || strings.ContainsAny(text, "${<") {
		return Address{}, false
	}
	host := parsed.Hostname()
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, prefix)
	}
	// Azure DevOps and Bitbucket put these in one spelling and not in the other.
	parts := slices.DeleteFunc(strings.Split(parsed.Path, "/"), func(part string) bool {
		return part == "" || part == "v3" || part == "_git" || part == "scm"
	})
	return Address{host, strings.TrimSuffix(strings.Join(parts, "/"), ".git")}, true
}

// Same reports whether both name one repository. A host without a dot is taken for an SSH alias of any other.
func (a Address) Same(b Address) bool {
	return a.path == b.path && (a.host == b.host || !strings.Contains(a.host, ".") || !strings.Contains(b.host, "."))
}

// SameName reports whether both repositories have one name, whatever their host and owner, as a fork has.
func (a Address) SameName(b Address) bool { return a.Name() == b.Name() }

// Name is the repository's own name, without its host and owner.
func (a Address) Name() string { return path.Base(a.path) }

// String holds no credential, so it may be shown.
func (a Address) String() string { return a.host + "/" + a.path }
