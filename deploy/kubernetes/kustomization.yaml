# Provide Postgres, Redis, an ingress and a Secret named tollgate: see docs/production.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, disruption-budget.yaml, network-policy.yaml]
configMapGenerator:
  # The generated name changes with the file, so an edit triggers a rolling update.
  - name: tollgate
    files: [tollgate.yaml]
images:
  # Set newName and newTag to the image that you built and pushed.
  - name: tollgate
    newName: tollgate
    newTag: local
