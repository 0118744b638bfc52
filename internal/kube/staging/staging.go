//go:build staging

// Package staging is never built. Its imports keep a version in go.mod for each
// of Kubernetes' staging modules that knvet does not link.
//
// k8s.io/kubernetes requires them all at v0.0.0, which does not exist, and its
// own replace directives do not reach other modules. Without these versions,
// go mod tidy and go list -m all fail in a module that imports fn.
package staging

import (
	_ "k8s.io/cloud-provider/api"
	_ "k8s.io/cluster-bootstrap"
	_ "k8s.io/code-generator/pkg/util"
	_ "k8s.io/cri-api"
	_ "k8s.io/cri-streaming"
	_ "k8s.io/csi-translation-lib/plugins"
	_ "k8s.io/externaljwt"
	_ "k8s.io/kms"
	_ "k8s.io/kube-controller-manager"
	_ "k8s.io/kube-proxy"
	_ "k8s.io/metrics"
	_ "k8s.io/mount-utils"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
