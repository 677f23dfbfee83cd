// Package estate defines the benchmark's work, for the manifests and the floor alike.
package estate

import (
	"fmt"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// The configs of every topic.
const (
	RetentionKey = "retention.ms"
	CleanupKey   = "cleanup.policy"
)

// Estate is a number of like topics, each with one partition, two configs and five ACLs.
type Estate struct {
	// Size is the number of topics.
	Size int
	// Revision lengthens every topic's retention by an hour each time it rises.
	Revision int
}

// Topic is a topic with its one producer and one consumer.
type Topic struct{ Name, Producer, Consumer, Group string }

// Topics returns the estate's topics.
func (e Estate) Topics() []Topic {
	topics := make([]Topic, e.Size)
	for i := range topics {
		name := fmt.Sprintf("events-%05d", i)
		topics[i] = Topic{Name: name, Producer: "User:" + name + "-writer", Consumer: "User:" + name + "-reader", Group: name + "-readers"}
	}
	return topics
}

// Configs returns the configs that every topic has.
func (e Estate) Configs() map[string]string {
	retention := time.Duration(7*24+e.Revision) * time.Hour
	return map[string]string{RetentionKey: strconv.FormatInt(retention.Milliseconds(), 10), CleanupKey: "delete"}
}

// ACL allows an operation on a literal resource, from any host.
type ACL struct {
	Principal string
	Operation kmsg.ACLOperation
	Type      kmsg.ACLResourceType
	Name      string
}

// ACLs returns what the producers and consumers need.
func (e Estate) ACLs() []ACL {
	acls := make([]ACL, 0, 5*e.Size)
	for _, t := range e.Topics() {
		acls = append(acls,
			ACL{t.Producer, kmsg.ACLOperationWrite, kmsg.ACLResourceTypeTopic, t.Name},
			ACL{t.Producer, kmsg.ACLOperationDescribe, kmsg.ACLResourceTypeTopic, t.Name},
			ACL{t.Consumer, kmsg.ACLOperationRead, kmsg.ACLResourceTypeTopic, t.Name},
			ACL{t.Consumer, kmsg.ACLOperationDescribe, kmsg.ACLResourceTypeTopic, t.Name},
			ACL{t.Consumer, kmsg.ACLOperationRead, kmsg.ACLResourceTypeGroup, t.Group})
	}
	return acls
}
