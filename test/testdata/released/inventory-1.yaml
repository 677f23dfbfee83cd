# Two Syncs, their inventories, rights and objects, as the first release left them. Never regenerate or edit this file.
apiVersion: v1
items:
- apiVersion: configsync.gke.io/v1beta1
  kind: RootSync
  metadata:
    annotations:
      configsync.gke.io/deletion-propagation-policy: Foreground
    creationTimestamp: "2026-12-25T15:56:04Z"
    finalizers:
    - configsync.gke.io/reconciler-manager
    - configsync.gke.io/reconciler
    generation: 1
    labels:
      applyset.kubernetes.io/id: applyset-gue_JhDqzTE23Q4_X0HkiEBr9VS3qRn0LjmMKC11O00-v1
    managedFields:
    - apiVersion: configsync.gke.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:configsync.gke.io/deletion-propagation-policy: {}
        f:spec:
          f:git:
            f:auth: {}
            f:branch: {}
            f:period: {}
            f:repo: {}
      manager: test
      operation: Apply
      time: "2026-12-25T15:56:04Z"
    - apiVersion: configsync.gke.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"configsync.gke.io/reconciler": {}
            v:"configsync.gke.io/reconciler-manager": {}
          f:labels:
            .: {}
            f:applyset.kubernetes.io/id: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:04Z"
    - apiVersion: configsync.gke.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions: {}
          f:lastSyncedCommit: {}
          f:observedGeneration: {}
          f:reconciler: {}
          f:rendering:
            .: {}
            f:commit: {}
            f:errorSummary: {}
            f:gitStatus:
              .: {}
              f:branch: {}
              f:dir: {}
              f:repo: {}
              f:revision: {}
            f:lastUpdate: {}
            f:message: {}
          f:source:
            .: {}
            f:commit: {}
            f:errorSummary: {}
            f:gitStatus:
              .: {}
              f:branch: {}
              f:dir: {}
              f:repo: {}
              f:revision: {}
            f:lastUpdate: {}
          f:sync:
            .: {}
            f:commit: {}
            f:errorSummary: {}
            f:gitStatus:
              .: {}
              f:branch: {}
              f:dir: {}
              f:repo: {}
              f:revision: {}
            f:lastUpdate: {}
      manager: sluice-operator
      operation: Update
      subresource: status
      time: "2026-12-25T15:56:10Z"
    name: released
    namespace: config-management-system
    resourceVersion: "312"
    uid: 345ff176-a30b-4a5a-9c4f-3d36a2cc29da
  spec:
    git:
      auth: none
      branch: main
      period: 300ms
      repo: git://127.0.0.1:36439/repo
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T15:56:06Z"
      lastUpdateTime: "2026-12-25T15:56:06Z"
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T15:56:05Z"
      lastUpdateTime: "2026-12-25T15:56:05Z"
      status: "False"
      type: Stalled
    - commit: ad2694047decd0220a343ef0bdb555850e308d78
      errorSummary: {}
      lastTransitionTime: "2026-12-25T15:56:09Z"
      lastUpdateTime: "2026-12-25T15:56:09Z"
      message: Sync Completed
      reason: Sync
      status: "False"
      type: Syncing
    lastSyncedCommit: ad2694047decd0220a343ef0bdb555850e308d78
    observedGeneration: 1
    reconciler: root-reconciler-released
    rendering:
      commit: ad2694047decd0220a343ef0bdb555850e308d78
      errorSummary: {}
      gitStatus:
        branch: main
        dir: .
        repo: git://127.0.0.1:36439/repo
        revision: HEAD
      lastUpdate: "2026-12-25T15:56:06Z"
      message: Rendering skipped
    source:
      commit: ad2694047decd0220a343ef0bdb555850e308d78
      errorSummary: {}
      gitStatus:
        branch: main
        dir: .
        repo: git://127.0.0.1:36439/repo
        revision: HEAD
      lastUpdate: "2026-12-25T15:56:06Z"
    sync:
      commit: ad2694047decd0220a343ef0bdb555850e308d78
      errorSummary: {}
      gitStatus:
        branch: main
        dir: .
        repo: git://127.0.0.1:36439/repo
        revision: HEAD
      lastUpdate: "2026-12-25T15:56:09Z"
