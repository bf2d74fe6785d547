# The volume that all shards share. It is apart from the Job, so that deleting the Job keeps the results.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: yuj-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
