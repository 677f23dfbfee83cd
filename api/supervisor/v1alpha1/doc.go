// Package v1alpha1 holds the resources of the supervisor.appscode.com API group:
// proposed operations, the policies that approve them and the windows in which they start.
//
// +kubebuilder:object:generate=true
// +groupName=supervisor.appscode.com
package v1alpha1

// The API group and its one version.
const (
	Group      = "supervisor.appscode.com"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
)

// The kinds of this group.
const (
	KindRecommendation           = "Recommendation"
	KindApprovalPolicy           = "ApprovalPolicy"
	KindMaintenanceWindow        = "MaintenanceWindow"
	KindClusterMaintenanceWindow = "ClusterMaintenanceWindow"
)

// Annotations and finalizers.
const (
	// AnnotationParallelism, on a Recommendation, wins over status.parallelism. Unlike the status, it can be set at creation.
	AnnotationParallelism = "sluice.dev/parallelism"
	// AnnotationStartBy, on an operation, is the RFC 3339 instant at which the opening that it was created in closes.
	// It is absent where nothing closes: for Immediate, after a deadline, and in a window that is always open.
	AnnotationStartBy = "sluice.dev/start-by"
	// AnnotationRecommendation, on an operation, names the Recommendation that it was created for.
	AnnotationRecommendation = "sluice.dev/recommendation"
	// FinalizerRecord keeps a new operation until its Recommendation's status names it.
	FinalizerRecord = "sluice.dev/record-operation"

	// AnnotationDefaultWindow makes a MaintenanceWindow its namespace's default.
	AnnotationDefaultWindow = Group + "/is-default-maintenance-window"
	// AnnotationDefaultClusterWindow makes a ClusterMaintenanceWindow the cluster's default.
	AnnotationDefaultClusterWindow = Group + "/is-default-cluster-maintenance-window"
	// AnnotationDefaultFromSpec says that a window's default annotation only mirrors spec.isDefault, and ends with it.
	AnnotationDefaultFromSpec = "sluice.dev/default-from-spec"
)