- apiVersion: kpt.dev/v1alpha1
  kind: ResourceGroup
  metadata:
    annotations:
      configmanagement.gke.io/managed: enabled
      configsync.gke.io/status: enabled
    creationTimestamp: "2026-12-25T15:56:06Z"
    generation: 2
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      cli-utils.sigs.k8s.io/inventory-id: config-management-system_released
      configsync.gke.io/sync-kind: RootSync
      configsync.gke.io/sync-name: released
      configsync.gke.io/sync-namespace: config-management-system
    managedFields:
    - apiVersion: kpt.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:configmanagement.gke.io/managed: {}
            f:configsync.gke.io/status: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
            f:cli-utils.sigs.k8s.io/inventory-id: {}
            f:configsync.gke.io/sync-kind: {}
            f:configsync.gke.io/sync-name: {}
            f:configsync.gke.io/sync-namespace: {}
        f:spec:
          .: {}
          f:resources: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:07Z"
    - apiVersion: kpt.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
          f:observedGeneration: {}
          f:resourceStatuses: {}
      manager: sluice-operator
      operation: Update
      subresource: status
      time: "2026-12-25T15:56:09Z"
    name: released
    namespace: config-management-system
    resourceVersion: "311"
    uid: e1ae224d-2a45-4916-97f7-147b3198c46c
  spec:
    resources:
    - group: ""
      kind: ConfigMap
      name: base
      namespace: released
    - group: ""
      kind: ConfigMap
      name: detached
      namespace: released
    - group: ""
      kind: ConfigMap
      name: kept
      namespace: released
    - group: ""
      kind: ConfigMap
      name: top
      namespace: released
    - group: rbac.authorization.k8s.io
      kind: ClusterRole
      name: released-reader
      namespace: ""
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T15:56:09Z"
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T15:56:09Z"
      status: "False"
      type: Stalled
    observedGeneration: 2
    resourceStatuses:
    - actuation: Succeeded
      group: ""
      kind: ConfigMap
      name: base
      namespace: released
      reconcile: Succeeded
      sourceHash: ad26940
      status: Current
      strategy: Apply
    - actuation: Succeeded
      group: ""
      kind: ConfigMap
      name: detached
      namespace: released
      reconcile: Succeeded
      sourceHash: ad26940
      status: Current
      strategy: Apply
    - actuation: Succeeded
      group: ""
      kind: ConfigMap
      name: kept
      namespace: released
      reconcile: Succeeded
      sourceHash: ad26940
      status: Current
      strategy: Apply
    - actuation: Succeeded
      group: ""
      kind: ConfigMap
      name: top
      namespace: released
      reconcile: Succeeded
      sourceHash: ad26940
      status: Current
      strategy: Apply
    - actuation: Succeeded
      group: rbac.authorization.k8s.io
      kind: ClusterRole
      name: released-reader
      namespace: ""
      reconcile: Succeeded
      sourceHash: ad26940
      status: Current
      strategy: Apply
kind: List
metadata:
  resourceVersion: ""
