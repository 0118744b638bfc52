apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web}}
spec:
  replicas: 3
  minReadySeconds: 5
  revisionHistoryLimit: 4
  progressDeadlineSeconds: 300
  paused: false
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: track, operator: NotIn, values: [canary]}]
  template:
    metadata: {labels: {app: web}, annotations: {example.com/scrape: "true"}}
    spec:
      restartPolicy: Always
      containers:
      - name: web
        image: example.com/web:1
        ports: [{name: http, containerPort: 8080}]
        env: [{name: MODE, value: fast}]
        resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}
        volumeMounts: [{name: scratch, mountPath: /tmp}]
      volumes: [{name: scratch, emptyDir: {}}]
status: {replicas: 3, conditions: [{type: Available, status: "True"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: agent, namespace: shop}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      containers: [{name: main, image: "example.com/main:1", ports: [{containerPort: 9100, hostPort: 9100}]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger, namespace: shop}
spec:
  serviceName: ledger
  replicas: 3
  minReadySeconds: 10
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers:
      - name: db
        image: example.com/db:9
        ports: [{name: sql, containerPort: 5432}]
        env: [{name: ROLE, value: primary}]
        volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: shards, namespace: shop}
spec:
  ordinals: {start: 4}
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: shards}}
  template:
    metadata: {labels: {app: shards}}
    spec:
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs, namespace: shop}
spec:
  minReadySeconds: 2
  revisionHistoryLimit: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: logs}}
  template:
    metadata: {labels: {app: logs}}
    spec:
      tolerations: [{operator: Exists}]
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-1, namespace: shop}
spec:
  replicas: 2
  minReadySeconds: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy, namespace: shop}
spec:
  replicas: 2
  minReadySeconds: 1
  selector: {app: legacy}
  template:
    metadata: {labels: {app: legacy}}
    spec:
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: ledger-1, namespace: shop}
revision: 1
data: {spec: {replicas: 3}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: reindex, namespace: shop}
spec:
  completions: 6
  parallelism: 2
  completionMode: Indexed
  backoffLimit: 3
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 60
  suspend: false
  template:
    spec:
      restartPolicy: OnFailure
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: by-hand, namespace: shop}
spec:
  manualSelector: true
  selector: {matchLabels: {job: by-hand}}
  template:
    metadata: {labels: {job: by-hand}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: choosy, namespace: shop}
spec:
  podFailurePolicy:
    rules:
    - {action: FailJob, onExitCodes: {containerName: main, operator: In, values: [2, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: per-index, namespace: shop}
spec:
  completions: 10
  completionMode: Indexed
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: leader, namespace: shop}
spec:
  completions: 4
  completionMode: Indexed
  managedBy: example.com/queue
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: [batch/v1, batch/v1beta1]
kind: CronJob
metadata: {name: nightly, namespace: shop}
spec:
  schedule: 30 3 * * 1-5
  timeZone: Europe/Oslo
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 2
  failedJobsHistoryLimit: 1
  suspend: false
  jobTemplate:
    metadata: {labels: {app: nightly}}
    spec:
      backoffLimit: 1
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: zoned, namespace: shop}
spec:
  schedule: CRON_TZ=UTC 0 * * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 8
  targetCPUUtilizationPercentage: 70
---
apiVersion: [autoscaling/v2, autoscaling/v2beta2]
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 8
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
  - type: Object
    object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: hits}, target: {type: Value, value: 10}}
  - type: External
    external: {metric: {name: backlog, selector: {matchLabels: {queue: orders}}}, target: {type: AverageValue, averageValue: 30}}
  behavior:
    scaleUp: {selectPolicy: Max, policies: [{type: Percent, value: 100, periodSeconds: 15}]}
    scaleDown: {stabilizationWindowSeconds: 300, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: per-container, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 4
  metrics:
  - {type: ContainerResource, containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 200Mi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: tolerant, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 4
  behavior: {scaleUp: {tolerance: 50m}}
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: 5
  metrics:
  - {type: Resource, resource: {name: cpu, targetAverageUtilization: 70}}
  - {type: Pods, pods: {metricName: requests, targetAverageValue: 1k}}
  - {type: Object, object: {metricName: hits, target: {kind: Service, name: web}, targetValue: 2k, averageValue: 1k}}
  - {type: External, external: {metricName: backlog, metricSelector: {matchLabels: {queue: orders}}, targetValue: 30}}
---
apiVersion: [policy/v1, policy/v1beta1]
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec:
  minAvailable: 50%
  selector: {matchLabels: {app: web}, matchExpressions: [{key: track, operator: In, values: [stable]}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ledger, namespace: shop}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: ledger}}
