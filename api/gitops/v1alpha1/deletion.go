package v1alpha1

import "cmp"

// Deletion is what deleting a resource from Kubernetes means for Kafka.
// +kubebuilder:object:generate=false
type Deletion struct {
	Policy DeletionPolicy
	// Origin says, for people, where the policy comes from.
	Origin string
	// Gated kinds need the Delete gate. For the others, deleting the resource is the consent.
	Gated bool
}

// DeletionOf returns the deletion policy that holds for r.
func DeletionOf(r Resource, cluster ClusterSpec) Deletion {
	var own, ofCluster DeletionPolicy
	fallback, gated := Delete, false
	switch r := r.(type) {
	case *KafkaTopic:
		own, ofCluster, fallback, gated = r.Spec.DeletionPolicy, cmp.Or(cluster.Defaults, &ClusterDefaults{}).TopicDeletionPolicy, Orphan, true
	case *KafkaAccessPolicy:
		own, gated = r.Spec.DeletionPolicy, true
	case *KafkaRoleBinding:
		own = r.Spec.DeletionPolicy
	case *KafkaUser:
		own = r.Spec.DeletionPolicy
	}
	switch {
	case own != "":
		return Deletion{own, "deletionPolicy: " + string(own), gated}
	case ofCluster != "":
		return Deletion{ofCluster, "the cluster's topicDeletionPolicy: " + string(ofCluster), gated}
	}
	return Deletion{fallback, string(fallback) + " by default", gated}
}
