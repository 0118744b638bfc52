package pull

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/support/nearest"
)

// index is what knvet reads of a Helm repository's index.yaml.
type index struct {
	APIVersion string `yaml:"apiVersion"`
	Entries    map[string][]indexEntry

	client *http.Client
	// base is where relative URLs start.
	base *url.URL
}

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

func (f *Fetcher) readIndex(ctx context.Context, address string) (*index, error) {
	repository, err := parseHTTP(address)
	if err != nil {
		return nil, errors.New("its repository is not an https, http or oci URL")
	}
	found := &index{base: repository.JoinPath("index.yaml")}
	if found.client, err = f.logins.forRepository(repository); err != nil {
		return nil, err
	}
	// A 404 proves nothing here: a private repository gives it to strangers.
	got, err := get(ctx, found.client, found.base.String())
	if err != nil {
		return nil, fmt.Errorf("its index.yaml: %w", err)
	}
	if yaml.Unmarshal(got.data, found) != nil || found.APIVersion == "" {
		return nil, errors.New("its index.yaml is not the index of a Helm repository")
	}
	return found, nil
}

func (x *index) find(ref remote.Ref) (indexEntry, error) {
	entries := x.Entries[ref.Name]
	if len(entries) == 0 {
		missing := lacks(remote.Ref{URL: ref.URL}, "chart "+ref.Name, nil)
		missing.OfVersion = false
		if _, isListed := x.Entries[ref.Name]; isListed {
			missing.Help = "its index has the name, but no version; publish one, or name another chart"
		} else if meant, near := nearest.To(ref.Name, slices.Sorted(maps.Keys(x.Entries))); near {
			missing.Help = "did you mean " + meant + "?"
		}
		return indexEntry{}, missing
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	version, err := choose(ref, versions)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, version)], nil
}

// locate returns the URL of an entry's archive.
func (x *index) locate(entry indexEntry) (*url.URL, error) {
	if len(entry.URLs) == 0 {
		return nil, errors.New("the index gives no URL for it")
	}
	location, err := x.base.Parse(entry.URLs[0])
	if err != nil {
		return nil, errors.New("the index gives an invalid URL for it")
	}
	if location.Host == x.base.Host && location.RawQuery == "" {
		// The repository's own query may be its token.
		location.RawQuery = x.base.RawQuery
	}
	return location, nil
}

func (f *Fetcher) chartInRepository(ctx context.Context, ref remote.Ref) (record remote.Record, _ error) {
	x, err := f.indexes.Get(ref.URL, func() (*index, error) { return f.readIndex(ctx, ref.URL) })
	if err != nil {
		return record, err
	}
	entry, err := x.find(ref)
	if err != nil {
		return record, err
	}
	location, err := x.locate(entry)
	if err != nil {
		return record, err
	}
	if strings.HasPrefix(location.String(), ociScheme) {
		return f.chartInRegistry(ctx, remote.Ref{Kind: remote.Chart, URL: location.String(), Version: entry.Version})
	}
	digest := strings.ToLower(strings.TrimPrefix(entry.Digest, "sha256:"))
	record = remote.Record{Content: remote.ContentName(ref, digest), Digest: digest, Resolved: entry.Version}
	if digest != "" && f.cache.Has(record) {
		return record, nil
	}
	got, err := get(ctx, x.client, location.String())
	switch {
	case err != nil:
		return record, fmt.Errorf("its archive: %w", err)
	case digest != "" && digest != remote.Digest(got.data):
		return record, errors.New("its archive does not have the digest that the index gives")
	}
	return f.putChart(ref, entry.Version, got.data)
}

func (f *Fetcher) putChart(ref remote.Ref, version string, data []byte) (remote.Record, error) {
	if err := checkChart(data); err != nil {
		return remote.Record{}, err
	}
	return f.cache.putFile(ref, version, data)
}