---
apiVersion: v1
items:
- apiVersion: configsync.gke.io/v1beta1
  kind: RepoSync
  metadata:
    creationTimestamp: "2026-12-25T15:56:12Z"
    finalizers:
    - configsync.gke.io/reconciler-manager
    generation: 1
    labels:
      applyset.kubernetes.io/id: applyset-7zLnd0zHk9cTFi0DSz9pRbi78ZMQOzTtUkFuqz-9E18-v1
    managedFields:
    - apiVersion: configsync.gke.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations: {}
        f:spec:
          f:git:
            f:auth: {}
            f:branch: {}
            f:period: {}
            f:repo: {}
      manager: test
      operation: Apply
      time: "2026-12-25T15:56:12Z"
    - apiVersion: configsync.gke.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"configsync.gke.io/reconciler-manager": {}
          f:labels:
            .: {}
            f:applyset.kubernetes.io/id: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:13Z"
    - apiVersion: configsync.gke.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions: {}
          f:lastSyncedCommit: {}
          f:observedGeneration: {}
          f:reconciler: {}
          f:rendering:
            .: {}
            f:commit: {}
            f:errorSummary: {}
            f:gitStatus:
              .: {}
              f:branch: {}
              f:dir: {}
              f:repo: {}
              f:revision: {}
            f:lastUpdate: {}
            f:message: {}
          f:source:
            .: {}
            f:commit: {}
            f:errorSummary: {}
            f:gitStatus:
              .: {}
              f:branch: {}
              f:dir: {}
              f:repo: {}
              f:revision: {}
            f:lastUpdate: {}
          f:sync:
            .: {}
            f:commit: {}
            f:errorSummary: {}
            f:gitStatus:
              .: {}
              f:branch: {}
              f:dir: {}
              f:repo: {}
              f:revision: {}
            f:lastUpdate: {}
      manager: sluice-operator
      operation: Update
      subresource: status
      time: "2026-12-25T15:56:18Z"
    name: team
    namespace: released
    resourceVersion: "325"
    uid: 1915b506-4e32-4978-8db6-9251657a0941
  spec:
    git:
      auth: none
      branch: main
      period: 300ms
      repo: git://127.0.0.1:46515/repo
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T15:56:15Z"
      lastUpdateTime: "2026-12-25T15:56:15Z"
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T15:56:13Z"
      lastUpdateTime: "2026-12-25T15:56:13Z"
      status: "False"
      type: Stalled
    - commit: 782a3230bcd15fb736c808794531ad1be6d55e69
      errorSummary: {}
      lastTransitionTime: "2026-12-25T15:56:18Z"
      lastUpdateTime: "2026-12-25T15:56:18Z"
      message: Sync Completed
      reason: Sync
      status: "False"
      type: Syncing
    lastSyncedCommit: 782a3230bcd15fb736c808794531ad1be6d55e69
    observedGeneration: 1
    reconciler: ns-reconciler-released-team-4
    rendering:
      commit: 782a3230bcd15fb736c808794531ad1be6d55e69
      errorSummary: {}
      gitStatus:
        branch: main
        dir: .
        repo: git://127.0.0.1:46515/repo
        revision: HEAD
      lastUpdate: "2026-12-25T15:56:16Z"
      message: Rendering skipped
    source:
      commit: 782a3230bcd15fb736c808794531ad1be6d55e69
      errorSummary: {}
      gitStatus:
        branch: main
        dir: .
        repo: git://127.0.0.1:46515/repo
        revision: HEAD
      lastUpdate: "2026-12-25T15:56:16Z"
    sync:
      commit: 782a3230bcd15fb736c808794531ad1be6d55e69
      errorSummary: {}
      gitStatus:
        branch: main
        dir: .
        repo: git://127.0.0.1:46515/repo
        revision: HEAD
      lastUpdate: "2026-12-25T15:56:18Z"
