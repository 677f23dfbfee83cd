---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: resourcegroups.kpt.dev
spec:
  group: kpt.dev
  names:
    kind: ResourceGroup
    listKind: ResourceGroupList
    plural: resourcegroups
    singular: resourcegroup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[0].status
      name: Reconciling
      type: string
    - jsonPath: .status.conditions[1].status
      name: Stalled
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ResourceGroup lists the objects that the Sync of the same name
          manages.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the inventory.
            properties:
              descriptor:
                description: Words about the group. A Sync sets none.
                properties:
                  description:
                    type: string
                  links:
                    items:
                      description: Link points to more about a group.
                      properties:
                        description:
                          type: string
                        url:
                          type: string
                      required:
                      - description
                      - url
                      type: object
                    type: array
                  revision:
                    type: string
                  type:
                    type: string
                type: object
              resources:
                description: Every object that the Sync may have applied and has not
                  yet seen gone or released.
                items:
                  description: Resource names an object. The core group, and the namespace
                    of a cluster-scoped object, are empty.
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - group
                  - kind
                  - name
                  - namespace
                  type: object
                type: array
              subgroups:
                description: Other groups. A Sync sets none.
                items:
                  description: Subgroup names another ResourceGroup.
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                type: array
            type: object
          status:
            description: Status is the state of a group's objects.
            properties:
              conditions:
                description: Reconciling, then Stalled.
                items:
                  description: Condition is one aspect of a group's or an object's
                    state.
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                format: int64
                type: integer
              resourceStatuses:
                description: One entry per object, unless they would not fit.
                items:
                  description: ResourceStatus is the state of one object.
                  properties:
                    actuation:
                      description: 'How the request went: Pending, Succeeded, Skipped
                        or Failed.'
                      type: string
                    conditions:
                      items:
                        description: Condition is one aspect of a group's or an object's
                          state.
                        properties:
                          lastTransitionTime:
                            format: date-time
                            type: string
                          message:
                            type: string
                          reason:
                            type: string
                          status:
                            type: string
                          type:
                            type: string
                        required:
                        - status
                        - type
                        type: object
                      type: array
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    reconcile:
                      description: 'How the wait went: one of those, or Timeout.'
                      type: string
                    sourceHash:
                      description: The first 7 characters of the commit that last
                        changed the object.
                      type: string
                    status:
                      description: Current, InProgress, Failed, Terminating, NotFound
                        or Unknown.
                      type: string
                    strategy:
                      description: Apply or Delete.
                      type: string
                  required:
                  - group
                  - kind
                  - name
                  - namespace
                  - status
                  type: object
                type: array
              subgroupStatuses:
                items:
                  description: SubgroupStatus is the state of a subgroup.
                  properties:
                    conditions:
                      items:
                        description: Condition is one aspect of a group's or an object's
                          state.
                        properties:
                          lastTransitionTime:
                            format: date-time
                            type: string
                          message:
                            type: string
                          reason:
                            type: string
                          status:
                            type: string
                          type:
                            type: string
                        required:
                        - status
                        - type
                        type: object
                      type: array
                    name:
                      type: string
                    namespace:
                      type: string
                    status:
                      type: string
                  required:
                  - name
                  - namespace
                  - status
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
