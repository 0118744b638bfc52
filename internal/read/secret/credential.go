package secret

import (
	"regexp"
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
