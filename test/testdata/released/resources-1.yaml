# A resource of each kind, as the first release left them. Never regenerate or edit this file.
apiVersion: v1
items:
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaCluster
  metadata:
    creationTimestamp: "2026-12-25T16:16:53Z"
    generation: 1
    name: test
    namespace: shop
    resourceVersion: "306"
    uid: 1de624c0-8033-4e82-8682-ec590fe4dd07
  spec:
    authorization:
      accessBackends:
      - acl
      mds:
        clusters:
          connectCluster: connect-id
          kafkaCluster: kafka-id
          ksqlCluster: ksql-id
          schemaRegistryCluster: registry-id
        endpoint: http://127.0.0.1:38917
    bootstrapServers: 127.0.0.1:41679
    safety:
      approvals: Required
      gateDataLoss: true
    schemaRegistry:
      endpoint: http://127.0.0.1:37691/apis/ccompat/v6
  status:
    clusterId: UE5IUlgzUE1HWUVYMlRKNQ
    conditions:
    - lastTransitionTime: "2026-12-25T16:16:53Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:16:53Z"
      message: the server answers
      observedGeneration: 1
      reason: Connected
      status: "True"
      type: ClusterReachable
    - lastTransitionTime: "2026-12-25T16:16:53Z"
      message: the server answers
      observedGeneration: 1
      reason: Connected
      status: "True"
      type: Authenticated
    - lastTransitionTime: "2026-12-25T16:16:53Z"
      message: the server answers
      observedGeneration: 1
      reason: Connected
      status: "True"
      type: SchemaRegistryReachable
    - lastTransitionTime: "2026-12-25T16:16:53Z"
      message: the server answers
      observedGeneration: 1
      reason: Connected
      status: "True"
      type: MDSReachable
    - lastTransitionTime: "2026-12-25T16:16:53Z"
      message: the server answers
      observedGeneration: 1
      reason: Connected
      status: "True"
      type: Ready
    lastCheckedTime: "2026-12-25T16:16:53Z"
    observedGeneration: 1
    phase: Ready
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:17:35Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 1
    name: shop-audit
    namespace: shop
    resourceVersion: "403"
    uid: 7b552710-0efb-4f7e-b43c-4419b4afffb3
  spec:
    clusterRef:
      name: test
    partitions: 1
    reconciliation:
      mode: DetectOnly
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:36Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:36Z"
      message: 'mode DetectOnly only reports: CreateTopic shop-audit; correct Kafka
        or the spec, or set spec.reconciliation.mode: Enforce'
      observedGeneration: 1
      reason: DriftDetected
      status: "False"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:36Z"
      message: 'mode DetectOnly only reports: CreateTopic shop-audit; correct Kafka
        or the spec, or set spec.reconciliation.mode: Enforce'
      observedGeneration: 1
      reason: DriftDetected
      status: "True"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:36Z"
      message: 'mode DetectOnly only reports: CreateTopic shop-audit; correct Kafka
        or the spec, or set spec.reconciliation.mode: Enforce'
      observedGeneration: 1
      reason: DriftDetected
      status: "False"
      type: Ready
    drift:
      detected: true
      fields:
      - CreateTopic shop-audit
    lastCheckedTime: "2026-12-25T16:17:36Z"
    observedGeneration: 1
    phase: Drifted
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:17:26Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 2
    name: shop-invoices
    namespace: shop
    resourceVersion: "400"
    uid: 1a56b792-c7ef-481a-8e79-bd5701d5b31c
  spec:
    clusterRef:
      name: test
    partitions: 2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:27Z"
      message: ""
      observedGeneration: 2
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:28Z"
      message: 'IncreasePartitions shop-invoices (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-invoices-increasepartitions-c9btg is approved
        and starts at 2026-12-26T16:17:34Z (kubectl sluice show shop-invoices-increasepartitions-c9btg
        -n shop)'
      observedGeneration: 2
      reason: Blocked
      status: "False"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:28Z"
      message: 'IncreasePartitions shop-invoices (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-invoices-increasepartitions-c9btg is approved
        and starts at 2026-12-26T16:17:34Z (kubectl sluice show shop-invoices-increasepartitions-c9btg
        -n shop)'
      observedGeneration: 2
      reason: DriftDetected
      status: "True"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:28Z"
      message: 'IncreasePartitions shop-invoices (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-invoices-increasepartitions-c9btg is approved
        and starts at 2026-12-26T16:17:34Z (kubectl sluice show shop-invoices-increasepartitions-c9btg
        -n shop)'
      observedGeneration: 2
      reason: Blocked
      status: "False"
      type: Ready
    drift:
      detected: true
      fields:
      - partitions
    lastAppliedTime: "2026-12-25T16:17:27Z"
    lastCheckedTime: "2026-12-25T16:17:35Z"
    observedGeneration: 2
    observedTopic:
      partitions: 1
      replicationFactor: 1
      topicId: 76qT7dg0RjigQTAJXHj7ow
      topicName: shop-invoices
    phase: Drifted
    recommendations:
    - digest: sha256:16ae33ee9c642f47e0371bd2e9a1900a78b002d8fe149b40951ebeb67a29df6f
      name: shop-invoices-increasepartitions-c9btg
      type: IncreasePartitions
      uid: 4dbf6ad0-84e7-40f8-bb2c-ef6372415ef5
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:17:37Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2026-12-25T16:17:39Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 2
    name: shop-legacy
    namespace: shop
    resourceVersion: "414"
    uid: 5c2731cb-6b81-449e-a028-f5525e5b3d8c
  spec:
    clusterRef:
      name: test
    deletionPolicy: Delete
    partitions: 1
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:39Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:39Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:39Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:42Z"
      message: 'deleting from Kafka needs approval: approve Recommendation shop-legacy-deleteresource-c7gfs
        (kubectl sluice approve shop-legacy-deleteresource-c7gfs -n shop); or, to
        keep what is in Kafka and finish the deletion, set spec.deletionPolicy: Orphan.
        Waiting: DeleteTopic shop-legacy'
      observedGeneration: 2
      reason: DeleteNotApproved
      status: "False"
      type: Ready
    drift:
      detected: false
    lastAppliedTime: "2026-12-25T16:17:39Z"
    lastCheckedTime: "2026-12-25T16:17:42Z"
    observedGeneration: 2
    observedTopic:
      partitions: 1
      replicationFactor: 1
      topicId: cESVh_iSTS2DtbN6xTo4KA
      topicName: shop-legacy
    phase: Deleting
    recommendations:
    - digest: sha256:47c227a52f00715d90e35f4eeef538554012f993ef40bf80c6ca42711762094b
      name: shop-legacy-deleteresource-c7gfs
      type: DeleteResource
      uid: 4cc385fe-f8b1-4ac7-8bd8-f0b470ffb3c5
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:16:53Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 1
    name: shop-orders
    namespace: shop
    resourceVersion: "332"
    uid: a7103b3e-bff9-49ea-9e92-a66eeee7759b
  spec:
    access:
      producers:
      - principal: User:shop-app
    clusterRef:
      name: test
    config:
      retention.ms: "600000"
    partitions: 2
    schema:
      compatibility: BACKWARD
      format: AVRO
      valueSchema:
        valueFrom:
          configMapKeyRef:
            key: order
            name: schemas
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:00Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:00Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:00Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: TopicAccessSynced
    - lastTransitionTime: "2026-12-25T16:17:16Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: SchemaSynced
    - lastTransitionTime: "2026-12-25T16:17:16Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:16Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Ready
    drift:
      detected: false
    lastAppliedTime: "2026-12-25T16:17:16Z"
    lastCheckedTime: "2026-12-25T16:17:16Z"
    observedAccess:
    - Allow User:shop-app Describe on topic shop-orders
    - Allow User:shop-app Write on topic shop-orders
    observedGeneration: 1
    observedTopic:
      config:
        retention.ms: "600000"
      partitions: 2
      replicationFactor: 1
      topicId: rk1Ak7EiRJmkP6gvHjow2w
      topicName: shop-orders
    phase: Ready
    schema:
      compatibility: BACKWARD
      valueSchemaId: 1
      valueSubject: shop-orders-value
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:17:16Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 2
    name: shop-payments
    namespace: shop
    resourceVersion: "383"
    uid: 8c3734f7-ae48-4ab5-859d-05d824b6fcc6
  spec:
    clusterRef:
      name: test
    partitions: 2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:18Z"
      message: ""
      observedGeneration: 2
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:31Z"
      message: Kafka matches the spec
      observedGeneration: 2
      reason: Synced
      status: "True"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:31Z"
      message: Kafka matches the spec
      observedGeneration: 2
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:31Z"
      message: Kafka matches the spec
      observedGeneration: 2
      reason: Synced
      status: "True"
      type: Ready
    drift:
      detected: false
    lastAppliedTime: "2026-12-25T16:17:31Z"
    lastCheckedTime: "2026-12-25T16:17:31Z"
    observedGeneration: 2
    observedTopic:
      partitions: 2
      replicationFactor: 1
      topicId: emIhanY6R5G8_eBwc2LqMA
      topicName: shop-payments
    phase: Ready
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:17:24Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 2
    name: shop-returns
    namespace: shop
    resourceVersion: "388"
    uid: ff849a27-6f66-4af1-8e98-c3c4ad7af530
  spec:
    clusterRef:
      name: test
    partitions: 2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:24Z"
      message: ""
      observedGeneration: 2
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:26Z"
      message: 'IncreasePartitions shop-returns (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-returns-increasepartitions-fss87 was rejected:
        change the manifest, or delete the Recommendation to ask again'
      observedGeneration: 2
      reason: Blocked
      status: "False"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:26Z"
      message: 'IncreasePartitions shop-returns (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-returns-increasepartitions-fss87 was rejected:
        change the manifest, or delete the Recommendation to ask again'
      observedGeneration: 2
      reason: DriftDetected
      status: "True"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:26Z"
      message: 'IncreasePartitions shop-returns (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-returns-increasepartitions-fss87 was rejected:
        change the manifest, or delete the Recommendation to ask again'
      observedGeneration: 2
      reason: Blocked
      status: "False"
      type: Ready
    drift:
      detected: true
      fields:
      - partitions
    lastAppliedTime: "2026-12-25T16:17:24Z"
    lastCheckedTime: "2026-12-25T16:17:34Z"
    observedGeneration: 2
    observedTopic:
      partitions: 1
      replicationFactor: 1
      topicId: r2OXQ8FIRsygWRWKdapxLQ
      topicName: shop-returns
    phase: Drifted
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaTopic
  metadata:
    creationTimestamp: "2026-12-25T16:17:21Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 2
    name: shop-stock
    namespace: shop
    resourceVersion: "404"
    uid: 8545b415-ece3-4334-b027-516cbd85730d
  spec:
    clusterRef:
      name: test
    partitions: 2
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:22Z"
      message: ""
      observedGeneration: 2
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:23Z"
      message: 'IncreasePartitions shop-stock (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-stock-increasepartitions-sxb8t is approved
        and starts at 2026-12-26T16:17:34Z (kubectl sluice show shop-stock-increasepartitions-sxb8t
        -n shop)'
      observedGeneration: 2
      reason: Blocked
      status: "False"
      type: TopicSynced
    - lastTransitionTime: "2026-12-25T16:17:23Z"
      message: 'IncreasePartitions shop-stock (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-stock-increasepartitions-sxb8t is approved
        and starts at 2026-12-26T16:17:34Z (kubectl sluice show shop-stock-increasepartitions-sxb8t
        -n shop)'
      observedGeneration: 2
      reason: DriftDetected
      status: "True"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:23Z"
      message: 'IncreasePartitions shop-stock (partitions: 1 -> 2): needs approval,
        because keys move to other partitions, which breaks their order, and it cannot
        be undone: Recommendation shop-stock-increasepartitions-sxb8t is approved
        and starts at 2026-12-26T16:17:34Z (kubectl sluice show shop-stock-increasepartitions-sxb8t
        -n shop)'
      observedGeneration: 2
      reason: Blocked
      status: "False"
      type: Ready
    drift:
      detected: true
      fields:
      - partitions
    lastAppliedTime: "2026-12-25T16:17:22Z"
    lastCheckedTime: "2026-12-25T16:17:36Z"
    observedGeneration: 2
    observedTopic:
      partitions: 1
      replicationFactor: 1
      topicId: l12K2vZwQUqlouKqaISomw
      topicName: shop-stock
    phase: Drifted
    recommendations:
    - digest: sha256:3cdb033698a398fe5169bde3f8d6454e22a385ec7cccbf4a1ff0f054122c17f6
      name: shop-stock-increasepartitions-sxb8t
      type: IncreasePartitions
      uid: 8ab8f090-9af1-4993-bd70-f184b5c6922c
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaAccessPolicy
  metadata:
    creationTimestamp: "2026-12-25T16:16:54Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 1
    name: audit
    namespace: shop
    resourceVersion: "324"
    uid: ce5d35f7-a3cf-4032-94c4-8d80a37850ff
  spec:
    clusterRef:
      name: test
    rules:
    - operations:
      - Read
      principal: User:shop-audit
      resource:
        name: shop-orders
        type: topic
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: AccessPolicySynced
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Ready
    drift:
      detected: false
    lastAppliedTime: "2026-12-25T16:17:05Z"
    lastCheckedTime: "2026-12-25T16:17:05Z"
    observedGeneration: 1
    observedRules:
    - Allow User:shop-audit Read on topic shop-orders
    phase: Ready
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaQuota
  metadata:
    creationTimestamp: "2026-12-25T16:16:54Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 1
    name: app
    namespace: shop
    resourceVersion: "322"
    uid: f858e302-c1bc-4e3e-9c8e-214c0d60387f
  spec:
    clusterRef:
      name: test
    entity:
      user: User:shop-app
    limits:
      producerByteRate: 1024
      requestPercentage: 12.5
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: QuotaSynced
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Ready
    drift:
      detected: false
    lastAppliedTime: "2026-12-25T16:17:05Z"
    lastCheckedTime: "2026-12-25T16:17:05Z"
    observedGeneration: 1
    observedLimits:
      producerByteRate: 1024
      requestPercentage: 12.5
    phase: Ready
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaUser
  metadata:
    creationTimestamp: "2026-12-25T16:16:54Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 1
    name: shop-app
    namespace: shop
    resourceVersion: "325"
    uid: 8d2320db-58de-4f53-be25-d635811fd6e6
  spec:
    clusterRef:
      name: test
    password:
      generate: {}
  status:
    appliedPasswordRef:
      key: password
      resourceVersion: "319"
      secretName: shop-app-kafka-credentials
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: UserSynced
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Ready
    drift:
      detected: false
    generatedSecretName: shop-app-kafka-credentials
    lastAppliedTime: "2026-12-25T16:17:05Z"
    lastCheckedTime: "2026-12-25T16:17:05Z"
    observedGeneration: 1
    phase: Ready
