package v1alpha1

// Impact is whom a change would hurt.
type Impact struct {
	// Whether it loses data, lowers compatibility, adds partitions to a compacted topic,
	// or takes away access that is in use or whose use could not be read.
	Breaking bool `json:"breaking"`
	// The impact in sentences, the reason for breaking first.
	Summary []string `json:"summary,omitempty"`
}
