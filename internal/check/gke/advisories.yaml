# GKE's published defects that a package can meet. Google rewrites entries and
# drops old ones, so compare the whole file with these pages when you move the date:
#   https://docs.cloud.google.com/kubernetes-engine/docs/troubleshooting/known-issues
#   https://docs.cloud.google.com/kubernetes-engine/networking/docs/known-issues
# docs/contributing.md describes the fields.
reviewed: 2026-10-21
advisories:

# Nodes and workloads

- id: mglru-eviction
  effect: the kubelet miscounts memory use and evicts Pods
  runs: nodes
  affected: [1.30.0 to 1.30.5-gke.1443001, 1.31.0 to 1.31.1-gke.1678000]
  unstated: [from 1.30.5-gke.1443002, from 1.31.1-gke.1678001]
  fixed: [1.30.5-gke.1628000, 1.31.1-gke.1846000]
  trigger: no-memory-limit
  when: the nodes run Container-Optimized OS, the default
  workaround: turn Multi-Gen LRU off with the disable-mglru DaemonSet of GoogleCloudPlatform/k8s-node-tools, which is privileged

- id: containerd-stuck-terminating
  effect: Pods can stay in Terminating for good
  runs: nodes
  affected: [1.28 to 1.31]
  fixed: [1.28.14-gke.1175000, 1.29.9-gke.1341000, 1.30.5-gke.1355000, 1.31.1-gke.1621000]
  trigger: any-workload

- id: io-uring-terminating
  effect: Pods hang in Terminating and no signal ends them
  runs: nodes
  affected: [from 1.28.15-gke.1436000, from 1.29.12-gke.1040000, from 1.30.8-gke.1053000, from 1.31.4-gke.1057000, from 1.32.0-gke.1281000]
  fixed: [1.28.15-gke.1668000, 1.29.13-gke.1028000, 1.30.8-gke.1287000, 1.31.6-gke.1020000, 1.32.1-gke.1369000]
  trigger: any-workload
  when: the program uses io_uring, as Node.js does
  workaround: try UV_USE_IO_URING=0 in the environment of Node.js

- id: open-files-limit
  effect: containers start with a soft limit of only 1024 open files
  runs: nodes
  affected: [1.33]
  fixed: [1.33.2-gke.1043000]
  trigger: any-workload
  workaround: have the program raise its own limit

- id: gvisor-cleanup
  effect: dead gVisor sandboxes collect until the node runs out of resources
  runs: nodes
  affected: [1.33.8-gke.1026000 to 1.35]
  fixed: [1.35.1]
  trigger: gvisor
  workaround: give these Pods more memory, or run a DaemonSet that adds runsc to the node's path

- id: image-streaming-symlinks
  effect: a loop of symbolic links stops containers from being created
  runs: nodes
  affected: [1.0 to 1.36]
  fixed: [1.35.6-gke.1005000, 1.36.0-gke.2459000]
  trigger: any-workload
  features: [image-streaming]
  workaround: build the image with no empty or duplicate layer, or disable Image streaming

- id: image-streaming-missing-files
  effect: files of an image go missing in its containers
  runs: nodes
  affected: [1.27 to 1.29]
  fixed: [1.28.9-gke.1103000, 1.29.4-gke.1202000, 1.30]
  trigger: any-workload
  features: [image-streaming]
  workaround: disable Image streaming

- id: image-streaming-auth
  effect: reading a streamed image's files fails with an authentication error
  runs: nodes
  affected: [1.28 to 1.31]
  unstated: [1.32]
  fixed: [1.30.8-gke.1261000, 1.31.4-gke.1183000, 1.32.0-gke.1448000]
  trigger: any-workload
  features: [image-streaming]

- id: image-streaming-deadlock
  effect: Image streaming hangs, so starting a Pod times out
  runs: nodes
  affected: [from 1.33.1-gke.1522000]
  fixed: [1.33.4-gke.1142000]
  trigger: any-workload
  features: [image-streaming]
  workaround: disable Image streaming (restarting it helps only for a time)

- id: metadata-token-post
  effect: the metadata server answers 400 to a POST for a token
  affected: [1.35 to 1.37]
  fixed: [1.35.6-gke.1250001, 1.36.4-gke.1391002, 1.37.1-gke.1187000]
  trigger: workload-identity
  features: [workload-identity]
  workaround: ask for tokens with GET

