//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// application is three objects, of the size that a small service has.
const application = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
  namespace: default
  labels:
    app: APP
spec:
  selector:
    matchLabels:
      app: APP
  template:
    metadata:
      labels:
        app: APP
    spec:
      serviceAccountName: APP
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
      containers:
      - name: main
        image: example.com/APP:1.0
        ports:
        - containerPort: 8080
        env:
        - name: PORT
          value: "8080"
        - name: MODE
          value: fast
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
        readinessProbe:
          httpGet:
            path: /ready
            port: 8080
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
          limits:
            memory: 128Mi
---
apiVersion: v1
kind: Service
metadata:
  name: APP
  namespace: default
spec:
  selector:
    app: APP
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: APP
  namespace: default
`

func timePackages(scratch string, kubeconform []string) error {
	for _, applications := range []int{12, 333, 3333} {
		dir := filepath.Join(scratch, strconv.Itoa(applications))
		list, err := writePackage(dir, applications)
		if err != nil {
			return err
		}
		// Its status must be 0: a package that it refuses is no fair race.
		peer := func() error {
			return exec.Command(kubeconform[0], append(kubeconform[1:], "-n", strconv.Itoa(runtime.GOMAXPROCS(0)), dir)...).Run()
		}
		if err := cmp.Or(
			compare("`knvet vet DIR`", 3*applications, func() *exec.Cmd { return exec.Command(tool("knvet"), "vet", dir) }, peer),
			compare("`knvet < LIST`", 3*applications, func() *exec.Cmd {
				cmd := exec.Command(tool("knvet"))
				cmd.Stdin = bytes.NewReader(list)
				return cmd
			}, peer),
		); err != nil {
			return err
		}
	}
	return nil
}

// writePackage writes a file for each application, and returns the same objects as a ResourceList.
func writePackage(dir string, applications int) ([]byte, error) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	list := []byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n")
	for i := range applications {
		name := fmt.Sprint("app-", i)
		text := strings.ReplaceAll(application, "APP", name)
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(text), 0o644); err != nil {
			return nil, err
		}
		for document := range strings.SplitSeq(text, "---\n") {
			list = fmt.Appendf(list, "- %s\n", strings.ReplaceAll(strings.TrimSpace(document), "\n", "\n  "))
		}
	}
	return list, nil
}
