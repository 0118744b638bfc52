package growth

import "testing"

// referring has five references: a Secret with a typo, a key that is missing, and three that hold.
const referring = `---
apiVersion: v1
kind: Secret
metadata: {name: app-{i}-login, namespace: default}
stringData: {user: someone}
---
apiVersion: v1
kind: Service
metadata: {name: app-{i}, namespace: default}
spec:
  selector: {app: app-{i}, part-of: shop}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Pod
metadata: {name: app-{i}, namespace: default, labels: {app: app-{i}, part-of: shop}}
spec:
  imagePullSecrets: [{name: app-{next}-login}]
  containers:
  - name: main
    image: web:1.4
    envFrom: [{secretRef: {name: app-{i}-logins}}, {secretRef: {name: app-{i}-login}}]
    env: [{name: A, valueFrom: {secretKeyRef: {name: app-{i}-login, key: password}}}]
`

// BenchmarkReferences has all of them in one namespace, where each may be a near miss for any other.
func BenchmarkReferences(b *testing.B) {
	measure(b, 10_000, func(n int) scenario {
		return scenario{files: map[string]string{"all.yaml": repeat(n/5, referring)}, args: []string{"vet", "."}}
	})
}
