package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KafkaRoleBinding gives a principal one of Confluent's roles.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=sluice
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterRef.name`
// +kubebuilder:printcolumn:name="Principal",type=string,JSONPath=`.spec.principal`
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.role`
// +kubebuilder:printcolumn:name="Scope",type=string,JSONPath=`.spec.scope.type`,priority=1
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.spec.reconciliation.mode`,priority=1
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type KafkaRoleBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RoleBindingSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	Status RoleBindingStatus `json:"status,omitempty,omitzero"`
}

// CommonStatus returns the part of the status that all kinds share.
func (b *KafkaRoleBinding) CommonStatus() *CommonStatus { return &b.Status.CommonStatus }

// ResourceKind implements Resource.
func (*KafkaRoleBinding) ResourceKind() Kind { return KindRoleBinding }

// Common implements Resource.
func (b *KafkaRoleBinding) Common() *CommonSpec { return &b.Spec.CommonSpec }

// RoleBindingSpec is the spec of a KafkaRoleBinding.
type RoleBindingSpec struct {
	CommonSpec `json:",inline"`

	// User:name or Group:name. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable; for another principal, make another resource"
	Principal string `json:"principal"`
	// The role, as in DeveloperRead. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable; for another role, make another resource"
	Role string `json:"role"`
	// The cluster that the role applies in. Immutable.
	Scope RoleScope `json:"scope"`
	// What a resource role applies to. A cluster role takes none.
	Resources []RoleResource `json:"resources,omitempty"`
	// In the operator, consent to removing in-scope bindings that nobody declares.
	Prune bool `json:"prune,omitempty"`
	// What deleting the resource from Kubernetes does to its bindings. Default Delete.
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// RoleScope is the cluster that a role applies in.
type RoleScope struct {
	// The kind of cluster. Its ID comes from the KafkaCluster.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="is immutable; for another scope, make another resource"
	Type ScopeType `json:"type"`
}

// ScopeType is a kind of cluster that MDS knows.
// +kubebuilder:validation:Enum=kafka;schema-registry;connect;ksql
type ScopeType string

// The scope types.
const (
	ScopeKafka          ScopeType = "kafka"
	ScopeSchemaRegistry ScopeType = "schema-registry"
	ScopeConnect        ScopeType = "connect"
	ScopeKsql           ScopeType = "ksql"
)

// RoleResource is a pattern of resources that a role applies to.
type RoleResource struct {
	// The type of resource. Each scope has its own.
	Type RoleResourceType `json:"type"`
	// A name or a prefix.
	Name string `json:"name"`
	// Default literal.
	PatternType PatternType `json:"patternType,omitempty"`
}

// RoleResourceType is a type of resource that roles cover.
// +kubebuilder:validation:Enum=Topic;Group;Cluster;TransactionalId;Subject;Connector;KsqlCluster
type RoleResourceType string

// The resource types of roles.
const (
	RoleTopic           RoleResourceType = "Topic"
	RoleGroup           RoleResourceType = "Group"
	RoleCluster         RoleResourceType = "Cluster"
	RoleTransactionalID RoleResourceType = "TransactionalId"
	RoleSubject         RoleResourceType = "Subject"
	RoleConnector       RoleResourceType = "Connector"
	RoleKsqlCluster     RoleResourceType = "KsqlCluster"
)
