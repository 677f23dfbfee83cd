package v1alpha1

// TLS configures an encrypted connection. All material is PEM.
type TLS struct {
	// Whether to use TLS. An https endpoint uses it regardless.
	Enabled bool `json:"enabled,omitempty"`
	// The certificates to trust, in place of the system's.
	CACert *Ref `json:"caCert,omitempty"`
	// sluice's own certificate. It comes with clientKey.
	ClientCert *Ref `json:"clientCert,omitempty"`
	// The private key of clientCert.
	ClientKey *Ref `json:"clientKey,omitempty"`
	// Accept any server certificate. For tests only.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

// ClusterAuth is a way to sign in to Kafka.
type ClusterAuth struct {
	// The sign-in mechanism. Default None.
	Mechanism AuthMechanism `json:"mechanism,omitempty"`
	// The user name and password, for SCRAM and PLAIN.
	SCRAM *Login `json:"scram,omitempty"`
	// Where to get tokens, for OAUTHBEARER.
	OAuth *OAuth `json:"oauth,omitempty"`
}

// AuthMechanism is a sign-in mechanism.
// +kubebuilder:validation:Enum=None;PLAIN;SCRAM-SHA-256;SCRAM-SHA-512;OAUTHBEARER;mTLS;AWS_MSK_IAM;""
type AuthMechanism string

// The sign-in mechanisms.
const (
	AuthNone        AuthMechanism = "None"
	AuthPlain       AuthMechanism = "PLAIN"
	AuthSCRAMSHA256 AuthMechanism = "SCRAM-SHA-256"
	AuthSCRAMSHA512 AuthMechanism = "SCRAM-SHA-512"
	AuthOAuthBearer AuthMechanism = "OAUTHBEARER"
	AuthMTLS        AuthMechanism = "mTLS"
	AuthAWSMSKIAM   AuthMechanism = "AWS_MSK_IAM"
)

// Login is a user name and its password.
type Login struct {
	// The user name.
	Username Ref `json:"username"`
	// The password.
	Password Ref `json:"password"`
}

// OAuth is a client of the client-credentials flow.
type OAuth struct {
	// The URL that issues tokens.
	TokenEndpoint string `json:"tokenEndpoint"`
	// The client's ID.
	ClientID *Ref `json:"clientId,omitempty"`
	// The client's secret.
	ClientSecret *Ref `json:"clientSecret,omitempty"`
	// The scopes to ask for, separated by spaces.
	Scope string `json:"scope,omitempty"`
	// The certificates to trust for tokenEndpoint. The brokers' are not used for it.
	TokenEndpointCA *Ref `json:"tokenEndpointCA,omitempty"`
}

// SchemaRegistry is a registry with Confluent's API.
type SchemaRegistry struct {
	// The base URL of its API.
	Endpoint string `json:"endpoint"`
	// How sluice signs in to it. Only basic.
	Auth *HTTPAuth `json:"auth,omitempty"`
	// TLS to the registry.
	TLS *TLS `json:"tls,omitempty"`
}

// HTTPAuth is a way to sign in to an HTTP service.
type HTTPAuth struct {
	// basic takes username and password, bearer takes token, mtls the client certificate under tls.
	Type HTTPAuthType `json:"type,omitempty"`
	// The user name, for basic.
	Username *Ref `json:"username,omitempty"`
	// The password, for basic.
	Password *Ref `json:"password,omitempty"`
	// The token, for bearer.
	Token *Ref `json:"token,omitempty"`
}

// HTTPAuthType is a kind of HTTP sign-in.
// +kubebuilder:validation:Enum=basic;bearer;mtls;""
type HTTPAuthType string

// The kinds of HTTP sign-in.
const (
	HTTPBasic  HTTPAuthType = "basic"
	HTTPBearer HTTPAuthType = "bearer"
	HTTPMTLS   HTTPAuthType = "mtls"
)

// Authorization says where access is granted.
type Authorization struct {
	// Confluent's Metadata Service, which holds role bindings.
	MDS *MDS `json:"mds,omitempty"`
	// What a topic's access becomes: acl (default), rbac, or both.
	AccessBackends []AccessBackend `json:"accessBackends,omitempty"`
}

// AccessBackend is a place where a topic's access is granted.
// +kubebuilder:validation:Enum=acl;rbac
type AccessBackend string

// The access backends.
const (
	BackendACL  AccessBackend = "acl"
	BackendRBAC AccessBackend = "rbac"
)

// MDS is Confluent's Metadata Service.
type MDS struct {
	// Its base URL.
	Endpoint string `json:"endpoint"`
	// How sluice signs in to it.
	Auth *HTTPAuth `json:"auth,omitempty"`
	// TLS to the service.
	TLS *TLS `json:"tls,omitempty"`
	// The IDs of the clusters that role bindings are scoped to.
	Clusters MDSClusters `json:"clusters"`
}

// MDSClusters holds the cluster ID of each scope.
type MDSClusters struct {
	// The Kafka cluster's ID.
	KafkaCluster string `json:"kafkaCluster"`
	// The ID for the schema-registry scope.
	SchemaRegistryCluster string `json:"schemaRegistryCluster,omitempty"`
	// The ID for the connect scope.
	ConnectCluster string `json:"connectCluster,omitempty"`
	// The ID for the ksql scope.
	KsqlCluster string `json:"ksqlCluster,omitempty"`
}
