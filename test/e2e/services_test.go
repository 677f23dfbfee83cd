package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

// In these tests the proxy makes Apache Kafka answer as a managed service is documented, or reported, to.

const ownTools = "the service's own tools"

// withhold takes requests out of those that the brokers say they offer.
func (f *fixture) withhold(keys ...kmsg.Key) {
	proxy.EditResponses(f.proxy, func(resp *kmsg.ApiVersionsResponse) {
		resp.ApiKeys = slices.DeleteFunc(resp.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool { return slices.Contains(keys, kmsg.Key(k.ApiKey)) })
	})
}

// declareOneOfEachKind declares a topic, an ACL, a quota and a user.
func (f *fixture) declareOneOfEachKind() {
	f.env[userPasswordVariable] = newUserPassword
	f.declare(topic("~orders", "partitions: 1"), policy("~acl", "rules: ["+rule("User:~app", "~orders", "Read")+"]"),
		kafkaQuota("~quota", "user: User:~app", "producerByteRate: 1000"), scramUser("~app", ""))
}

func TestAServiceWithoutSomeRequestsLeavesOnlyThoseKindsUnknown(t *testing.T) { // Event Hubs, older Redpanda
	f := newFixture(t)
	f.withhold(kmsg.DescribeACLs, kmsg.CreateACLs, kmsg.DeleteACLs, kmsg.DescribeClientQuotas, kmsg.AlterClientQuotas,
		kmsg.DescribeUserSCRAMCredentials, kmsg.AlterUserSCRAMCredentials, kmsg.ListPartitionReassignments, kmsg.AlterPartitionAssignments, kmsg.DescribeConfigs)
	f.givenTopic("~tuned", live{})
	f.declareOneOfEachKind()
	f.write("manifests/tuned.yaml", topic("~tuned", "partitions: 1, config: {retention.ms: 1000}"))

	r := f.apply(allGates...).want(exitError, "Succeeded CreateTopic ~orders")
	wantLines(t, "unknown", mapped(r.Unknown, func(u unknown) string { return u.Name }), []string{"~acl", "~quota", "~app", "~tuned"})
	for _, u := range r.Unknown {
		wantText(t, u.Name, u.Error, "does not offer this request", ownTools)
	}
	wantSame(t, "writes", r.writes, []string{"CreateTopics"})
	f.verify().want(exitError)

	f.declare(topic("~orders", "partitions: 2"))
	f.write("manifests/tuned.yaml")
	f.apply(allGates...).want(exitOK, "Succeeded IncreasePartitions ~orders partitions: 1 -> 2")
}

func TestAServiceThatRefusesQuotasAndUsersFailsOnlyThose(t *testing.T) { // Confluent Cloud, MSK, Redpanda
	refuse := func(code *kerr.Error) func(*fixture) {
		return func(f *fixture) {
			proxy.Intercept(f.proxy, func(req *kmsg.AlterUserSCRAMCredentialsRequest) proxy.Action {
				return proxy.Answer(&kmsg.AlterUserSCRAMCredentialsResponse{
					Results: []kmsg.AlterUserSCRAMCredentialsResponseResult{{User: req.Upsertions[0].Name, ErrorCode: code.Code}}})
			})
			proxy.Intercept(f.proxy, func(req *kmsg.AlterClientQuotasRequest) proxy.Action {
				entity := []kmsg.AlterClientQuotasResponseEntryEntity{{Type: "user", Name: req.Entries[0].Entity[0].Name}}
				return proxy.Answer(&kmsg.AlterClientQuotasResponse{Entries: []kmsg.AlterClientQuotasResponseEntry{{Entity: entity, ErrorCode: code.Code}}})
			})
		}
	}
	t.Parallel()
	for name, service := range map[string]struct {
		act  func(*fixture)
		says string
	}{
		"not offered": {func(f *fixture) { f.withhold(kmsg.AlterClientQuotas, kmsg.AlterUserSCRAMCredentials) }, ownTools},
		"unsupported": {refuse(kerr.UnsupportedVersion), ownTools},
		"by policy":   {refuse(kerr.PolicyViolation), "policy forbids this"},
		"by rights":   {refuse(kerr.ClusterAuthorizationFailed), "lacks the right"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			service.act(f)
			f.declareOneOfEachKind()
			r := f.apply().want(exitError, "Succeeded CreateTopic ~orders", "Succeeded CreateAcl Allow User:~app Read on topic ~orders",
				"Failed SetQuota user User:~app", "Failed CreateScramCredential ~app")
			for _, c := range []change{r.change("SetQuota"), r.change("CreateScramCredential")} {
				wantText(t, c.String(), c.Error, service.says)
				if strings.Contains(c.Error, "may or may not") || strings.Contains(c.Error, "reading back") {
					t.Errorf("a refusal is taken for a write in doubt: %s", c.Error)
				}
			}
			f.wantQuota("user=~app", nil)
			f.wantCredentials("~app", nil)
		})
	}
}

