resources: [app.yaml, crd.yaml]
patches: [{path: patch.yaml}]
