package example

// Pieces that many examples share. Each starts a file, and some end where more can follow.
const (
	ConfigMap = `
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: settings`

	Deployment = `
 apiVersion: apps/v1
 kind: Deployment
 metadata:
   name: web
 spec:
   selector:
     matchLabels: {app: web}
   template:
     metadata:
       labels: {app: web}
     spec:
       containers:
       - name: web
         image: web:1.4`

	Namespace = `
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop`
	NamespaceSelector = `
 apiVersion: configmanagement.gke.io/v1
 kind: NamespaceSelector
 metadata:
   name: prod
 spec:
   selector:
     matchLabels: {env: prod}`

	CRDHead = `
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata:`

	CRDSpec = `
 spec:
   group: example.com
   scope: Namespaced
   names: {kind: Widget, plural: widgets}
   versions:
   - name: v1
     storage: true
     schema:
       openAPIV3Schema: {type: object}`

	CRD = CRDHead + `
   name: widgets.example.com` + CRDSpec + `
     served: true`

	Mutation = ShopConfigMap + `
   annotations:
     config.kubernetes.io/apply-time-mutation: |
       - sourceRef: {kind: Service, namespace: shop, name: db}`

	MutationSource = `
 ---
 apiVersion: v1
 kind: Service
 metadata:
   name: db
   namespace: shop
 spec:
   ports:
   - port: 5432`

	Config = `
== knvet.yaml
 apiVersion: fn.kpt.dev/v1alpha1
 kind: Knvet
 metadata:
   name: knvet
   annotations:
     config.kubernetes.io/local-config: "true"
 spec:`

	Kptfile = `
== Kptfile
 apiVersion: kpt.dev/v1
 kind: Kptfile
 metadata:
   name: shop`

	Inventory = `
== resourcegroup.yaml
 apiVersion: kpt.dev/v1alpha1
 kind: ResourceGroup
 metadata:
   name: inventory
   namespace: shop
   labels:
     cli-utils.sigs.k8s.io/inventory-id: shop-1`

	Repo = `
== system/repo.yaml
 apiVersion: configmanagement.gke.io/v1
 kind: Repo
 metadata:
   name: repo
 spec:
   version: 1.0.0`

	Hierarchy = Repo + `
== namespaces/shop/namespace.yaml
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop`

	HierarchyConfig = `
== system/hierarchy.yaml
 apiVersion: configmanagement.gke.io/v1
 kind: HierarchyConfig
 metadata:
   name: rules
 spec:
   resources:`

	RootSync = `
 apiVersion: configsync.gke.io/v1beta1
 kind: RootSync
 metadata:
   name: apps
   namespace: config-management-system
 spec:
   git:
     repo: https://git.example.com/apps`
)

// Pieces of examples. A snapshot travels in the package, and its objects follow Snapshot.
const (
	SnapshotHead = `
== cluster.yaml
 apiVersion: fn.kpt.dev/v1alpha1
 kind: ClusterSnapshot
 metadata:
   name: cluster
   annotations:
     config.kubernetes.io/local-config: "true"`

	Snapshot = SnapshotHead + `
 objects:`

	ShopConfigMap = ConfigMap + `
   namespace: shop`

	LiveConfigMap = `
 - apiVersion: v1
   kind: ConfigMap
   metadata:
     name: settings
     namespace: shop`

	LiveInventory = `
 - apiVersion: kpt.dev/v1alpha1
   kind: ResourceGroup
   metadata:
     name: inventory
     namespace: shop
     labels:
       cli-utils.sigs.k8s.io/inventory-id: shop-1
   spec:
     resources:`

	LiveRootInventory = `
 - apiVersion: kpt.dev/v1alpha1
   kind: ResourceGroup
   metadata:
     name: root-sync
     namespace: config-management-system
   spec:
     resources:`
)

// Fleet is a .knvet.yaml that ends within the entry of its one cluster.
const Fleet = `
== .knvet.yaml
 apiVersion: fn.kpt.dev/v1alpha1
 kind: Knvet
 metadata:
   name: knvet
 spec:
   fleet:
   - name: prod`

// KyvernoRule starts an enforced ClusterPolicy on ConfigMaps. What follows it is the rest of validate.
const KyvernoRule = `
 apiVersion: kyverno.io/v1
 kind: ClusterPolicy
 metadata:
   name: config-maps
 spec:
   rules:
   - name: check
     match:
       any:
       - resources: {kinds: [ConfigMap]}
     validate:
       failureAction: Enforce`