- apiVersion: gitops.monedula.dev/v1alpha1
  kind: KafkaRoleBinding
  metadata:
    creationTimestamp: "2026-12-25T16:16:54Z"
    finalizers:
    - gitops.monedula.dev/finalizer
    generation: 1
    name: reads
    namespace: shop
    resourceVersion: "321"
    uid: 5a3c2dd8-94b2-4c91-85a2-efa99980a73f
  spec:
    clusterRef:
      name: test
    principal: User:shop-app
    resources:
    - name: shop-
      patternType: prefixed
      type: Topic
    role: DeveloperRead
    scope:
      type: kafka
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: ""
      observedGeneration: 1
      reason: Valid
      status: "False"
      type: ValidationFailed
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: RoleBindingSynced
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "False"
      type: DriftDetected
    - lastTransitionTime: "2026-12-25T16:17:05Z"
      message: Kafka matches the spec
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Ready
    drift:
      detected: false
    lastAppliedTime: "2026-12-25T16:17:05Z"
    lastCheckedTime: "2026-12-25T16:17:05Z"
    observedGeneration: 1
    observedResources:
    - name: shop-
      patternType: prefixed
      type: Topic
    phase: Ready
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: MaintenanceWindow
  metadata:
    annotations:
      sluice.dev/default-from-spec: "true"
      supervisor.appscode.com/is-default-maintenance-window: "true"
    creationTimestamp: "2026-12-25T16:17:34Z"
    generation: 1
    name: nights
    namespace: shop
    resourceVersion: "394"
    uid: 87fabf76-371c-42dc-9c4d-5baac9bc6399
  spec:
    dates:
    - end: "2026-12-27T16:17:34Z"
      start: "2026-12-26T16:17:34Z"
    isDefault: true
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:35Z"
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Valid
    observedGeneration: 1
    status: Pending
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: ClusterMaintenanceWindow
  metadata:
    creationTimestamp: "2026-12-25T16:17:35Z"
    generation: 1
    name: weekends
    resourceVersion: "399"
    uid: 537d9c00-2cad-44d0-bbe3-c814834b00ae
  spec:
    days:
      Saturday:
      - end: 4:00AM
        start: 10:00PM
    timezone: Europe/Berlin
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:35Z"
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Valid
    observedGeneration: 1
    status: Pending
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: ApprovalPolicy
  maintenanceWindowRef:
    name: nights
  metadata:
    creationTimestamp: "2026-12-25T16:17:34Z"
    generation: 1
    name: routine
    namespace: shop
    resourceVersion: "397"
    uid: 15024940-a37a-4410-a542-75e05ec8bd76
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:35Z"
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Valid
    observedGeneration: 1
  targets:
  - group: gitops.monedula.dev
    kind: KafkaTopic
  - group: gitops.monedula.dev
    kind: KafkaAccessPolicy
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: Recommendation
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/parallelism: TargetAndNamespace
    creationTimestamp: "2026-12-25T16:17:28Z"
    generateName: shop-invoices-increasepartitions-
    generation: 1
    labels:
      sluice.dev/resource-uid: 1a56b792-c7ef-481a-8e79-bd5701d5b31c
    name: shop-invoices-increasepartitions-c9btg
    namespace: shop
    resourceVersion: "421"
    uid: 4dbf6ad0-84e7-40f8-bb2c-ef6372415ef5
  spec:
    description: |-
      IncreasePartitions shop-invoices (partitions: 1 -> 2). Medium risk: keys move to other partitions, which breaks their order, and it cannot be undone.
        Impact: 50% of keys would go to another partition, where their new records can overtake their old ones; the topic is not compacted.
    operation:
      apiVersion: ops.sluice.dev/v1alpha1
      kind: KafkaOpsRequest
      metadata:
        annotations:
          sluice.dev/cluster: shop/test
        labels:
          sluice.dev/resource-uid: 1a56b792-c7ef-481a-8e79-bd5701d5b31c
        name: increasepartitions
        namespace: shop
      spec:
        changes:
        - action: IncreasePartitions
          field: partitions
          from: "1"
          impact:
            breaking: false
            compacted: false
            inferred:
            - the share of keys holds for producers that partition by a hash of the
              key, as the default partitioner does
            keysMoved: 0.5
            summary:
            - 50% of keys would go to another partition, where their new records can
              overtake their old ones
            - the topic is not compacted
          reason: keys move to other partitions, which breaks their order, and it
            cannot be undone
          risk: Medium
          target: shop-invoices
          to: "2"
        clusterId: UE5IUlgzUE1HWUVYMlRKNQ
        digest: sha256:16ae33ee9c642f47e0371bd2e9a1900a78b002d8fe149b40951ebeb67a29df6f
        fingerprints:
        - 556577488ecb4d218cf3da23763c315c
        risk: Medium
        target:
          kind: KafkaTopic
          name: shop-invoices
          uid: 1a56b792-c7ef-481a-8e79-bd5701d5b31c
        type: IncreasePartitions
    recommender:
      name: sluice
    rules:
      failed: has(self.status) && has(self.status.phase) && self.status.phase == 'Failed'
      inProgress: has(self.status) && has(self.status.phase) && self.status.phase
        == 'Progressing'
      success: has(self.status) && has(self.status.phase) && self.status.phase ==
        'Successful'
    target:
      apiGroup: gitops.monedula.dev
      kind: KafkaTopic
      name: shop-invoices
  status:
    approvalStatus: Approved
    approvedWindow:
      window: Immediate
    comments: agreed
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:44Z"
      message: Created KafkaOpsRequest shop-invoices-increasepartitions-c9btg-b3652a59-1
      observedGeneration: 1
      reason: SuccessfullyCreatedOperation
      status: "True"
      type: SuccessfullyCreatedOperation
    createdOperationRef:
      name: shop-invoices-increasepartitions-c9btg-b3652a59-1
      uid: 3c7badad-087e-4d51-ad50-6a1a5e7062ed
    failedAttempt: 0
    outdated: false
    parallelism: TargetAndNamespace
    phase: InProgress
    reason: StartedExecutingOperation
    reviewTimestamp: "2026-12-25T16:17:43Z"
    reviewer:
      apiGroup: rbac.authorization.k8s.io
      kind: User
      name: admin
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: Recommendation
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/parallelism: TargetAndNamespace
    creationTimestamp: "2026-12-25T16:17:41Z"
    generateName: shop-legacy-deleteresource-
    generation: 1
    labels:
      sluice.dev/resource-uid: 5c2731cb-6b81-449e-a028-f5525e5b3d8c
    name: shop-legacy-deleteresource-c7gfs
    namespace: shop
    resourceVersion: "415"
    uid: 4cc385fe-f8b1-4ac7-8bd8-f0b470ffb3c5
  spec:
    description: |-
      KafkaTopic shop-legacy is being deleted.
      DeleteTopic shop-legacy. Critical risk: all its records and committed offsets are lost.
        Impact: the topic holds no record now; no live group reads it, and nothing was written to it in the last 24 hours.
    operation:
      apiVersion: ops.sluice.dev/v1alpha1
      kind: KafkaOpsRequest
      metadata:
        annotations:
          sluice.dev/cluster: shop/test
        labels:
          sluice.dev/resource-uid: 5c2731cb-6b81-449e-a028-f5525e5b3d8c
        name: deleteresource
        namespace: shop
      spec:
        changes:
        - action: DeleteTopic
          impact:
            breaking: false
            bytesAtRisk: 0
            recordsAtRisk: 0
            summary:
            - the topic holds no record now
            - no live group reads it, and nothing was written to it in the last 24
              hours
          reason: all its records and committed offsets are lost
          risk: Critical
          target: shop-legacy
        clusterId: UE5IUlgzUE1HWUVYMlRKNQ
        digest: sha256:47c227a52f00715d90e35f4eeef538554012f993ef40bf80c6ca42711762094b
        fingerprints:
        - 30166be66988c48418c87c0b65f1755d
        risk: Critical
        target:
          kind: KafkaTopic
          name: shop-legacy
          uid: 5c2731cb-6b81-449e-a028-f5525e5b3d8c
        type: DeleteResource
    recommender:
      name: sluice
    requireExplicitApproval: true
    rules:
      failed: has(self.status) && has(self.status.phase) && self.status.phase == 'Failed'
      inProgress: has(self.status) && has(self.status.phase) && self.status.phase
        == 'Progressing'
      success: has(self.status) && has(self.status.phase) && self.status.phase ==
        'Successful'
    target:
      apiGroup: gitops.monedula.dev
      kind: KafkaTopic
      name: shop-legacy
  status:
    approvalStatus: Pending
    failedAttempt: 0
    outdated: false
    parallelism: TargetAndNamespace
    phase: Pending
    reason: WaitingForApproval
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: Recommendation
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/parallelism: TargetAndNamespace
    creationTimestamp: "2026-12-25T16:17:19Z"
    generateName: shop-payments-increasepartitions-
    generation: 1
    labels:
      sluice.dev/resource-uid: 8c3734f7-ae48-4ab5-859d-05d824b6fcc6
    name: shop-payments-increasepartitions-x6zgf
    namespace: shop
    resourceVersion: "382"
    uid: 8dacc2b7-64cc-43a5-8b31-096e773ac774
  spec:
    description: |-
      IncreasePartitions shop-payments (partitions: 1 -> 2). Medium risk: keys move to other partitions, which breaks their order, and it cannot be undone.
        Impact: 50% of keys would go to another partition, where their new records can overtake their old ones; the topic is not compacted.
    operation:
      apiVersion: ops.sluice.dev/v1alpha1
      kind: KafkaOpsRequest
      metadata:
        annotations:
          sluice.dev/cluster: shop/test
        labels:
          sluice.dev/resource-uid: 8c3734f7-ae48-4ab5-859d-05d824b6fcc6
        name: increasepartitions
        namespace: shop
      spec:
        changes:
        - action: IncreasePartitions
          field: partitions
          from: "1"
          impact:
            breaking: false
            compacted: false
            inferred:
            - the share of keys holds for producers that partition by a hash of the
              key, as the default partitioner does
            keysMoved: 0.5
            summary:
            - 50% of keys would go to another partition, where their new records can
              overtake their old ones
            - the topic is not compacted
          reason: keys move to other partitions, which breaks their order, and it
            cannot be undone
          risk: Medium
          target: shop-payments
          to: "2"
        clusterId: UE5IUlgzUE1HWUVYMlRKNQ
        digest: sha256:5b37763d8e971c3fa08265acdaf274e801d670ba1a6187c4c952a92592b73bfa
        fingerprints:
        - 4b87bd777856c648e8e720b76b6eca98
        risk: Medium
        target:
          kind: KafkaTopic
          name: shop-payments
          uid: 8c3734f7-ae48-4ab5-859d-05d824b6fcc6
        type: IncreasePartitions
    recommender:
      name: sluice
    rules:
      failed: has(self.status) && has(self.status.phase) && self.status.phase == 'Failed'
      inProgress: has(self.status) && has(self.status.phase) && self.status.phase
        == 'Progressing'
      success: has(self.status) && has(self.status.phase) && self.status.phase ==
        'Successful'
    target:
      apiGroup: gitops.monedula.dev
      kind: KafkaTopic
      name: shop-payments
  status:
    approvalStatus: Approved
    approvedWindow:
      window: Immediate
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:29Z"
      message: Created KafkaOpsRequest shop-payments-increasepartitions-x6zgf-03128313-1
      observedGeneration: 1
      reason: SuccessfullyCreatedOperation
      status: "True"
      type: SuccessfullyCreatedOperation
    - lastTransitionTime: "2026-12-25T16:17:31Z"
      message: KafkaOpsRequest shop-payments-increasepartitions-x6zgf-03128313-1 has
        succeeded
      observedGeneration: 1
      reason: SuccessfullyExecutedOperation
      status: "True"
      type: SuccessfullyExecutedOperation
    createdOperationRef:
      name: shop-payments-increasepartitions-x6zgf-03128313-1
      uid: 71f8c4f9-e2a9-4770-be03-ab525f4f1a57
    failedAttempt: 0
    observedGeneration: 1
    outdated: false
    parallelism: TargetAndNamespace
    phase: Succeeded
    reason: SuccessfullyExecutedOperation
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: Recommendation
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/parallelism: TargetAndNamespace
    creationTimestamp: "2026-12-25T16:17:25Z"
    generateName: shop-returns-increasepartitions-
    generation: 1
    labels:
      sluice.dev/resource-uid: ff849a27-6f66-4af1-8e98-c3c4ad7af530
    name: shop-returns-increasepartitions-fss87
    namespace: shop
    resourceVersion: "386"
    uid: 70acb36c-d31f-4db7-9901-c36afea2c0fa
  spec:
    description: |-
      IncreasePartitions shop-returns (partitions: 1 -> 2). Medium risk: keys move to other partitions, which breaks their order, and it cannot be undone.
        Impact: 50% of keys would go to another partition, where their new records can overtake their old ones; the topic is not compacted.
    operation:
      apiVersion: ops.sluice.dev/v1alpha1
      kind: KafkaOpsRequest
      metadata:
        annotations:
          sluice.dev/cluster: shop/test
        labels:
          sluice.dev/resource-uid: ff849a27-6f66-4af1-8e98-c3c4ad7af530
        name: increasepartitions
        namespace: shop
      spec:
        changes:
        - action: IncreasePartitions
          field: partitions
          from: "1"
          impact:
            breaking: false
            compacted: false
            inferred:
            - the share of keys holds for producers that partition by a hash of the
              key, as the default partitioner does
            keysMoved: 0.5
            summary:
            - 50% of keys would go to another partition, where their new records can
              overtake their old ones
            - the topic is not compacted
          reason: keys move to other partitions, which breaks their order, and it
            cannot be undone
          risk: Medium
          target: shop-returns
          to: "2"
        clusterId: UE5IUlgzUE1HWUVYMlRKNQ
        digest: sha256:2bf3423c6e50c6a65e94b94ae83d1f325bea5d44e4f8871debecef53fe842d2a
        fingerprints:
        - e5aa43644b218a53f1630240956d352f
        risk: Medium
        target:
          kind: KafkaTopic
          name: shop-returns
          uid: ff849a27-6f66-4af1-8e98-c3c4ad7af530
        type: IncreasePartitions
    recommender:
      name: sluice
    rules:
      failed: has(self.status) && has(self.status.phase) && self.status.phase == 'Failed'
      inProgress: has(self.status) && has(self.status.phase) && self.status.phase
        == 'Progressing'
      success: has(self.status) && has(self.status.phase) && self.status.phase ==
        'Successful'
    target:
      apiGroup: gitops.monedula.dev
      kind: KafkaTopic
      name: shop-returns
  status:
    approvalStatus: Rejected
    comments: keys must keep their order
    failedAttempt: 0
    observedGeneration: 1
    outdated: false
    parallelism: TargetAndNamespace
    phase: Skipped
    reason: RecommendationRejected
    reviewTimestamp: "2026-12-25T16:17:33Z"
    reviewer:
      apiGroup: rbac.authorization.k8s.io
      kind: User
      name: admin
