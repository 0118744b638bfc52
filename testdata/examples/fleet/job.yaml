apiVersion: batch/v1
kind: Job
metadata:
  name: knvet
  namespace: fleet
spec:
  completionMode: Indexed
  completions: 3 # one for each cluster
  parallelism: 3
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      # Findings (1) and bad settings (2) would be the same on a retry.
      - action: FailIndex
        onExitCodes:
          operator: In
          values: [1, 2]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: knvet
          image: localhost/knvet:dev
          workingDir: /fleet
          args: [vet, --output, short, --clusters, "edge-$(JOB_COMPLETION_INDEX)", ./...]
          volumeMounts:
            - name: fleet
              mountPath: /fleet
              readOnly: true
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
      volumes:
        - name: fleet
          persistentVolumeClaim:
            claimName: fleet
            readOnly: true