- apiVersion: kpt.dev/v1alpha1
  kind: ResourceGroup
  metadata:
    annotations:
      configmanagement.gke.io/managed: enabled
      configsync.gke.io/status: enabled
    creationTimestamp: "2026-12-25T15:56:15Z"
    generation: 2
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      cli-utils.sigs.k8s.io/inventory-id: released_team
      configsync.gke.io/sync-kind: RepoSync
      configsync.gke.io/sync-name: team
      configsync.gke.io/sync-namespace: released
    managedFields:
    - apiVersion: kpt.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:configmanagement.gke.io/managed: {}
            f:configsync.gke.io/status: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/managed-by: {}
            f:cli-utils.sigs.k8s.io/inventory-id: {}
            f:configsync.gke.io/sync-kind: {}
            f:configsync.gke.io/sync-name: {}
            f:configsync.gke.io/sync-namespace: {}
        f:spec:
          .: {}
          f:resources: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:17Z"
    - apiVersion: kpt.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions: {}
          f:observedGeneration: {}
          f:resourceStatuses: {}
      manager: sluice-operator
      operation: Update
      subresource: status
      time: "2026-12-25T15:56:18Z"
    name: team
    namespace: released
    resourceVersion: "324"
    uid: 9d9b8031-c7b7-4325-b63e-f1d6303b363b
  spec:
    resources:
    - group: ""
      kind: ConfigMap
      name: team-dropped
      namespace: released
    - group: ""
      kind: ConfigMap
      name: team-kept
      namespace: released
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T15:56:18Z"
      status: "False"
      type: Reconciling
    - lastTransitionTime: "2026-12-25T15:56:18Z"
      status: "False"
      type: Stalled
    observedGeneration: 2
    resourceStatuses:
    - actuation: Succeeded
      group: ""
      kind: ConfigMap
      name: team-dropped
      namespace: released
      reconcile: Succeeded
      sourceHash: 782a323
      status: Current
      strategy: Apply
    - actuation: Succeeded
      group: ""
      kind: ConfigMap
      name: team-kept
      namespace: released
      reconcile: Succeeded
      sourceHash: 782a323
      status: Current
      strategy: Apply
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    creationTimestamp: "2026-12-25T15:56:12Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations: {}
        f:roleRef: {}
        f:subjects: {}
      manager: test
      operation: Apply
      time: "2026-12-25T15:56:12Z"
    name: ns-reconciler-released-team-4
    namespace: released
    resourceVersion: "313"
    uid: 02659cc1-8895-4c7c-9c36-c34e9ac07993
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: edit
  subjects:
  - kind: ServiceAccount
    name: ns-reconciler-released-team-4
    namespace: config-management-system
- apiVersion: v1
  data:
    v: one
  kind: ConfigMap
  metadata:
    annotations:
      config.k8s.io/owning-inventory: config-management-system_released
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: configmap-base.yaml
      configmanagement.gke.io/token: ad2694047decd0220a343ef0bdb555850e308d78
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:36439/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: :root_released
      configsync.gke.io/resource-id: _configmap_released_base
      sluice.dev/content-hash: 161f860b6ffcdcfb3249f4b1aed6ea28
    creationTimestamp: "2026-12-25T15:56:08Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-gue_JhDqzTE23Q4_X0HkiEBr9VS3qRn0LjmMKC11O00-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:v: {}
        f:metadata:
          f:annotations:
            f:config.k8s.io/owning-inventory: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:08Z"
    name: base
    namespace: released
    resourceVersion: "306"
    uid: c6bbf67e-1fe9-40ac-ab96-0b2bf3453d3a
- apiVersion: v1
  data:
    v: one
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-25T15:56:18Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:v: {}
        f:metadata:
          f:annotations: {}
      manager: test
      operation: Apply
      time: "2026-12-25T15:56:18Z"
    name: bystander
    namespace: released
    resourceVersion: "326"
    uid: 74bbb57d-bd52-4c69-b7b6-8ea9d359df1f
- apiVersion: v1
  data:
    v: one
  kind: ConfigMap
  metadata:
    annotations:
      client.lifecycle.config.k8s.io/deletion: detach
      config.k8s.io/owning-inventory: config-management-system_released
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: configmap-detached.yaml
      configmanagement.gke.io/token: ad2694047decd0220a343ef0bdb555850e308d78
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:36439/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: :root_released
      configsync.gke.io/resource-id: _configmap_released_detached
      sluice.dev/content-hash: 8f0d2baf46a7a54fc16ef7853105d4ef
    creationTimestamp: "2026-12-25T15:56:08Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-gue_JhDqzTE23Q4_X0HkiEBr9VS3qRn0LjmMKC11O00-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:v: {}
        f:metadata:
          f:annotations:
            f:client.lifecycle.config.k8s.io/deletion: {}
            f:config.k8s.io/owning-inventory: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:08Z"
    name: detached
    namespace: released
    resourceVersion: "308"
    uid: 9179bc17-8f50-4ed5-beaf-b25333644d91