- apiVersion: supervisor.appscode.com/v1alpha1
  kind: Recommendation
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/parallelism: TargetAndNamespace
    creationTimestamp: "2026-12-25T16:17:23Z"
    generateName: shop-stock-increasepartitions-
    generation: 1
    labels:
      sluice.dev/resource-uid: 8545b415-ece3-4334-b027-516cbd85730d
    name: shop-stock-increasepartitions-sxb8t
    namespace: shop
    resourceVersion: "396"
    uid: 8ab8f090-9af1-4993-bd70-f184b5c6922c
  spec:
    description: |-
      IncreasePartitions shop-stock (partitions: 1 -> 2). Medium risk: keys move to other partitions, which breaks their order, and it cannot be undone.
        Impact: 50% of keys would go to another partition, where their new records can overtake their old ones; the topic is not compacted.
    operation:
      apiVersion: ops.sluice.dev/v1alpha1
      kind: KafkaOpsRequest
      metadata:
        annotations:
          sluice.dev/cluster: shop/test
        labels:
          sluice.dev/resource-uid: 8545b415-ece3-4334-b027-516cbd85730d
        name: increasepartitions
        namespace: shop
      spec:
        changes:
        - action: IncreasePartitions
          field: partitions
          from: "1"
          impact:
            breaking: false
            compacted: false
            inferred:
            - the share of keys holds for producers that partition by a hash of the
              key, as the default partitioner does
            keysMoved: 0.5
            summary:
            - 50% of keys would go to another partition, where their new records can
              overtake their old ones
            - the topic is not compacted
          reason: keys move to other partitions, which breaks their order, and it
            cannot be undone
          risk: Medium
          target: shop-stock
          to: "2"
        clusterId: UE5IUlgzUE1HWUVYMlRKNQ
        digest: sha256:3cdb033698a398fe5169bde3f8d6454e22a385ec7cccbf4a1ff0f054122c17f6
        fingerprints:
        - 71a13cdad5ee8e83eda383c2c1e31b87
        risk: Medium
        target:
          kind: KafkaTopic
          name: shop-stock
          uid: 8545b415-ece3-4334-b027-516cbd85730d
        type: IncreasePartitions
    recommender:
      name: sluice
    rules:
      failed: has(self.status) && has(self.status.phase) && self.status.phase == 'Failed'
      inProgress: has(self.status) && has(self.status.phase) && self.status.phase
        == 'Progressing'
      success: has(self.status) && has(self.status.phase) && self.status.phase ==
        'Successful'
    target:
      apiGroup: gitops.monedula.dev
      kind: KafkaTopic
      name: shop-stock
  status:
    approvalStatus: Approved
    approvedWindow:
      maintenanceWindow:
        name: nights
    conditions:
    - lastTransitionTime: "2026-12-25T16:17:34Z"
      message: Approved by ApprovalPolicy routine
      observedGeneration: 1
      reason: ApprovedByPolicy
      status: "True"
      type: ApprovedByPolicy
    failedAttempt: 0
    nextWindowStart: "2026-12-26T16:17:34Z"
    outdated: false
    parallelism: TargetAndNamespace
    phase: Waiting
    reason: WaitingForMaintenanceWindow
