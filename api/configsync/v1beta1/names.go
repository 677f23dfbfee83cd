package v1beta1

// SystemNamespace holds every RootSync, and the ServiceAccount of every Sync.
const SystemNamespace = "config-management-system"

// The finalizers of a Sync.
const (
	// FinalizerPropagation is there under Foreground, until the managed objects are gone.
	FinalizerPropagation = Group + "/reconciler"
	// FinalizerManager is there until the ServiceAccount, the bindings and the ResourceGroup are gone.
	FinalizerManager = Group + "/reconciler-manager"
)

// The annotations that users set on a Sync.
const (
	AnnotationDeletionPolicy = Group + "/deletion-propagation-policy"
	// AnnotationAllowEmpty names the one commit that may declare nothing, and so prune everything.
	AnnotationAllowEmpty = "sluice.dev/allow-empty"
)

// The values of AnnotationDeletionPolicy.
const (
	PolicyOrphan     = "Orphan"
	PolicyForeground = "Foreground"
)

// The labels of what the controller makes for a Sync.
const (
	LabelSyncKind      = Group + "/sync-kind"
	LabelSyncNamespace = Group + "/sync-namespace"
	LabelSyncName      = Group + "/sync-name"
)

// The types of a Sync's conditions.
const (
	ConditionReconciling      = "Reconciling"
	ConditionStalled          = "Stalled"
	ConditionSyncing          = "Syncing"
	ConditionFinalizing       = "ReconcilerFinalizing"
	ConditionFinalizerFailure = "ReconcilerFinalizerFailure"
)

// The codes of errors.
const (
	CodeBadManagedValue    = "1005"
	CodeReservedAnnotation = "1010"
	CodeReservedLabel      = "1011"
	CodeUnknownKind        = "1021"
	CodeDuplicate          = "1029"
	CodeBadScope           = "1058"
	CodeConflict           = "1060"
	CodeInvalidSync        = "1061"
	CodeRendering          = "1068"
	CodeSelfManaged        = "1069"
	CodeSource             = "2004"
	CodeEmptySource        = "2006"
	CodeApply              = "2009"
	CodePermission         = "2013"
)
