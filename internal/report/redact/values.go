package redact

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

const (
	// A value shorter than shortestCredential is likely a port or a user's name, which other objects have in plain sight.
	shortestCredential = 8
	// From longerThanWords on, a run of letters is a passphrase, and none of a message's own words.
	longerThanWords = 16
)

// values are those of a sync's Secrets.
type values struct {
	// inMessages leaves out the short ones, and has those that look like words only in quotes.
	all, inMessages *texts
}

func valuesOf(t *target.Sync) values {
	v := values{all: &texts{whole: true}, inMessages: &texts{whole: true}}
	for _, object := range t.OfKind(known.Secret) {
		root := object.Tree()
		for _, field := range root.Get("stringData").Fields() {
			v.add(field.Text)
		}
		for _, field := range root.Get("data").Fields() {
			v.add(field.Text)
			if decoded, err := base64.StdEncoding.DecodeString(field.Text); err == nil {
				v.add(string(decoded))
			}
		}
	}
	v.all.finish()
	v.inMessages.finish()
	return v
}

func (v values) add(value string) {
	value = strings.TrimSpace(value)
	v.all.add(value, anywhere)
	switch {
	case len(value) < shortestCredential || strings.Contains(value, "\n"):
	case isWordLike(value) && (len(value) < longerThanWords || strings.ContainsAny(value, "./:- ")):
		v.inMessages.put(strconv.Quote(value))
	default:
		v.inMessages.add(value, anywhere)
	}
}