- apiVersion: v1
  data:
    old: one
    v: one
  kind: ConfigMap
  metadata:
    annotations:
      config.k8s.io/owning-inventory: config-management-system_released
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: configmap-kept.yaml
      configmanagement.gke.io/token: ad2694047decd0220a343ef0bdb555850e308d78
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:36439/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: :root_released
      configsync.gke.io/resource-id: _configmap_released_kept
      sluice.dev/content-hash: 484f386dd350df2e8d31abbf636f8012
    creationTimestamp: "2026-12-25T15:56:08Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-gue_JhDqzTE23Q4_X0HkiEBr9VS3qRn0LjmMKC11O00-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:old: {}
          f:v: {}
        f:metadata:
          f:annotations:
            f:config.k8s.io/owning-inventory: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:08Z"
    name: kept
    namespace: released
    resourceVersion: "307"
    uid: 2cd16a3e-5eeb-46f3-9b82-fa6b4b756316
- apiVersion: v1
  data:
    v: one
  kind: ConfigMap
  metadata:
    annotations:
      config.k8s.io/owning-inventory: released_team
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: configmap-team-dropped.yaml
      configmanagement.gke.io/token: 782a3230bcd15fb736c808794531ad1be6d55e69
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:46515/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: released_team
      configsync.gke.io/resource-id: _configmap_released_team-dropped
      sluice.dev/content-hash: b5bd44bed58c22e0e7417ea289368a18
    creationTimestamp: "2026-12-25T15:56:18Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-7zLnd0zHk9cTFi0DSz9pRbi78ZMQOzTtUkFuqz-9E18-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:v: {}
        f:metadata:
          f:annotations:
            f:config.k8s.io/owning-inventory: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:18Z"
    name: team-dropped
    namespace: released
    resourceVersion: "323"
    uid: f1fe7097-da32-44c7-b895-c31fbd5c724b
- apiVersion: v1
  data:
    v: one
  kind: ConfigMap
  metadata:
    annotations:
      config.k8s.io/owning-inventory: released_team
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: configmap-team-kept.yaml
      configmanagement.gke.io/token: 782a3230bcd15fb736c808794531ad1be6d55e69
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:46515/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: released_team
      configsync.gke.io/resource-id: _configmap_released_team-kept
      sluice.dev/content-hash: 59ef82321b6b4a1ebf91fbd6912e8f5c
    creationTimestamp: "2026-12-25T15:56:18Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-7zLnd0zHk9cTFi0DSz9pRbi78ZMQOzTtUkFuqz-9E18-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:v: {}
        f:metadata:
          f:annotations:
            f:config.k8s.io/owning-inventory: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:18Z"
    name: team-kept
    namespace: released
    resourceVersion: "322"
    uid: c93827c1-c678-481f-b369-4ed1a5eefca5
- apiVersion: v1
  data:
    v: one
  kind: ConfigMap
  metadata:
    annotations:
      config.k8s.io/owning-inventory: config-management-system_released
      config.kubernetes.io/depends-on: /namespaces/released/ConfigMap/base
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: configmap-top.yaml
      configmanagement.gke.io/token: ad2694047decd0220a343ef0bdb555850e308d78
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:36439/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: :root_released
      configsync.gke.io/resource-id: _configmap_released_top
      sluice.dev/content-hash: b6227c62ec5ed87ebb4db16d8c58ea06
    creationTimestamp: "2026-12-25T15:56:09Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-gue_JhDqzTE23Q4_X0HkiEBr9VS3qRn0LjmMKC11O00-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:v: {}
        f:metadata:
          f:annotations:
            f:config.k8s.io/owning-inventory: {}
            f:config.kubernetes.io/depends-on: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:09Z"
    name: top
    namespace: released
    resourceVersion: "310"
    uid: 44b9cf1e-4ed3-4f8b-a1df-5dd949c906a4
