# Compacted: Kafka keeps the latest stock level of each product.
apiVersion: gitops.monedula.dev/v1alpha1
kind: KafkaTopic
metadata:
  name: stock
  namespace: shop
spec:
  clusterRef:
    name: shop
  topicName: shop.stock
  partitions: 3
  config:
    cleanup.policy: compact
    min.compaction.lag.ms: "3600000" # readers have an hour to see every update
  access:
    producers:
      - principal: User:svc-warehouse
    consumers:
      - principal: User:svc-storefront
        group: storefront
