# The example lies inside another checkout, so this says where its own top is.
# A repository of your own needs no such file.
apiVersion: fn.kpt.dev/v1alpha1
kind: Knvet
metadata:
  name: knvet
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  sources:
    - {url: "https://git.example.com/team/fleet.git", path: .}
