package flux

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// encryptedFile matches a file that SOPS has encrypted, in any of its formats, or one value of an env file.
var encryptedFile = regexp.MustCompile(`mac"?(: "?|=)ENC\[|\[sops\]|^ENC\[`)

// decrypt gives the object the shape that it has once decrypted. Its encrypted values become unknown.
func (e *edit) decrypt() {
	annotation := e.root.Get("metadata", "annotations", known.FluxKustomizeGroup+"/decrypt")
	disabled := strings.EqualFold(annotation.Str(), "disabled")
	switch {
	case e.root.At(manifest.AtSOPS).Get("mac").IsSet():
		e.remove(e.root, func(key string) bool { return key == manifest.AtSOPS[0].Key })
		if !disabled {
			encrypted := manifest.PathsWhere(e.root, manifest.IsCiphertext)
			e.hide(encrypted)
			e.Unknown = append(e.Unknown, itemsOfPatch(e.root, encrypted)...)
		}
	case e.is(known.Secret.Kind) && !disabled:
		e.decryptData()
	}
}

// mergeKeys are the fields by which a patch finds an item of a list.
var mergeKeys = []string{"name", "mountPath", "containerPort", "port", "ip"}

// itemsOfPatch returns the items whose merge key is encrypted, in a list where another item's is not. They come from
// an encrypted patch, which Flux decrypts before the build, so each may be a part of one of the others.
func itemsOfPatch(root *tree.Node, encrypted []diag.Path) (items []diag.Path) {
	for _, path := range encrypted {
		last := len(path) - 1
		if last < 2 || !path[last-1].InList || !slices.Contains(mergeKeys, path[last].Key) {
			continue
		}
		if slices.ContainsFunc(root.At(path[:last-1]).Items(), func(item tree.Node) bool {
			return !manifest.IsCiphertext(item.Get(path[last].Key))
		}) {
			items = append(items, path[:last])
		}
	}
	return items
}

// failsOnEncryptedPatch reports whether a build has failed at a patch whose text only Flux can read.
func failsOnEncryptedPatch(files workspace.FS, output *render.Output) bool {
	f := output.Failure
	lines := bytes.Split(f.Doc.Data, []byte("\n"))
	entry := bytes.Join(lines[min(max(int(f.At.Line)-1, 0), len(lines)):min(int(f.At.Line)+1, len(lines))], nil)
	return slices.ContainsFunc(output.Inputs, func(input string) bool {
		if input != f.Doc.File.Absolute && !bytes.Contains(entry, []byte(filepath.Base(input))) {
			return false
		}
		data, _ := files.ReadFile(input)
		root, _, _ := tree.Parse(data, tree.YAML12)
		return manifest.IsEncrypted(root) && (manifest.IsCiphertext(root.At(diag.AtKind)) ||
			manifest.IsCiphertext(root.At(diag.AtName)) || manifest.IsCiphertext(root.Get("data")))
	})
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
