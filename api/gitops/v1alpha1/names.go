package v1alpha1

// The finalizer, annotations and labels that the operator knows. An annotation counts when it is "true".
const (
	Finalizer = Group + "/finalizer"

	AnnotationAllowDestructive      = Group + "/allow-destructive"
	AnnotationAllowDelete           = Group + "/allow-delete"
	AnnotationForceFinalizerRemoval = Group + "/force-finalizer-removal"

	LabelCredentialSource = Group + "/credential-source"
	LabelSchemaSource     = Group + "/schema-source"
)

// The types of conditions. Reconciling and Stalled are present only while true, as kstatus expects.
const (
	ConditionReady            = "Ready"
	ConditionReconciling      = "Reconciling"
	ConditionStalled          = "Stalled"
	ConditionDriftDetected    = "DriftDetected"
	ConditionValidationFailed = "ValidationFailed"
	ConditionACLConflict      = "ACLConflict"
	ConditionRBACCoarsened    = "RBACCoarsened"

	ConditionTopicSynced        = "TopicSynced"
	ConditionTopicAccessSynced  = "TopicAccessSynced"
	ConditionSchemaSynced       = "SchemaSynced"
	ConditionAccessPolicySynced = "AccessPolicySynced"
	ConditionQuotaSynced        = "QuotaSynced"
	ConditionUserSynced         = "UserSynced"
	ConditionRoleBindingSynced  = "RoleBindingSynced"

	ConditionClusterReachable        = "ClusterReachable"
	ConditionAuthenticated           = "Authenticated"
	ConditionSchemaRegistryReachable = "SchemaRegistryReachable"
	ConditionSharedCluster           = "SharedCluster"
	ConditionMDSReachable            = "MDSReachable"
)
