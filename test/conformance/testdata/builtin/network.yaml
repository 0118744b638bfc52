apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  type: ClusterIP
  selector: {app: web}
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  internalTrafficPolicy: Local
  ipFamilyPolicy: SingleStack
  ipFamilies: [IPv4]
  externalIPs: [192.0.2.80]
  ports:
  - {name: http, port: 80, targetPort: http, appProtocol: http}
  - {name: dns, port: 53, targetPort: 5353, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: ledger, namespace: shop}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: ledger}
---
apiVersion: v1
kind: Service
metadata: {name: pinned, namespace: shop}
spec:
  type: NodePort
  clusterIP: 10.96.7.7
  clusterIPs: [10.96.7.7]
  externalTrafficPolicy: Cluster
  ports: [{port: 80, nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata: {name: edge, namespace: shop}
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/edge
  loadBalancerIP: 192.0.2.81
  loadBalancerSourceRanges: [198.51.100.0/24]
  allocateLoadBalancerNodePorts: false
  externalTrafficPolicy: Local
  healthCheckNodePort: 30999
  ports: [{name: https, port: 443, targetPort: 8443}, {name: quic, port: 443, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: bank, namespace: shop}
spec: {type: ExternalName, externalName: bank.example.com}
---
apiVersion: v1
kind: Service
metadata: {name: nearby, namespace: shop}
spec: {trafficDistribution: PreferClose, ports: [{port: 80}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: bank, namespace: shop}
subsets:
- addresses: [{ip: 192.0.2.20, hostname: one, nodeName: node-1, targetRef: {kind: Pod, name: one}}]
  notReadyAddresses: [{ip: 192.0.2.21}]
  ports: [{name: https, port: 443, protocol: TCP, appProtocol: https}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: bank-1, namespace: shop, labels: {kubernetes.io/service-name: bank}}
addressType: IPv4
endpoints:
- addresses: [192.0.2.20]
  conditions: {ready: true, serving: true}
  hostname: one
  nodeName: node-1
  zone: north
  hints: {forZones: [{name: north}]}
ports: [{name: https, port: 443, protocol: TCP}]
---
apiVersion: discovery.k8s.io/v1beta1
kind: EndpointSlice
metadata: {name: bank-2, namespace: shop}
addressType: FQDN
endpoints: [{addresses: [bank.example.com], topology: {rack: r4}}]
ports: [{port: 443}]
---
apiVersion: [networking.k8s.io/v1, networking.k8s.io/v1beta1]
kind: Ingress
metadata: {name: shop, namespace: shop}
spec:
  ingressClassName: edge
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: sorry}}
  tls: [{hosts: [shop.example.com], secretName: shop-tls}]
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
      - {path: /cart, pathType: Exact, backend: {service: {name: cart, port: {number: 80}}}}
  - host: "*.example.com"
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: twice-classed, namespace: shop, annotations: {kubernetes.io/ingress.class: edge}}
spec:
  ingressClassName: edge
  defaultBackend: {service: {name: web, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: edge}
spec:
  controller: example.com/edge
  parameters: {apiGroup: example.com, kind: EdgeSettings, name: edge, scope: Namespace, namespace: shop}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: shop}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [edge]}]}
      podSelector: {matchLabels: {app: proxy}}
    ports: [{port: http, protocol: TCP}]
  egress:
  - to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}}]
    ports: [{port: 8000, endPort: 8100}]
---
apiVersion: [networking.k8s.io/v1, networking.k8s.io/v1beta1]
kind: ServiceCIDR
metadata: {name: overflow}
spec: {cidrs: [10.200.0.0/24, "2001:db8::/112"]}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 10.200.0.9}
spec:
  parentRef: {group: example.com, resource: gateways, namespace: shop, name: edge}
