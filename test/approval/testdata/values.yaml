approvals:
  extraOperationKinds:
    - {group: ops.kubedb.com, kind: ElasticsearchOpsRequest, resource: elasticsearchopsrequests}
    - {group: ops.kubedb.com, kind: MongoDBOpsRequest, resource: mongodbopsrequests}
    - {group: ops.kubedb.com, kind: Late, resource: lates}
  extraTargetKinds:
    - {group: kubedb.com, resource: elasticsearches}
