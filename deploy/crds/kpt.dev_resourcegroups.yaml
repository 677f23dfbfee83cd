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
                    description: What the group is for.
                    type: string
                  links:
                    description: Where to read more.
                    items:
                      description: Link points to more about a group.
                      properties:
                        description:
                          description: What the link leads to.
                          type: string
                        url:
                          description: The link's address.
                          type: string
                      required:
                      - description
                      - url
                      type: object
                    type: array
                  revision:
                    description: The application's version.
                    type: string
                  type:
                    description: What sort of application the group is.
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
                      description: The object's API group; empty for the core group.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    namespace:
                      description: The object's namespace; empty if it is cluster-scoped.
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
                      description: The group's name.
                      type: string
                    namespace:
                      description: The group's namespace.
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
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status is about.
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
                      description: What else is known of the object.
                      items:
                        description: Condition is one aspect of a group's or an object's
                          state.
                        properties:
                          lastTransitionTime:
                            description: When the status last changed.
                            format: date-time
                            type: string
                          message:
                            description: The cause, for people.
                            type: string
                          reason:
                            description: The cause, in one word.
                            type: string
                          status:
                            description: True, False or Unknown.
                            type: string
                          type:
                            description: What the condition is about.
                            type: string
                        required:
                        - status
                        - type
                        type: object
                      type: array
                    group:
                      description: The object's API group; empty for the core group.
                      type: string
                    kind:
                      description: The object's kind.
                      type: string
                    name:
                      description: The object's name.
                      type: string
                    namespace:
                      description: The object's namespace; empty if it is cluster-scoped.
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
                description: One entry per subgroup. A Sync sets none.
                items:
                  description: SubgroupStatus is the state of a subgroup.
                  properties:
                    conditions:
                      description: What else is known of the subgroup.
                      items:
                        description: Condition is one aspect of a group's or an object's
                          state.
                        properties:
                          lastTransitionTime:
                            description: When the status last changed.
                            format: date-time
                            type: string
                          message:
                            description: The cause, for people.
                            type: string
                          reason:
                            description: The cause, in one word.
                            type: string
                          status:
                            description: True, False or Unknown.
                            type: string
                          type:
                            description: What the condition is about.
                            type: string
                        required:
                        - status
                        - type
                        type: object
                      type: array
                    name:
                      description: The group's name.
                      type: string
                    namespace:
                      description: The group's namespace.
                      type: string
                    status:
                      description: The subgroup's health, in the words for an object's.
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