kind: List
metadata:
  resourceVersion: ""
---
apiVersion: v1
items:
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-25T15:56:14Z"
    labels:
      configsync.gke.io/sync-kind: RepoSync
      configsync.gke.io/sync-name: team
      configsync.gke.io/sync-namespace: released
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:configsync.gke.io/sync-kind: {}
            f:configsync.gke.io/sync-name: {}
            f:configsync.gke.io/sync-namespace: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:14Z"
    name: ns-reconciler-released-team-4
    namespace: config-management-system
    resourceVersion: "317"
    uid: 9ea07dc3-0929-4ee8-90f8-19687dea34a4
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-25T15:56:05Z"
    labels:
      configsync.gke.io/sync-kind: RootSync
      configsync.gke.io/sync-name: released
      configsync.gke.io/sync-namespace: config-management-system
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:configsync.gke.io/sync-kind: {}
            f:configsync.gke.io/sync-name: {}
            f:configsync.gke.io/sync-namespace: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:05Z"
    name: root-reconciler-released
    namespace: config-management-system
    resourceVersion: "300"
    uid: c196f2a5-c259-42b7-93d5-fa15f89a4c14
kind: List
metadata:
  resourceVersion: ""
---
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      config.k8s.io/owning-inventory: config-management-system_released
      configmanagement.gke.io/managed: enabled
      configmanagement.gke.io/source-path: clusterrole-released-reader.yaml
      configmanagement.gke.io/token: ad2694047decd0220a343ef0bdb555850e308d78
      configsync.gke.io/git-context: '{"repo":"git://127.0.0.1:36439/repo","branch":"main","rev":"HEAD"}'
      configsync.gke.io/manager: :root_released
      configsync.gke.io/resource-id: rbac.authorization.k8s.io_clusterrole_released-reader
      sluice.dev/content-hash: 606410d9f4ce2a03db9db899afabf43a
    creationTimestamp: "2026-12-25T15:56:08Z"
    labels:
      app.kubernetes.io/managed-by: configmanagement.gke.io
      applyset.kubernetes.io/part-of: applyset-gue_JhDqzTE23Q4_X0HkiEBr9VS3qRn0LjmMKC11O00-v1
      configsync.gke.io/declared-version: v1
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:config.k8s.io/owning-inventory: {}
            f:configmanagement.gke.io/managed: {}
            f:configmanagement.gke.io/source-path: {}
            f:configmanagement.gke.io/token: {}
            f:configsync.gke.io/git-context: {}
            f:configsync.gke.io/manager: {}
            f:configsync.gke.io/resource-id: {}
            f:sluice.dev/content-hash: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
            f:applyset.kubernetes.io/part-of: {}
            f:configsync.gke.io/declared-version: {}
        f:rules: {}
      manager: configsync.gke.io
      operation: Apply
      time: "2026-12-25T15:56:08Z"
    name: released-reader
    resourceVersion: "309"
    uid: 5de4d6eb-534c-471b-b439-e22f011f343b
  rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    creationTimestamp: "2026-12-25T15:56:06Z"
    labels:
      configsync.gke.io/sync-kind: RootSync
      configsync.gke.io/sync-name: released
      configsync.gke.io/sync-namespace: config-management-system
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:configsync.gke.io/sync-kind: {}
            f:configsync.gke.io/sync-name: {}
            f:configsync.gke.io/sync-namespace: {}
        f:roleRef: {}
        f:subjects: {}
      manager: sluice-operator
      operation: Update
      time: "2026-12-25T15:56:06Z"
    name: configsync.gke.io:root-reconciler-released:clusterrole:cluster-admin
    resourceVersion: "301"
    uid: 61013900-8f44-42cb-b8fc-b68293467a2b
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: cluster-admin
  subjects:
  - kind: ServiceAccount
    name: root-reconciler-released
    namespace: config-management-system
kind: List
metadata:
  resourceVersion: ""