- id: metadata-startup-timeout
  effect: Pods on a node that has just started cannot reach the metadata server at first
  affected: [1.35 and later]
  trigger: workload-identity
  features: [workload-identity]

- id: threat-detection-autopilot
  effect: Container Threat Detection fails to deploy
  affected: [1.28.6-gke.1095000 to 1.28.7-gke.1025000, 1.29.1-gke.1016000 to 1.29.1-gke.1781000]
  fixed: [1.28.7-gke.1026000, 1.29.2-gke.1060000]
  trigger: always
  features: [autopilot, threat-detection]

- id: ray-kms
  effect: the Ray Operator can fail where Cloud KMS encrypts the cluster's database
  runs: control-plane
  affected: [1.29 to 1.31]
  fixed: [1.29.10-gke.1071000, 1.30.5-gke.1723000, 1.31.2-gke.1115000]
  trigger: ray
  features: [kms]

# Autoscaling

- id: hpa-target-mismatch
  effect: one such HPA halts horizontal and vertical autoscaling for the whole cluster
  # The source names no side, but both autoscalers are part of the control plane.
  runs: control-plane
  affected: [1.27 to 1.28]
  fixed: [1.27.5-gke.1300, 1.28.1-gke.1400]
  trigger: hpa-target-mismatch
  workaround: give Utilization an averageUtilization and AverageValue an averageValue

- id: autoscaler-metrics-gap
  effect: workload autoscalers lose metrics and scale badly
  affected: [1.30.10-gke.1227000, 1.31.6-gke.1221000, 1.32.2-gke.1652000]
  fixed: [1.30.10-gke.1227001, 1.31.6-gke.1221001, 1.32.2-gke.1652003]
  trigger: workload-autoscaler
  when: the cluster was upgraded to this build and then gains more than five nodes
  workaround: return to the patch before

- id: computeclass-image-type
  effect: the cluster autoscaler adds node pool after node pool and grows none
  affected: [1.32.4-gke.1198000 to 1.34]
  fixed: [1.33.5-gke.1862000, 1.34.1-gke.2541000]
  trigger: computeclass-image-type
  workaround: delete imageType, or on Autopilot the whole of nodePoolConfig

- id: extended-duration-upgrade
  effect: extended duration Pods stay Pending and empty node pools accumulate
  runs: control-plane
  affected: [1.33 and later]
  trigger: extended-duration
  features: [autopilot]
  when: a two-step minor upgrade is under way
  workaround: complete the upgrade, or add a toleration for cloud.google.com/not-target-gke-version

# Storage

- id: nfs-mount-table
  effect: the node's mount table fills until no container can start
  runs: nodes
  affected: [from 1.37.0-gke.2941000]
  fixed: [1.37.1-gke.1131000]
  trigger: nfs-volume
  workaround: mount through the Filestore CSI driver, or keep the nodes on 1.36 (restarting a node empties its table)

- id: nfs-readonly-cos
  effect: once a node has mounted a share read-only, it mounts it read-only for every Pod
  runs: nodes
  affected: [from 1.27.16-gke.2440000, from 1.28.15-gke.1673000, from 1.29.13-gke.1038000, from 1.30.9, from 1.31.7, from 1.32.1-gke.1357001]
  unstated: [1.33]
  fixed: [1.27.16-gke.2691000, 1.28.15-gke.2152000, 1.29.15-gke.1218000, 1.30.11-gke.1190000, 1.31.7-gke.1363000, 1.32.4-gke.1106000, 1.33.0-gke.1552000]
  trigger: nfs-persistent-volume
  when: the nodes run Container-Optimized OS, the default
  workaround: take the nodes back to an earlier version

- id: nfs-ubuntu
  effect: NFS volumes fail to mount
  runs: nodes
  affected: [1.32.1-gke.1357001 to 1.33]
  fixed: [1.32.4-gke.1106000, 1.33.0-gke.1552000]
  trigger: nfs-persistent-volume
  features: [ubuntu-nodes]
  workaround: keep the nodes on 1.31

