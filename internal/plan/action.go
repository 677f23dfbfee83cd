package plan

// Action names a kind of change.
type Action string

// The actions.
const (
	ActionCreateTopic             Action = "CreateTopic"
	ActionUpdateTopicConfig       Action = "UpdateTopicConfig"
	ActionIncreasePartitions      Action = "IncreasePartitions"
	ActionDecreasePartitions      Action = "DecreasePartitions"
	ActionUpdateReplicationFactor Action = "UpdateReplicationFactor"
	ActionDeleteTopic             Action = "DeleteTopic"
	ActionSetThrottle             Action = "SetThrottle"
	ActionClearThrottle           Action = "ClearThrottle"

	ActionCreateACL Action = "CreateAcl"
	ActionDeleteACL Action = "DeleteAcl"

	ActionRegisterSchema           Action = "RegisterSchema"
	ActionSchemaSuperseded         Action = "SchemaSuperseded"
	ActionRaiseSchemaCompatibility Action = "RaiseSchemaCompatibility"
	ActionLowerSchemaCompatibility Action = "LowerSchemaCompatibility"
	ActionDeleteSubject            Action = "DeleteSubject"

	ActionSetQuota    Action = "SetQuota"
	ActionUpdateQuota Action = "UpdateQuota"
	ActionRemoveQuota Action = "RemoveQuota"
	ActionDeleteQuota Action = "DeleteQuota"

	ActionCreateScramCredential Action = "CreateScramCredential"
	ActionUpdateScramCredential Action = "UpdateScramCredential"
	ActionRotateScramCredential Action = "RotateScramCredential"
	ActionDeleteScramCredential Action = "DeleteScramCredential"

	ActionAddRoleBinding    Action = "AddRoleBinding"
	ActionRemoveRoleBinding Action = "RemoveRoleBinding"
	ActionDeleteRoleBinding Action = "DeleteRoleBinding"
)

// MarshalText gives the name that programs and fingerprints know. To them a partition decrease goes by its outcome.
func (a Action) MarshalText() ([]byte, error) {
	if a == ActionDecreasePartitions {
		return []byte(Rejected), nil
	}
	return []byte(a), nil
}

// Family is a kind of Kafka object.
type Family int

// The families.
const (
	Topics Family = iota
	ACLs
	Subjects
	Quotas
	Users
	Bindings
)

// Family returns the kind of object that the action changes.
func (a Action) Family() Family {
	switch a {
	case ActionCreateACL, ActionDeleteACL:
		return ACLs
	case ActionRegisterSchema, ActionSchemaSuperseded, ActionRaiseSchemaCompatibility, ActionLowerSchemaCompatibility, ActionDeleteSubject:
		return Subjects
	case ActionSetQuota, ActionUpdateQuota, ActionRemoveQuota, ActionDeleteQuota:
		return Quotas
	case ActionCreateScramCredential, ActionUpdateScramCredential, ActionRotateScramCredential, ActionDeleteScramCredential:
		return Users
	case ActionAddRoleBinding, ActionRemoveRoleBinding, ActionDeleteRoleBinding:
		return Bindings
	default:
		return Topics
	}
}

// Grants reports whether the family's objects give access, and may be shared between resources.
func (f Family) Grants() bool { return f == ACLs || f == Bindings }
