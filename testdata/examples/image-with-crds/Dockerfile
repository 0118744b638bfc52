FROM localhost/knvet:dev
COPY crds /crds
