package pull

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"sigs.k8s.io/yaml"
)

// logins makes clients that use the user's Helm and Docker logins, each only for its own host.
type logins struct {
	anonymous    *http.Client
	repositories func() ([]repositoryLogin, error)
	registries   func() (credentials.Store, error)
	tokens       auth.Cache
}

func newLogins() *logins {
	return &logins{
		anonymous:    &http.Client{Transport: newTransport()},
		repositories: sync.OnceValues(readRepositoryLogins),
		registries:   sync.OnceValues(readRegistryLogins),
		tokens:       auth.NewCache(),
	}
}

// repositoryLogin is an entry that helm repo add has written.
type repositoryLogin struct {
	URL                       string
	Username, Password        string
	CAFile, CertFile, KeyFile string
	SkipsVerification         bool `json:"insecure_skip_tls_verify"`
}

func readRepositoryLogins() ([]repositoryLogin, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file struct{ Repositories []repositoryLogin }
	if err != nil || yaml.Unmarshal(data, &file) != nil {
		// The parser's words could quote a password.
		return nil, fmt.Errorf("%s cannot be read as Helm's list of repositories", path)
	}
	return file.Repositories, nil
}

// forRepository returns the client for a Helm repository, and for the archives that its index names.
func (l *logins) forRepository(repository *url.URL) (*http.Client, error) {
	all, err := l.repositories()
	for _, login := range all {
		if strings.TrimRight(login.URL, "/") == strings.TrimRight(repository.String(), "/") {
			own, err := login.transport()
			transport := &loggedIn{login: login, origin: repository, own: own, others: l.anonymous.Transport}
			return &http.Client{Transport: transport}, err
		}
	}
	return l.anonymous, err
}

func (r repositoryLogin) transport() (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: r.SkipsVerification}
	if r.CAFile != "" {
		authorities, err := os.ReadFile(r.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(authorities)
	}
	if r.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	transport := newTransport()
	transport.TLSClientConfig = config
	return transport, nil
}

// loggedIn judges each request by itself, so that neither a redirect nor an index takes the login elsewhere.
type loggedIn struct {
	login       repositoryLogin
	origin      *url.URL
	own, others http.RoundTripper
}

// RoundTrip implements http.RoundTripper.
func (t *loggedIn) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.origin.Scheme || request.URL.Host != t.origin.Host {
		return t.others.RoundTrip(request)
	}
	if t.login.Username != "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(t.login.Username, t.login.Password)
	}
	return t.own.RoundTrip(request)
}

func readRegistryLogins() (credentials.Store, error) {
	path := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, err := credentials.NewStore(path, credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

// forRegistry returns the client for a registry. A repository can ask for plain HTTP,
// and must not thereby get a login sent over the network in the clear.
func (l *logins) forRegistry(host string, plainHTTP bool) *auth.Client {
	client := &auth.Client{Client: l.anonymous}
	client.SetUserAgent(userAgent)
	if plainHTTP && !isLoopback(host) {
		return client
	}
	client.Cache = l.tokens
	client.Credential = func(ctx context.Context, host string) (auth.Credential, error) {
		store, err := l.registries()
		if err != nil {
			return auth.EmptyCredential, err
		}
		return credentials.Credential(store)(ctx, host)
	}
	return client
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
