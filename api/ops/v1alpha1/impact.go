package v1alpha1

// Impact is whom a change would hurt. A figure is left out where it does not apply, or is unknown.
type Impact struct {
	// Whether it loses data, lowers compatibility, adds partitions to a compacted topic,
	// or takes away access that is in use or whose use could not be read.
	Breaking bool `json:"breaking"`
	// The impact in sentences, the reason for breaking first.
	Summary []string `json:"summary,omitempty"`

	// The records that Kafka keeps now, and could then discard.
	RecordsAtRisk *int64 `json:"recordsAtRisk,omitempty"`
	// Their size on one replica.
	BytesAtRisk *int64 `json:"bytesAtRisk,omitempty"`
	// The groups that have not read those records, or may depend on what changes.
	Groups []GroupImpact `json:"groups,omitempty"`
	// Who loses which effective right.
	Losses []Loss `json:"losses,omitempty"`
	// The recent writes that may depend on what changes.
	Producers []ProducerImpact `json:"producers,omitempty"`
	// How many entries were cut from groups, losses and producers.
	Omitted int32 `json:"omitted,omitempty"`

	// The share of keys, from 0 to 1, that the default partitioner would send elsewhere.
	KeysMoved *float64 `json:"keysMoved,omitempty"`
	// Whether the topic that gains partitions is compacted.
	Compacted *bool `json:"compacted,omitempty"`
	// What new replicas have to copy.
	BytesToCopy *int64 `json:"bytesToCopy,omitempty"`

	// What could not be read, and why.
	Unknown []string `json:"unknown,omitempty"`
	// What is estimated or concluded, not read.
	Inferred []string `json:"inferred,omitempty"`
}

// GroupImpact is a group that a change concerns.
type GroupImpact struct {
	// The group's ID.
	Name string `json:"name"`
	// classic, consumer, share or streams.
	Type string `json:"type,omitempty"`
	// Its live members.
	Members int32 `json:"members"`
	// How many of the records at risk it has not read.
	Unread int64 `json:"unread,omitempty"`
}

// Loss is what one principal may no longer do on one resource.
type Loss struct {
	// User:* stands for everyone without a grant of their own.
	Principal string `json:"principal"`
	// What the principal may no longer do.
	Operations []string `json:"operations"`
	// The Kafka resource that it may no longer do that on.
	Resource string `json:"resource"`
	// Set where only clients at this address lose it.
	Host string `json:"host,omitempty"`
	// Whether other grants keep it for some of the names or hosts.
	Partly bool `json:"partly,omitempty"`
}

// ProducerImpact is the recent writing to one topic.
type ProducerImpact struct {
	// The topic's name.
	Topic string `json:"topic"`
	// The highest timestamp of its records, in RFC 3339.
	LastWrite string `json:"lastWrite,omitempty"`
	// The idempotent and transactional producers that the brokers remember, where they may be listed.
	Count int32 `json:"count,omitempty"`
}
