// Package cluster runs a real etcd and kube-apiserver on loopback for the
// length of a test. There are no nodes, and no controllers unless a test asks for some.
//
// KNVET_CONFORMANCE_RELEASES lists the releases to test. The programs come from
// conda-forge by micromamba, or else are built from source, unless KNVET_CONFORMANCE_SERVERS
// names a directory that holds etcd and, for each release, kube-apiserver-1.NN; and kube-controller-manager-1.34.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/knvet/knvet/internal/kube/release"
)

const (
	loopback = "127.0.0.1"
	// patience bounds every wait. It is long because the machine may be busy.
	patience = 5 * time.Minute
)

// statefulAdmission are the plugins that read the cluster's state or call out.
// Without NamespaceLifecycle no namespace has to exist.
var statefulAdmission = []string{
	"DefaultIngressClass", "DefaultStorageClass", "LimitRanger", "MutatingAdmissionWebhook", "NamespaceLifecycle",
	"PersistentVolumeClaimResize", "PodSecurity", "Priority", "ResourceQuota", "RuntimeClass", "ServiceAccount",
	"ValidatingAdmissionWebhook",
}

// Options vary a server. With none, it checks each object by itself.
type Options struct {
	// Admission turns plugins on, such as PodSecurity, LimitRanger or NamespaceLifecycle.
	// ValidatingAdmissionPolicy is on in every release that has it on by default.
	Admission []string
	// RBAC checks permissions. Config is an administrator's, who may impersonate others.
	RBAC bool
	// Controllers names those of kube-controller-manager to run, which only a packaged release has.
	Controllers []string
	// Flags are added to those of kube-apiserver.
	Flags []string
}

// Cluster is a running server.
type Cluster struct {
	Release release.Minor
	// Config has no client-side rate limit and prints no warnings.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same credentials.
	Kubeconfig string

	discovery *discovery.DiscoveryClient
	// resources holds only what is served, since a CRD may add a kind later.
	resources sync.Map
}

// Start returns a server that is ready, or fails the test. The server stops when the test ends.
func Start(t testing.TB, minor release.Minor, options Options) *Cluster {
	t.Helper()
	etcd, apiserver, err := programs(minor)
	require.NoError(t, err)
	dir, ports := t.TempDir(), freePorts(t, 3)
	clientURL, peerURL := "http://"+loopback+":"+ports[0], "http://"+loopback+":"+ports[1]

	c := &Cluster{Release: minor, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	c.writeCredentials(t, dir, "https://"+loopback+":"+ports[2])
	c.awaitReady(t,
		spawn(t, dir, etcd, "--data-dir=etcd", "--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
			"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL),
		spawn(t, dir, apiserver, append(options.flags(), "--etcd-servers="+clientURL, "--secure-port="+ports[2])...))

	info, err := c.discovery.ServerVersion()
	require.NoError(t, err)
	version, err := release.ParseVersion(info.GitVersion)
	require.NoError(t, err)
	require.Equal(t, minor, version.Minor, "the release of %s", apiserver)
	// Some releases make it late, or not at all.
	c.Install(t, "{apiVersion: v1, kind: Namespace, metadata: {name: default}}")
	if len(options.Controllers) > 0 {
		spawn(t, dir, filepath.Join(filepath.Dir(apiserver), strings.Replace(filepath.Base(apiserver), "apiserver", "controller-manager", 1)),
			"--kubeconfig="+c.Kubeconfig, "--controllers="+strings.Join(options.Controllers, ","), "--leader-elect=false", "--secure-port=0")
	}
	return c
}

func (o Options) flags() []string {
	authorization := "AlwaysAllow"
	if o.RBAC {
		authorization = "RBAC"
	}
	off := slices.DeleteFunc(slices.Clone(statefulAdmission), func(plugin string) bool { return slices.Contains(o.Admission, plugin) })
	return append([]string{
		"--bind-address=" + loopback, "--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--cert-dir=.",
		"--token-auth-file=tokens.csv", "--anonymous-auth=false", "--authorization-mode=" + authorization,
		"--service-account-issuer=https://" + loopback, "--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key",
		"--allow-privileged=true", "--service-cluster-ip-range=10.96.0.0/12",
		"--enable-admission-plugins=" + strings.Join(o.Admission, ","), "--disable-admission-plugins=" + strings.Join(off, ","),
	}, o.Flags...)
}

// writeCredentials makes a certificate of its own for each server, so that a
// client never talks to another program that took the port.
func (c *Cluster) writeCredentials(t testing.TB, dir, address string) {
	t.Helper()
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	require.NoError(t, err)
	token := rand.Text()
	require.NoError(t, errors.Join(
		cert.WriteCert(filepath.Join(dir, "tls.crt"), certificate),
		keyutil.WriteKey(filepath.Join(dir, "tls.key"), key),
		os.WriteFile(filepath.Join(dir, "tokens.csv"), []byte(token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: address, CertificateAuthorityData: certificate}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
			Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
			CurrentContext: "test",
		}, c.Kubeconfig),
	))
	c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	require.NoError(t, err)
	c.Config.QPS, c.Config.Timeout, c.Config.WarningHandler = -1, patience, rest.NoWarnings{}
	c.discovery, err = discovery.NewDiscoveryClientForConfig(c.Config)
	require.NoError(t, err)
}

func (c *Cluster) awaitReady(t testing.TB, etcd, apiserver *process) {
	t.Helper()
	var lastAnswer error
	err := await(t.Context(), func(ctx context.Context) (bool, error) {
		if etcd.hasExited() || apiserver.hasExited() {
			return false, errors.New("a server exited")
		}
		lastAnswer = c.discovery.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
		return lastAnswer == nil, nil
	})
	if err != nil {
		require.FailNow(t, fmt.Sprintf("Kubernetes %s did not start: %v", c.Release, err),
			"%v\n%s\n%s", lastAnswer, etcd.lastWords(), apiserver.lastWords())
	}
}

func await(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, patience, true, done)
}