func TestAServicesRulesForTopicsAreQuotedAndFailOnlyTheirTopic(t *testing.T) { // Confluent Cloud, MSK Serverless, Event Hubs
	f := newFixture(t)
	rules := map[string]string{
		"~copies": "Topic replication factor must be 3", "~zipped": "Config property 'compression.type' is not editable",
		"~safe": "min.insync.replicas must be 1 or 2", "~cleanup": "Altering cleanup.policy from delete to compact,delete is not allowed",
		"~tier": "The partition count cannot be changed in this tier",
	}
	refused := func(name string) bool { return rules[f.fold(name)] != "" }
	refusal := func(name string) (int16, *string) { return kerr.PolicyViolation.Code, new(rules[f.fold(name)]) }
	proxy.Intercept(f.proxy, func(req *kmsg.CreateTopicsRequest) proxy.Action {
		var answers []kmsg.CreateTopicsResponseTopic
		req.Topics = slices.DeleteFunc(req.Topics, func(t kmsg.CreateTopicsRequestTopic) bool {
			if code, message := refusal(t.Topic); refused(t.Topic) {
				answers = append(answers, kmsg.CreateTopicsResponseTopic{Topic: t.Topic, ErrorCode: code, ErrorMessage: message})
			}
			return refused(t.Topic)
		})
		return proxy.Edit(func(resp *kmsg.CreateTopicsResponse) { resp.Topics = append(resp.Topics, answers...) })
	})
	proxy.Intercept(f.proxy, func(req *kmsg.IncrementalAlterConfigsRequest) proxy.Action {
		answer := kmsg.IncrementalAlterConfigsResponseResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: req.Resources[0].ResourceName}
		answer.ErrorCode, answer.ErrorMessage = refusal(answer.ResourceName)
		return proxy.Answer(&kmsg.IncrementalAlterConfigsResponse{Resources: []kmsg.IncrementalAlterConfigsResponseResource{answer}})
	})
	proxy.Intercept(f.proxy, func(req *kmsg.CreatePartitionsRequest) proxy.Action {
		answer := kmsg.CreatePartitionsResponseTopic{Topic: req.Topics[0].Topic}
		answer.ErrorCode, answer.ErrorMessage = refusal(answer.Topic)
		return proxy.Answer(&kmsg.CreatePartitionsResponse{Topics: []kmsg.CreatePartitionsResponseTopic{answer}})
	})
	f.givenTopic("~cleanup", live{})
	f.givenTopic("~tier", live{})
	f.declare(topic("~fine", "partitions: 1"), topic("~copies", "partitions: 1, replicationFactor: 1"), topic("~tier", "partitions: 2"),
		topic("~zipped", "partitions: 1, config: {compression.type: zstd}"), topic("~safe", "partitions: 1, config: {min.insync.replicas: 3}"),
		topic("~cleanup", `partitions: 1, config: {cleanup.policy: "compact,delete"}`))

	r := f.apply(allGates...).wantExit(exitError)
	r.change("Succeeded CreateTopic ~fine")
	for name, text := range rules {
		wantSame(t, name, r.change(name).Status, "Failed")
		wantText(t, name, r.change(name).Error, text, "declare what it allows")
	}
	f.wantTopics("~fine", "~cleanup", "~tier")
}

func TestAConfigKeyThatAServiceIgnoresIsNoSuccess(t *testing.T) { // Redpanda
	f := newFixture(t)
	proxy.EditResponses(f.proxy, func(resp *kmsg.DescribeConfigsResponse) {
		for i, r := range resp.Resources {
			resp.Resources[i].Configs = slices.DeleteFunc(r.Configs, func(c kmsg.DescribeConfigsResponseResourceConfig) bool { return c.Name == "min.insync.replicas" })
		}
	})
	const spec = "partitions: 1, config: {min.insync.replicas: 1}"
	f.declare(topic("~orders", spec), topic("~fine", "partitions: 1"))
	r := f.apply(shortWait).want(exitError, "Failed CreateTopic ~orders", "Succeeded CreateTopic ~fine")
	wantText(t, "the error", r.change("Failed").Error, "min.insync.replicas", "accept a key and ignore it")
	f.verify().wantExit(exitDrift)

	f.declare(topic("~orders", spec+", drift: {ignoreFields: [config.min.insync.replicas]}"))
	f.wantAtRest()
}

func TestAServiceWithOneMechanismForEachUserChangesIt(t *testing.T) { // Redpanda
	f := newUserFixture(t, scram256, "~app")
	// The new credential has replaced the old, so there is none to delete.
	proxy.Intercept(f.proxy, func(req *kmsg.AlterUserSCRAMCredentialsRequest) proxy.Action {
		if len(req.Deletions) == 0 {
			return proxy.Forward()
		}
		return proxy.Edit(func(resp *kmsg.AlterUserSCRAMCredentialsResponse) {
			resp.Results[0].ErrorCode = kerr.ResourceNotFound.Code
		})
	})
	f.declare(scramUser("~app", "mechanism: SCRAM-SHA-512"))
	f.apply(allGates...).wantExit(exitOK).change("Succeeded UpdateScramCredential")
	f.wantCredentials("~app", harness.Credentials{scram512: 4096})
}