- apiVersion: ops.sluice.dev/v1alpha1
  kind: KafkaOpsRequest
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/recommendation: shop-invoices-increasepartitions-c9btg
    creationTimestamp: "2026-12-25T16:17:43Z"
    finalizers:
    - sluice.dev/record-operation
    generation: 1
    labels:
      sluice.dev/resource-uid: 1a56b792-c7ef-481a-8e79-bd5701d5b31c
    name: shop-invoices-increasepartitions-c9btg-b3652a59-1
    namespace: shop
    ownerReferences:
    - apiVersion: supervisor.appscode.com/v1alpha1
      controller: true
      kind: Recommendation
      name: shop-invoices-increasepartitions-c9btg
      uid: 4dbf6ad0-84e7-40f8-bb2c-ef6372415ef5
    resourceVersion: "419"
    uid: 3c7badad-087e-4d51-ad50-6a1a5e7062ed
  spec:
    changes:
    - action: IncreasePartitions
      field: partitions
      from: "1"
      impact:
        breaking: false
        compacted: false
        inferred:
        - the share of keys holds for producers that partition by a hash of the key,
          as the default partitioner does
        keysMoved: 0.5
        summary:
        - 50% of keys would go to another partition, where their new records can overtake
          their old ones
        - the topic is not compacted
      reason: keys move to other partitions, which breaks their order, and it cannot
        be undone
      risk: Medium
      target: shop-invoices
      to: "2"
    clusterId: UE5IUlgzUE1HWUVYMlRKNQ
    digest: sha256:16ae33ee9c642f47e0371bd2e9a1900a78b002d8fe149b40951ebeb67a29df6f
    fingerprints:
    - 556577488ecb4d218cf3da23763c315c
    risk: Medium
    target:
      kind: KafkaTopic
      name: shop-invoices
      uid: 1a56b792-c7ef-481a-8e79-bd5701d5b31c
    type: IncreasePartitions
