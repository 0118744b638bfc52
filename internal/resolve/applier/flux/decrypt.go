package flux

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// encryptedFile matches a file that SOPS has encrypted, in any of its formats, or one value of an env file.
var encryptedFile = regexp.MustCompile(`mac"?(: "?|=)ENC\[|\[sops\]|^ENC\[`)

// decrypt gives the object the shape that it has once decrypted. Its encrypted values become unknown.
func (e *edit) decrypt() {
	disabled := strings.EqualFold(e.root.Get("metadata", "annotations", known.FluxKustomizeGroup+"/decrypt").Str(), "disabled")
	switch {
	case e.root.At(manifest.AtSOPS).Get("mac").IsSet():
		e.remove(e.root, func(key string) bool { return key == manifest.AtSOPS[0].Key })
		if !disabled {
			e.hide(manifest.PathsWhere(e.root, manifest.IsCiphertext))
		}
	case e.is(known.Secret.Kind) && !disabled:
		e.decryptData()
	}
}

// decryptData is for a Secret that a generator made from encrypted files.
func (e *edit) decryptData() {
	data := e.root.Get("data")
	if data.Get("sops_mac") != nil {
		e.remove(data, func(key string) bool { return strings.HasPrefix(key, "sops_") })
	}
	for _, entry := range data.Fields() {
		if content, err := base64.StdEncoding.DecodeString(entry.Str()); err == nil && encryptedFile.Match(content) {
			e.hide([]diag.Path{diag.At("data", entry.Key)})
		}
	}
}

// hide puts a short placeholder in place of each ciphertext. Different values keep different ones.
func (e *edit) hide(paths []diag.Path) {
	for _, path := range paths {
		node := e.root.At(path)
		node.Text, e.changed = fmt.Sprintf("ENC[%08x]", crc32.ChecksumIEEE([]byte(node.Text))), true
	}
	e.Unknown = slices.Concat(e.Unknown, paths)
}
