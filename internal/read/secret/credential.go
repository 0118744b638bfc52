package secret

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

var (
	credentialName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + credentialWords + `$`) })
	credentialText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + credentialWords + `["']?\s*[=:]\s*\S|://[^/\s]*:[^/\s]*@|PRIVATE KEY-----|\bBearer \S`)
	})
)

const credentialWords = `(pass(word|wd|phrase)?|pwd|secret|token|credentials?|authorization|dsn|connection.?string|(api|access|private|secret|licen[cs]e|account|master|encryption|signing).?key)`

// IsCredentialName reports whether a field or a variable is named like a credential.
func IsCredentialName(name string) bool { return credentialName().MatchString(name) }

// HasCredential reports whether a text looks as if it held one, such as password=x or a URL with a password.
func HasCredential(text string) bool { return credentialText().MatchString(text) }

var (
	// urlPassword captures what comes before a password, the password, and what ends it: an @, or the mark of a cut.
	// Digits before a slash are a port, as in oci://host:5000/image@digest.
	urlPassword = regexp.MustCompile(`(://[^/\s:@"']*:)([^\s/]+|\d*[^\d\s/]\S*)(@)` +
		`|(://[^/\s:@"']*:)(\d*[^\d\s/"][^\s/"]*)(\.\.\.|…)|(://)([\w-]{12,})(@)`)
	urlToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?P<before>[?&][\w-]*(` + credentialWords + `|signature|sig)=)[^\s&"'(]+`)
	})
	assignedCredential = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + credentialWords + `["']?[ \t]*[=:][ \t]*["']?(?P<value>[^\s"';&,]+)`)
	})
)

// WithoutPasswords hides the password or token of each URL in a text, whether or not a Secret holds it.
func WithoutPasswords(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	text = urlPassword.ReplaceAllString(text, "${1}${4}${7}"+Hidden+"${3}${6}${9}")
	return urlToken().ReplaceAllString(text, "${before}"+Hidden)
}

// credentialsIn returns the passwords within a value that is a URL, a connection string or a file of settings.
func credentialsIn(value string) (found []string) {
	if !strings.ContainsAny(value, ":=") {
		return nil
	}
	for _, match := range urlPassword.FindAllStringSubmatch(value, -1) {
		password := match[2] + match[5] + match[8]
		found = append(found, password)
		if plain, err := url.PathUnescape(password); err == nil {
			found = append(found, plain)
		}
	}
	pattern := assignedCredential()
	for _, match := range pattern.FindAllStringSubmatch(value, -1) {
		found = append(found, match[pattern.SubexpIndex("value")])
	}
	return found
}
