package pull

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/knvet/knvet/internal/read/remote"
)

// maxDownload is the most that one answer of a server may hold.
const maxDownload = 128 << 20

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxDownload>>20)
	errNotHTTP  = errors.New("its URL does not start with https:// or http://")
)

// statusError is an answer other than success. It has none of the server's own words.
type statusError int

func (s statusError) Error() string {
	status := fmt.Sprintf("%d %s", int(s), http.StatusText(int(s)))
	if s == http.StatusUnauthorized || s == http.StatusForbidden {
		return "the server wants a login, or refuses yours (" + status + ")"
	}
	return "the server answers " + status
}

func newTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = 30 * time.Second
	// Some servers call an archive's own compression an encoding, and it must stay as it is.
	transport.DisableCompression = true
	return transport
}

func parseHTTP(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil, errNotHTTP
	}
	return parsed, nil
}

// answer is a server's successful response.
type answer struct {
	data   []byte
	isPage bool
}

func get(ctx context.Context, client *http.Client, address string) (answer, error) {
	if _, err := parseHTTP(address); err != nil {
		return answer{}, err
	}
	return retry(ctx, func() (answer, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return answer{}, withoutURL(err)
		}
		request.Header.Set("User-Agent", userAgent)
		response, err := client.Do(request)
		if err != nil {
			return answer{}, withoutURL(err)
		}
		defer func() { _ = response.Body.Close() }()
		return readAnswer(response)
	})
}

const userAgent = "knvet"

func readAnswer(response *http.Response) (answer, error) {
	switch {
	case response.StatusCode != http.StatusOK:
		return answer{}, statusError(response.StatusCode)
	case response.ContentLength > maxDownload:
		return answer{}, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(data) > maxDownload {
		return answer{}, errTooLarge
	}
	return answer{data: data, isPage: strings.HasPrefix(http.DetectContentType(data), "text/html")}, err
}

// withoutURL returns the cause of a failed request. Its URL may hold a token, above all after a redirect.
func withoutURL(err error) error {
	if failure, hasURL := errors.AsType[*url.Error](err); hasURL {
		return failure.Err
	}
	return err
}

// file fetches a File. It sends no login but that of the URL, as kustomize does.
func (f *Fetcher) file(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	got, err := get(ctx, f.logins.anonymous, ref.URL)
	status, _ := errors.AsType[statusError](err)
	isGone := status == http.StatusNotFound || status == http.StatusGone
	isNoFile := got.isPage || status != 0 && !isTransient(status)
	switch {
	case isGone || ref.MayBeRepository && isNoFile:
		return remote.Record{}, &remote.NotFoundError{
			Problem: "the server has no file " + ref.Address(), Help: "correct the URL",
		}
	case err != nil:
		return remote.Record{}, err
	}
	return f.cache.putFile(ref, "", got.data)
}