- id: gcsfuse-rename
  effect: renaming a file in the bucket ends in an I/O error
  affected: [1.32.3-gke.1099000 to 1.33]
  fixed: [1.33.3-gke.1266000]
  trigger: gcsfuse-unpinned
  workaround: add a container gke-gcsfuse-sidecar with the image gcr.io/gke-release/gcs-fuse-csi-driver-sidecar-mounter:v1.8.9-gke.2, and remove it once the cluster has the fix

- id: dynamic-disk-type
  effect: volumes get the wrong type of disk, or fail to attach
  affected: [from 1.35.0-gke.2232000]
  fixed: [1.35.3-gke.1290000]
  trigger: dynamic-disk-type

- id: pvc-resize-stuck
  effect: a resize leaves a status behind that blocks the next one
  affected:
  - 1.32.0-gke.1358000 to 1.32.4-gke.1106006
  - 1.32.4-gke.1236007
  - 1.32.4-gke.1353001
  - 1.32.4-gke.1415001
  - 1.32.4-gke.1533000
  - 1.33.0-gke.0 to 1.33.0-gke.1551999
  # The source lists this build both as affected and as fixed.
  - 1.33.0-gke.1552000
  fixed: [1.32.4-gke.1353003, 1.33.0-gke.1552000]
  trigger: growing-claim
  when: the nodes are on 1.31 or earlier
  workaround: remove allocatedResourceStatuses and allocatedResources from the claim's status

- id: lustre-min-capacity
  effect: the driver cannot create a Managed Lustre instance of 9000 GiB
  affected: [1.0 to 1.34]
  fixed: [1.34.0-gke.2285000]
  trigger: lustre-9000

- id: lustre-throughput
  effect: no Managed Lustre volume can be provisioned, at any throughput tier
  affected: [1.33]
  fixed: [1.33.4-gke.1036000]
  trigger: lustre-class

- id: lustre-single-nic
  effect: all Lustre traffic goes through one network interface
  runs: nodes
  affected: [from 1.35.3-gke.1234000]
  unstated: [1.36 and later]
  trigger: lustre-volume
  features: [multi-nic]
  workaround: take the nodes back to an earlier version

# Accelerators

- id: gpu-device-plugin
  effect: the NVIDIA device plugin stops working
  affected: [1.27]
  fixed: [1.27.8]
  trigger: gpu
  when: the GPU nodes were upgraded by hand from 1.26
  workaround: delete the node's nvidia-gpu-device-plugin Pod, or restart the node

- id: tpu7x-chip-count
  effect: the Pod is refused whether it asks for 4 chips or for 8
  affected: [1.33 to 1.34]
  fixed: [1.34.1-gke.1829001]
  trigger: tpu7x-2x2x1

- id: accelerator-stuck-taints
  effect: GPU and TPU nodes keep their taints when maintenance is over
  affected: [1.33 to 1.34]
  fixed: [1.33.5-gke.2469000, 1.34.1-gke.2037001, 1.35]
  trigger: accelerator
  workaround: delete both the taints and the maintenance labels from the node

- id: a4x-max-gpu
  effect: the GPUs of A4X Max nodes fail to initialise
  runs: nodes
  affected: [from 1.34.9-gke.1065000, 1.35.6-gke.1049000 to 1.36]
  unstated: [1.37]
  fixed: [1.34.10-gke.1328000, 1.35.8-gke.1026000, 1.36.4-gke.1058000]
  trigger: a4x-max
  workaround: create the node pool again on an earlier version

- id: tcpx-unavailable
  effect: GPUDirect-TCPX is slow or does not work
  runs: nodes
  affected: [1.34 to 1.35]
  fixed: [1.34.5-gke.1153000, 1.35.2-gke.1485000, 1.36]
  fixNeeds: installer 3.1.9 with sidecar 2.0.12, or a later pair that match
  trigger: tcpx
  when: the nodes are a3-highgpu-8g

- id: tcpx-slow
  effect: the throughput of GPUDirect-TCPX falls
  runs: nodes
  affected: [from 1.32.8-gke.1134000, from 1.33.3-gke.1392000]
  fixed: [1.32.11-gke.1075000, 1.33.5-gke.2392000]
  trigger: tcpx
  when: the nodes are a3-highgpu-8g

