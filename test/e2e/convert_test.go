package e2e

import (
	"fmt"
	"testing"
)

func strimziObject(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: kafka.strimzi.io/v1beta2\nkind: %s\nmetadata: {name: %s, labels: {strimzi.io/cluster: test}}\nspec: {%s}\n", kind, name, spec)
}

func TestConvertedManifestsFitWhatStrimziMade(t *testing.T) {
	f := newUserFixture(t, scram512, "~app")
	orders := live{Partitions: 2, Overrides: configs{
		"retention.ms": "604800000", "cleanup.policy": "compact,delete", "preallocate": "true", "min.cleanable.dirty.ratio": "0.25",
	}}
	f.givenTopic("~Orders", orders)
	f.givenTopic("~defaults", live{Partitions: 2})
	acls := []string{
		"Allow User:~app Write topic:literal:~Orders",
		"Allow User:~app Describe topic:literal:~Orders",
		"Deny User:~app Write topic:prefixed:~secret",
		"Allow User:CN=~cert Read group:prefixed:~team-",
		"Allow User:CN=~cert IdempotentWrite cluster:literal:kafka-cluster",
	}
	f.givenACLs(acls...)
	f.givenQuota("user=~app", quotaLimits{"producer_byte_rate": 1048576, "controller_mutation_rate": 2.5})
	certLimits := quotaLimits{"consumer_byte_rate": 2048, "request_percentage": 55}
	f.givenQuota("user=CN=~cert", certLimits)

	f.write("strimzi.yaml",
		strimziObject("KafkaTopic", "~orders", `topicName: ~Orders, partitions: 2, replicas: 1,
  config: {retention.ms: 604800000, cleanup.policy: [compact, delete], preallocate: true, min.cleanable.dirty.ratio: 0.25}`),
		strimziObject("KafkaTopic", "~defaults", ""),
		strimziObject("KafkaUser", "~app", `authentication: {type: scram-sha-512},
  quotas: {producerByteRate: 1048576, controllerMutationRate: 2.5},
  authorization: {type: simple, acls: [
    {resource: {type: topic, name: ~Orders}, operations: [Write, Describe]},
    {resource: {type: topic, name: ~secret, patternType: prefix}, type: deny, operation: Write}]}`),
		strimziObject("KafkaUser", "~cert", `authentication: {type: tls},
  quotas: {consumerByteRate: 2048, requestPercentage: 55},
  authorization: {type: simple, acls: [
    {resource: {type: group, name: ~team-, patternType: prefix}, operation: Read},
    {resource: {type: cluster}, operation: IdempotentWrite}]}`))
	f.declare(f.sluice("convert", "-f", "strimzi.yaml").wantExit(exitOK).stdout)

	f.wantAtRest()
	f.wantACLs(acls...)
	f.wantPassword("~app", scram512, oldUserPassword)

	// They are at rest because they declare all this, not because they leave it out.
	f.admin.DeleteACLs(mapped(acls, f.expand)...)
	f.admin.UnsetConfig(f.expand("~Orders"), "cleanup.policy")
	f.givenQuota("user=CN=~cert", quotaLimits{"consumer_byte_rate": 1})
	f.apply().wantExit(exitOK)
	f.wantACLs(acls...)
	f.wantTopic("~Orders", orders)
	f.wantQuota("user=CN=~cert", certLimits)
}