- apiVersion: ops.sluice.dev/v1alpha1
  kind: KafkaOpsRequest
  metadata:
    annotations:
      sluice.dev/cluster: shop/test
      sluice.dev/recommendation: shop-payments-increasepartitions-x6zgf
    creationTimestamp: "2026-12-25T16:17:29Z"
    generation: 1
    labels:
      sluice.dev/resource-uid: 8c3734f7-ae48-4ab5-859d-05d824b6fcc6
    name: shop-payments-increasepartitions-x6zgf-03128313-1
    namespace: shop
    ownerReferences:
    - apiVersion: supervisor.appscode.com/v1alpha1
      controller: true
      kind: Recommendation
      name: shop-payments-increasepartitions-x6zgf
      uid: 8dacc2b7-64cc-43a5-8b31-096e773ac774
    resourceVersion: "381"
    uid: 71f8c4f9-e2a9-4770-be03-ab525f4f1a57
  spec:
    changes:
    - action: IncreasePartitions
      field: partitions
      from: "1"
      impact:
        breaking: false
        compacted: false
        inferred:
        - the share of keys holds for producers that partition by a hash of the key,
          as the default partitioner does
        keysMoved: 0.5
        summary:
        - 50% of keys would go to another partition, where their new records can overtake
          their old ones
        - the topic is not compacted
      reason: keys move to other partitions, which breaks their order, and it cannot
        be undone
      risk: Medium
      target: shop-payments
      to: "2"
    clusterId: UE5IUlgzUE1HWUVYMlRKNQ
    digest: sha256:5b37763d8e971c3fa08265acdaf274e801d670ba1a6187c4c952a92592b73bfa
    fingerprints:
    - 4b87bd777856c648e8e720b76b6eca98
    risk: Medium
    target:
      kind: KafkaTopic
      name: shop-payments
      uid: 8c3734f7-ae48-4ab5-859d-05d824b6fcc6
    type: IncreasePartitions
  status:
    message: applied and read back
    phase: Successful
kind: List
metadata:
  resourceVersion: ""