func TestAccountsThatAreListedByNumberAreNotTakenForAbsent(t *testing.T) { // Confluent Cloud
	f := newFixture(t)
	const id, number = "User:sa-1a2b3c", "User:481516"
	f.givenACLs("Allow "+number+" Read topic:literal:~orders", "Allow "+id+" Read topic:literal:~orders")
	f.declare(policy("~app", "rules: ["+rule(id, "~orders", "Read")+"]"))
	f.verify().want(exitOK) // Apache Kafka may have both

	f.admin.DeleteACLs(f.expand("Allow " + number + " Read topic:literal:~orders"))
	proxy.Intercept(f.proxy, func(req *kmsg.DescribeACLsRequest) proxy.Action {
		if req.Principal != nil && *req.Principal == "UserV2:*" {
			req.Principal = nil
			return proxy.Forward()
		}
		return proxy.Edit(func(resp *kmsg.DescribeACLsResponse) {
			for _, r := range resp.Resources {
				for i := range r.ACLs {
					r.ACLs[i].Principal = number
				}
			}
		})
	})
	f.wantAtRest()
	f.wantAudit(exitDrift, nil, "GrantToMissingTopic Allow "+id+" Read on topic ~orders")
	f.declare(policy("~deny", `rules: [{principal: "`+id+`", permission: Deny, resource: {type: topic, name: ~orders}, operations: [All]}]`))
	wantText(t, "impact", f.diff().harm("Deny").text(), id+" loses Read")
	f.declare(policy("~app", "rules: ["+rule(id, "~orders", "Write")+"]"))
	f.apply("--prune").want(exitOK, "Succeeded CreateAcl Allow "+id+" Write on topic ~orders", "Succeeded DeleteAcl Allow "+id+" Read on topic ~orders")
	f.wantACLs("Allow " + id + " Write topic:literal:~orders")
}

func TestAnACLForAnIAMIdentityWarns(t *testing.T) { // MSK
	f := newFixture(t)
	f.declare(policy("~app", "rules: ["+rule("User:arn:aws:iam::123456789012:role/app", "~orders", "Read")+"]"))
	f.diff().wantExit(exitOK).wantWarning("IAM policy")
}

func TestAMutationQuotaIsObeyed(t *testing.T) {
	f := newFixture(t)
	f.actAs("Allow User:~sluice All topic:prefixed:~")
	// The quota starts with eleven partitions to spend. Whichever topic the broker takes first overdraws it for longer than the timeout.
	f.givenQuota("user=~sluice", quotaLimits{"controller_mutation_rate": 1})
	f.declare(topic("~a", "partitions: 18"), topic("~b", "partitions: 18"))
	f.apply(shortWait).want(exitOK, each("Succeeded CreateTopic", "~a", "~b")...)
	// The broker rounds the wait down, so it may refuse once more.
	requests := proxy.Requests[*kmsg.CreateTopicsRequest](f.proxy)
	if len(requests) > 3 || len(requests[len(requests)-1].Topics) != 1 {
		t.Errorf("want only the throttled topic sent again, and not too soon; got %d requests", len(requests))
	}
	f.wantTopics("~a", "~b")
}

// Kafka turns the whole request down. Only the topic that is too large by itself may keep that answer.
func TestABatchThatKafkaFindsTooLargeIsSplit(t *testing.T) {
	f := newFixture(t)
	if f.kafka.Version().UsesZooKeeper() {
		t.Fatal("with ZooKeeper no batch is too large, and these partitions would swamp the broker: leave this test out, as make soak does")
	}
	f.declare(topic("~a", "partitions: 1"), topic("~b", "partitions: 1"), topic("~c", "partitions: 1"), topic("~huge", "partitions: 10001"))
	// sluice's own batches are well within the limit, so the proxy inflates one, as a broker with a lower limit would see it.
	proxy.Intercept(f.proxy, func(req *kmsg.CreateTopicsRequest) proxy.Action {
		if len(req.Topics) > 2 {
			for i := range req.Topics {
				req.Topics[i].NumPartitions = 4000
			}
		}
		return proxy.Forward()
	})
	r := f.apply().want(exitError, append(each("Succeeded CreateTopic", "~a", "~b", "~c"), "Failed CreateTopic ~huge")...)
	wantText(t, "the error", r.change("~huge").Error, "smaller steps")
	wantSame(t, "requests", len(r.writes), 4)
	f.wantTopic("~a", live{})
	f.wantTopics("~a", "~b", "~c")
}
