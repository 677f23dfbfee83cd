package e2e

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

func TestRequestsDoNotGrowWithTheEstate(t *testing.T) {
	f := newFixture(t)
	// How often a write is read back depends on the broker's pace, so of an apply only writes are counted.
	requests := func(topics int) map[string]int {
		counts := map[string]int{}
		for step, spec := range []string{
			"partitions: 1, config: {retention.ms: 1000}, access: {producers: [{principal: User:~app, operations: [Write]}]}",
			"partitions: 1, config: {retention.ms: 2000}, access: {producers: [{principal: User:~app, operations: [Describe]}]}",
		} {
			manifests := make([]string, topics)
			for i := range manifests {
				manifests[i] = topic(fmt.Sprintf("~%d-of-%d", i, topics), spec)
			}
			f.declare(manifests...)

			f.diff().wantExit(exitOK)
			for name, n := range f.proxy.Counts() {
				counts[fmt.Sprint(step, " diff ", name)] = n
			}
			for _, req := range proxy.Requests[*kmsg.DescribeACLsRequest](f.proxy) {
				wantSame(t, "the name in a filter", req.ResourceName, nil)
			}
			r := f.apply(allGates...).wantExit(exitOK)
			wantSame(t, "summary", r.Summary, map[string]int{"Succeeded": (2 + step) * topics})
			for _, name := range r.writes {
				counts[fmt.Sprint(step, " apply ", name)]++
			}
			f.verify().want(exitOK)
			for name, n := range f.proxy.Counts() {
				counts[fmt.Sprint(step, " verify ", name)] = n
			}
		}
		return counts
	}
	few := requests(30)
	wantSame(t, "requests for 200 topics, against those for 30", requests(200), few)
	for _, request := range []string{"0 apply CreateTopics", "0 apply CreateACLs", "1 apply IncrementalAlterConfigs", "1 apply DeleteACLs", "1 verify DescribeConfigs", "1 verify DescribeACLs"} {
		wantSame(t, request, few[request], 1)
	}
}

func TestFewPatternsAreReadWithAFilterEach(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", `partitions: 1, access: {
		producers: [{principal: User:~a}, {principal: User:~b}], consumers: [{principal: User:~c, group: ~g}]}`))
	f.diff().wantExit(exitOK)

	filters := mapped(proxy.Requests[*kmsg.DescribeACLsRequest](f.proxy), func(req *kmsg.DescribeACLsRequest) string {
		if req.ResourceName == nil {
			return "everything"
		}
		return fmt.Sprint(req.ResourceType, " ", req.ResourcePatternType, " ", f.fold(*req.ResourceName))
	})
	wantLines(t, "filters", filters, []string{"TOPIC LITERAL ~orders", "GROUP LITERAL ~g"})
}

func TestOnlyDeclaredKindsAreRead(t *testing.T) {
	f := newFixture(t)
	f.givenTopic("~orders", live{})
	f.givenACLs("Allow User:~app Read topic:literal:~orders")
	for manifest, want := range map[string][]string{
		topic("~orders", "partitions: 1"):                                   {"Metadata of ~orders"},
		topic("~orders", "partitions: 1, config: {cleanup.policy: delete}"): {"Metadata of ~orders", "DescribeConfigs"},
		policy("~app", "rules: ["+rule("User:~app", "~orders", "Read")+"]"): {"DescribeACLs"},
	} {
		f.declare(manifest)
		f.verify().want(exitOK)
		var reads []string
		for _, req := range proxy.Requests[kmsg.Request](f.proxy) {
			switch req := req.(type) {
			case *kmsg.ApiVersionsRequest:
			case *kmsg.MetadataRequest:
				if req.Topics == nil {
					reads = append(reads, "Metadata of all topics")
				}
				for _, topic := range req.Topics {
					reads = append(reads, "Metadata of "+f.fold(*topic.Topic))
				}
			default:
				reads = append(reads, kmsg.NameForKey(req.Key()))
			}
		}
		wantLines(t, "reads for "+manifest, reads, want)
	}
}

func TestPlanningCreatesNoTopicByAskingForIt(t *testing.T) {
	f := newFixture(t)
	f.declare(topic("~orders", "partitions: 1"))
	f.diff().want(exitOK, "Succeeded CreateTopic ~orders")
	for _, req := range proxy.Requests[*kmsg.MetadataRequest](f.proxy) {
		wantSame(t, "auto-creation", req.AllowAutoTopicCreation, false)
	}
	f.wantTopics()
}
