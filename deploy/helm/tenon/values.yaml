image:
  # Required: where you have pushed the image of deploy/Dockerfile.
  repository: ""
  # The chart's appVersion, if empty.
  tag: ""
  pullSecrets: []

# The config file. Each flag of `tenon help serve` is a key, with `_` for `-`.
# The chart sets data, listen, drain and drain_notice.
config: {}

# The name of a Secret whose keys become variables: TENON_MASTER_KEY, and for a cluster
# TENON_DATABASE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
secret: ""

# Further variables, such as AWS_ENDPOINT or TENON_LOG.
env: {}

# More than one needs a cluster.
replicas: 1

cluster:
  enabled: false
  # As in nats://nats:4222
  nats: ""
  # As in s3://bucket/prefix
  blobs: ""
  # The volume that all nodes mount. Its class has to offer ReadWriteMany.
  shared:
    size: 20Gi
    storageClass: ""
    # One that you have made, in place of the chart's.
    existingClaim: ""

# Each node's own data folder.
storage:
  size: 20Gi
  storageClass: ""

drain:
  # A stopping pod goes on serving for this long, until no new request is sent to it.
  noticeSeconds: 5
  # Then calls and the steps of runs have this long.
  seconds: 30

service:
  type: ClusterIP
  port: 7878

ingress:
  # None is made without it.
  host: ""
  className: ""
  annotations: {}
  # The name of a Secret with its certificate.
  tlsSecret: ""

# Calls may take half of the memory's limit, unless config.max_memory says otherwise.
resources:
  requests: { cpu: 500m, memory: 512Mi }
  limits: { memory: 4Gi }

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
