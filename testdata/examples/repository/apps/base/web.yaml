apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: ${REPLICAS}
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: images.example.com/web:1.4
          resources:
            requests:
              memory: 256Mi
            limits:
              memory: 512Mi
