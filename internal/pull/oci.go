package pull

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	registry "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/knvet/knvet/internal/read/remote"
)

const (
	ociScheme      = "oci://"
	chartMediaType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	maxTags        = 200_000
)

// image is one Ref in a registry.
type image struct {
	ref        remote.Ref
	repository *registry.Repository
	logins     *logins
	// resolved is the tag or digest that led to the layers.
	resolved string
	layers   []ocispec.Descriptor
}

func (f *Fetcher) chartInRegistry(ctx context.Context, ref remote.Ref) (record remote.Record, _ error) {
	m, err := f.openImage(ctx, ref)
	if err != nil {
		return record, err
	}
	// A chart may have its provenance as another layer.
	layer := m.layers[max(0, slices.IndexFunc(m.layers, hasMediaType(chartMediaType)))]
	_, digest, _ := strings.Cut(string(layer.Digest), ":")
	record = remote.Record{Content: remote.ContentName(ref, digest), Digest: digest, Resolved: m.resolved}
	if f.cache.Has(record) {
		return record, nil
	}
	data, err := m.read(ctx, layer)
	if err != nil {
		return record, err
	}
	return f.putChart(ref, m.resolved, data)
}

func (f *Fetcher) artifact(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	m, err := f.openImage(ctx, ref)
	if err != nil {
		return remote.Record{}, err
	}
	if ref.MediaType != remote.AllLayers {
		m.layers = m.layers[:1]
	}
	var id strings.Builder
	dropsDir := ref.ChartAtTop && m.layers[0].MediaType == chartMediaType
	fmt.Fprint(&id, dropsDir)
	for _, layer := range m.layers {
		id.WriteString(string(layer.Digest))
	}
	return f.cache.putTree(ref, id.String(), m.resolved, func(u *unpacker) error {
		u.dropsDir = dropsDir
		for _, layer := range m.layers {
			data, err := m.read(ctx, layer)
			if err != nil {
				return err
			}
			if err := u.tarball(data); err != nil {
				return err
			}
		}
		return nil
	})
}

func hasMediaType(mediaType string) func(ocispec.Descriptor) bool {
	return func(layer ocispec.Descriptor) bool { return layer.MediaType == mediaType }
}

// openImage finds the layers of a Ref. There is at least one.
func (f *Fetcher) openImage(ctx context.Context, ref remote.Ref) (*image, error) {
	repository, err := registry.NewRepository(strings.TrimSuffix(strings.TrimPrefix(ref.Address(), ociScheme), "/"))
	if err != nil {
		return nil, errors.New("its URL is not that of a repository in a registry")
	}
	m := &image{ref: ref, repository: repository, logins: f.logins}
	m.connect(ref.PlainHTTP)
	err = m.resolve(ctx)
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(repository.Reference.Registry) {
		// Helm and Docker take a registry on this machine without TLS.
		m.connect(true)
		err = m.resolve(ctx)
	}
	if err != nil {
		return nil, err
	}
	if len(m.layers) == 0 {
		return nil, errors.New("its manifest has no layer")
	}
	if ref.MediaType == "" || ref.MediaType == remote.AllLayers {
		return m, nil
	}
	i := slices.IndexFunc(m.layers, hasMediaType(ref.MediaType))
	if i < 0 {
		return nil, lacks(ref, "layer of the media type "+ref.MediaType+" in "+m.resolved, nil)
	}
	m.layers = m.layers[i : i+1]
	return m, nil
}

func (m *image) connect(plainHTTP bool) {
	m.repository.PlainHTTP = plainHTTP
	m.repository.Client = m.logins.forRegistry(m.repository.Reference.Registry, plainHTTP)
}

// resolve reads the manifest of the digest, tag or range that the Ref names.
func (m *image) resolve(ctx context.Context) error {
	fixed := cmp.Or(m.ref.Digest, m.repository.Reference.Reference, m.ref.Revision)
	if fixed == "" && m.ref.Version == "" && m.ref.Kind == remote.Artifact {
		fixed = "latest"
	}
	if fixed != "" || isExactVersion(m.ref.Version) {
		if err := m.readManifest(ctx, cmp.Or(fixed, m.ref.Version)); !errors.Is(err, errdef.ErrNotFound) {
			return err
		}
	}
	// Some registries answer 404 for all that needs a login, so only their list of tags proves that one is absent.
	tags, err := m.tags(ctx)
	switch {
	case err != nil:
		return err
	case fixed != "":
		return lacks(m.ref, "tag or digest "+fixed, releases(tags))
	case !slices.Contains(tags, m.ref.Version):
		tags = releases(tags)
	}
	version, err := choose(m.ref, tags)
	if err != nil {
		return err
	}
	return m.readManifest(ctx, version)
}

func (m *image) readManifest(ctx context.Context, reference string) error {
	data, err := askRegistry(ctx, func() ([]byte, error) {
		// A tag cannot hold the + of a version, so Helm writes _.
		tag := strings.ReplaceAll(reference, "+", "_")
		_, data, err := oras.FetchBytes(ctx, m.repository, tag, oras.DefaultFetchBytesOptions)
		return data, err
	})
	if err != nil {
		return err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(data, &manifest); err != nil {
		return errors.New("what the registry sent is no manifest")
	}
	m.resolved, m.layers = reference, manifest.Layers
	return nil
}

func (m *image) tags(ctx context.Context) ([]string, error) {
	return askRegistry(ctx, func() (all []string, _ error) {
		err := m.repository.Tags(ctx, "", func(page []string) error {
			for _, tag := range page {
				all = append(all, strings.ReplaceAll(tag, "_", "+"))
			}
			if len(all) > maxTags {
				return fmt.Errorf("it has more than the limit of %d tags", maxTags)
			}
			return nil
		})
		return all, err
	})
}

// read returns a layer, once its size and digest are checked.
func (m *image) read(ctx context.Context, layer ocispec.Descriptor) ([]byte, error) {
	if layer.Size > maxDownload {
		return nil, errTooLarge
	}
	if err := layer.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("its manifest names a layer wrongly: %w", err)
	}
	return askRegistry(ctx, func() ([]byte, error) { return content.FetchAll(ctx, m.repository.Blobs(), layer) })
}

// askRegistry retries a request, and words its failure as that of any other server.
func askRegistry[T any](ctx context.Context, request func() (T, error)) (T, error) {
	return retry(ctx, func() (T, error) {
		result, err := request()
		if response, answered := errors.AsType[*errcode.ErrorResponse](err); answered {
			return result, statusError(response.StatusCode)
		}
		if errors.Is(err, auth.ErrBasicCredentialNotFound) {
			return result, statusError(http.StatusUnauthorized)
		}
		return result, withoutURL(err)
	})
}
