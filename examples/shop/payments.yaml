apiVersion: gitops.monedula.dev/v1alpha1
kind: KafkaTopic
metadata:
  name: payments
  namespace: shop
spec:
  clusterRef:
    name: shop
  topicName: shop.payments
  partitions: 3
  config:
    retention.ms: "7776000000" # 90 days, for disputes
  access:
    producers:
      - principal: User:svc-payments
        # Each instance has its own transactional ID: payments-0, payments-1 and so on.
        transactionalId:
          name: payments-
          patternType: prefixed
    consumers:
      - principal: User:svc-checkout
        group: checkout
---
# Orders that could not be charged wait here for a person.
apiVersion: gitops.monedula.dev/v1alpha1
kind: KafkaTopic
metadata:
  name: payments-dead-letters
  namespace: shop
spec:
  clusterRef:
    name: shop
  topicName: shop.payments.dead-letters
  partitions: 1
  config:
    retention.ms: "1209600000" # 14 days
    retention.bytes: "1073741824" # 1 GiB
  access:
    producers:
      - principal: User:svc-payments
  # On-call staff may raise the retention during an incident, and sluice leaves it.
  drift:
    ignoreFields:
      - config.retention.ms
