package variable

import (
	"path"
	"strings"

	"github.com/distribution/reference"
)

// DefaultRegistry is that of an image whose name has none, unless Kyverno is configured otherwise.
const DefaultRegistry = "docker.io"

// Image is the parts of an image's name.
type Image struct{ Registry, Path, Tag, Digest string }

// ParseImage gives an image with neither tag nor digest the tag latest.
func ParseImage(name, defaultRegistry string) (Image, error) {
	first, _, hasSlash := strings.Cut(name, "/")
	isHost := strings.ContainsAny(first, ".:") || first == "localhost" || first != strings.ToLower(first)
	if !hasSlash || !isHost {
		name = defaultRegistry + "/" + name
	}
	parsed, err := reference.Parse(name)
	if err != nil {
		return Image{}, err
	}
	var image Image
	if named, isNamed := parsed.(reference.Named); isNamed {
		image.Registry, image.Path = reference.Domain(named), reference.Path(named)
	}
	if tagged, isTagged := parsed.(reference.Tagged); isTagged {
		image.Tag = tagged.Tag()
	}
	if digested, hasDigest := parsed.(reference.Digested); hasDigest {
		image.Digest = digested.Digest().String()
	}
	if image.Tag == "" && image.Digest == "" {
		image.Tag = "latest"
	}
	return image, nil
}

// String returns the full name, with the digest if there is one and else the tag.
func (i Image) String() string {
	if i.Digest != "" {
		return i.Registry + "/" + i.Path + "@" + i.Digest
	}
	return i.withTag()
}

func (i Image) withTag() string { return i.Registry + "/" + i.Path + ":" + i.Tag }

// Value returns the image as an entry of the variable images.
func (i Image) Value() map[string]any {
	value := map[string]any{
		"registry": i.Registry, "path": i.Path, "name": path.Base(i.Path),
		"reference": i.String(), "referenceWithTag": i.withTag(),
	}
	if i.Tag != "" {
		value["tag"] = i.Tag
	}
	if i.Digest != "" {
		value["digest"] = i.Digest
	}
	return value
}

func normalizeImage(name string) (any, error) {
	image, err := ParseImage(name, DefaultRegistry)
	return image.String(), err
}