# Networking

- id: hostport-after-upgrade
  effect: Pods that use hostPort lose their network, and new Pods are ready 30 to 60 seconds late
  runs: control-plane
  affected:
  - 1.27.12-gke.1107000 to 1.27.16-gke.1341999
  - 1.28.7-gke.1042000 to 1.28.13-gke.1077999
  - 1.29.1-gke.1545000 to 1.29.8-gke.1156999
  - 1.30 to 1.30.4-gke.1281999
  fixed: [1.27.16-gke.1342000, 1.28.13-gke.1078000, 1.29.8-gke.1157000, 1.30.4-gke.1282000]
  trigger: host-port
  features: [network-policy]
  when: the control plane was upgraded to this build
  workaround: upgrade or recreate the nodes as soon as the control plane is done

- id: gateway-tls
  effect: a Gateway with such a certificate gets no load balancer if it is new, and no updates if it is not
  affected: [1.28.4-gke.1083000]
  trigger: gateway-google-certificate

- id: gateway-stored-versions
  effect: calls to the Gateway API fail once the cluster is upgraded
  affected: [1.31 to 1.32]
  fixed: [1.31.7-gke.1158000, 1.32.3-gke.1499000]
  trigger: gateway-v1alpha2
  when: the cluster has ever stored Gateway API objects as v1alpha2
  workaround: before upgrading, write the stored objects again as v1beta1

- id: neg-stale-port
  effect: the NEG controller no longer keeps the Service's endpoints up to date
  affected: [1.27 to 1.31]
  trigger: neg-stale-port
  workaround: delete that port from the annotation

- id: network-name-length
  effect: the name makes the device plugin's socket path too long
  affected: [1.0 to 1.31]
  fixed: [1.31.0-gke.1506000]
  trigger: long-device-network-name
  workaround: name the Network with 41 characters or fewer

- id: udp-same-node
  effect: Pods that share a node cannot exchange UDP
  runs: nodes
  affected: [from 1.31.6-gke.1020000, from 1.32.1-gke.1729000]
  fixed: [1.31.7-gke.1390000, 1.32.3-gke.1927000]
  trigger: udp-port
  features: [intranode-visibility]

- id: hairpin-policy-drop
  effect: replies are dropped when a Pod reaches itself through the Service
  affected: [1.28]
  fixed: [1.28.3-gke.1090000]
  trigger: remapped-port-under-policy
  features: [dataplane-v2]
  workaround: use the same number for the Service's port and the container's

- id: hairpin-conntrack
  effect: connection tracking entries leak when a Pod reaches itself through a Service
  affected: [1.27 to 1.28]
  fixed: [1.27.11-gke.1097000, 1.28.3-gke.1090000]
  trigger: workload-behind-service
  features: [dataplane-v2]
  workaround: reuse connections with keep-alive, or call through a proxy load balancer

- id: fqdn-policy-delete
  effect: the Cilium agent crashes for a moment when such a policy is deleted
  affected: [1.29 to 1.33]
  fixed: [1.34]
  trigger: fqdn-policy-removed
  features: [dataplane-v2]
  workaround: leave the policy in place with a podSelector that matches nothing

- id: ilb-missing-nodes
  effect: nodes that join later do not become backends of the load balancer
  affected: [1.30 to 1.32]
  fixed: [1.30.10-gke.1070000, 1.31.5-gke.1068000, 1.32.1-gke.1002000]
  trigger: internal-load-balancer
  features: [no-subsetting]
  workaround: enable subsetting, which cannot be undone, and create the Service again

- id: legacy-network-lb
  effect: every backend is detached from the load balancer
  affected: [1.31 to 1.33]
  fixed: [1.32.8-gke.1108000, 1.33.1-gke.1107000]
  trigger: load-balancer
  features: [legacy-network]
  workaround: convert the legacy network to a VPC network

- id: windows-l4
  effect: outbound connections from Windows nodes fail
  runs: nodes
  affected: [1.36]
  trigger: instance-group-load-balancer
  features: [windows-nodes]
  workaround: 'for an internal load balancer, set the annotation gke.googleapis.com/subsetting: "true" and restart the nodes; for an external one, switch to backend services'
