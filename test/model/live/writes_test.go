package live

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/model"
)

// item is the part of a write request that Kafka answers for.
type item struct {
	// writes are what it does. Each has the edit that it is about, and those that come with that.
	writes [][]model.Edit
	// alone is a request with only this item.
	alone kmsg.Request
	// answer adds an answer for it to a response.
	answer func(into kmsg.Response, code int16)
}

func one(o model.Object, to string) [][]model.Edit { return [][]model.Edit{{{Object: o, To: to}}} }

// items returns those of a write request, and none for any other.
func (e *estate) items(req kmsg.Request) (items []item) {
	switch req := req.(type) {
	case *kmsg.CreateTopicsRequest:
		for i, t := range req.Topics {
			edits := []model.Edit{
				{Object: e.ofTopic(model.Topic, t.Topic, ""), To: model.Exists},
				{Object: e.ofTopic(model.Partitions, t.Topic, ""), To: fmt.Sprint(t.NumPartitions)},
			}
			for _, c := range t.Configs {
				edits = append(edits, model.Edit{Object: e.ofTopic(model.Config, t.Topic, c.Name), To: *c.Value})
			}
			items = append(items, newItem([][]model.Edit{edits}, &kmsg.CreateTopicsRequest{Topics: req.Topics[i : i+1], TimeoutMillis: req.TimeoutMillis},
				func(r *kmsg.CreateTopicsResponse, code int16) {
					r.Topics = append(r.Topics, kmsg.CreateTopicsResponseTopic{Topic: t.Topic, ErrorCode: code})
				}))
		}
	case *kmsg.CreatePartitionsRequest:
		for i, t := range req.Topics {
			items = append(items, newItem(one(e.ofTopic(model.Partitions, t.Topic, ""), fmt.Sprint(t.Count)),
				&kmsg.CreatePartitionsRequest{Topics: req.Topics[i : i+1], TimeoutMillis: req.TimeoutMillis},
				func(r *kmsg.CreatePartitionsResponse, code int16) {
					r.Topics = append(r.Topics, kmsg.CreatePartitionsResponseTopic{Topic: t.Topic, ErrorCode: code})
				}))
		}
	case *kmsg.DeleteTopicsRequest:
		// A deletion by name has no ID, and so is about a topic that nothing permits.
		for i, t := range req.Topics {
			items = append(items, newItem(one(e.ofTopic(model.Topic, e.topics[t.TopicID], ""), ""),
				&kmsg.DeleteTopicsRequest{Topics: req.Topics[i : i+1], TimeoutMillis: req.TimeoutMillis},
				func(r *kmsg.DeleteTopicsResponse, code int16) {
					r.Topics = append(r.Topics, kmsg.DeleteTopicsResponseTopic{TopicID: t.TopicID, ErrorCode: code})
				}))
		}
	case *kmsg.IncrementalAlterConfigsRequest:
		for i, t := range req.Resources {
			var writes [][]model.Edit
			for _, c := range t.Configs {
				writes = append(writes, one(e.ofTopic(model.Config, t.ResourceName, c.Name), text(c.Value))...)
			}
			items = append(items, newItem(writes, &kmsg.IncrementalAlterConfigsRequest{Resources: req.Resources[i : i+1]},
				func(r *kmsg.IncrementalAlterConfigsResponse, code int16) {
					r.Resources = append(r.Resources, kmsg.IncrementalAlterConfigsResponseResource{ResourceType: t.ResourceType, ResourceName: t.ResourceName, ErrorCode: code})
				}))
		}
	case *kmsg.CreateACLsRequest:
		for i, a := range req.Creations {
			items = append(items, newItem(one(e.wireACL(a), model.Exists), &kmsg.CreateACLsRequest{Creations: req.Creations[i : i+1]},
				func(r *kmsg.CreateACLsResponse, code int16) {
					r.Results = append(r.Results, kmsg.CreateACLsResponseResult{ErrorCode: code})
				}))
		}
	case *kmsg.DeleteACLsRequest:
		for i, f := range req.Filters {
			o := e.wireACL(kmsg.CreateACLsRequestCreation{
				ResourceType: f.ResourceType, ResourceName: text(f.ResourceName), ResourcePatternType: f.ResourcePatternType,
				Principal: text(f.Principal), Host: text(f.Host), Operation: f.Operation, PermissionType: f.PermissionType,
			})
			items = append(items, newItem(one(o, ""), &kmsg.DeleteACLsRequest{Filters: req.Filters[i : i+1]},
				func(r *kmsg.DeleteACLsResponse, code int16) {
					r.Results = append(r.Results, kmsg.DeleteACLsResponseResult{ErrorCode: code})
				}))
		}
	case *kmsg.AlterClientQuotasRequest:
		return e.quotaItems(req)
	case *kmsg.AlterUserSCRAMCredentialsRequest:
		return e.credentialItems(req)
	}
	return items
}

func (e *estate) quotaItems(req *kmsg.AlterClientQuotasRequest) (items []item) {
	for i, entry := range req.Entries {
		var writes [][]model.Edit
		user := entry.Entity[0]
		for _, op := range entry.Ops {
			writes = append(writes, one(e.limit(text(user.Name), op.Key), map[bool]string{false: fmt.Sprint(op.Value)}[op.Remove])...)
		}
		items = append(items, newItem(writes, &kmsg.AlterClientQuotasRequest{Entries: req.Entries[i : i+1]},
			func(r *kmsg.AlterClientQuotasResponse, code int16) {
				entity := []kmsg.AlterClientQuotasResponseEntryEntity{{Type: user.Type, Name: user.Name}}
				r.Entries = append(r.Entries, kmsg.AlterClientQuotasResponseEntry{Entity: entity, ErrorCode: code})
			}))
	}
	return items
}

func (e *estate) credentialItems(req *kmsg.AlterUserSCRAMCredentialsRequest) (items []item) {
	add := func(user string, mechanism int8, to string, alone *kmsg.AlterUserSCRAMCredentialsRequest) {
		items = append(items, newItem(one(e.credential(user, kadm.ScramMechanism(mechanism)), to), alone,
			func(r *kmsg.AlterUserSCRAMCredentialsResponse, code int16) {
				r.Results = append(r.Results, kmsg.AlterUserSCRAMCredentialsResponseResult{User: user, ErrorCode: code})
			}))
	}
	for i, u := range req.Upsertions {
		add(u.Name, u.Mechanism, fmt.Sprint(u.Iterations), &kmsg.AlterUserSCRAMCredentialsRequest{Upsertions: req.Upsertions[i : i+1]})
	}
	for i, d := range req.Deletions {
		add(d.Name, d.Mechanism, "", &kmsg.AlterUserSCRAMCredentialsRequest{Deletions: req.Deletions[i : i+1]})
	}
	return items
}

func newItem[Resp kmsg.Response](writes [][]model.Edit, alone kmsg.Request, answer func(Resp, int16)) item {
	return item{writes, alone, func(into kmsg.Response, code int16) { answer(into.(Resp), code) }}
}

func (e *estate) wireACL(a kmsg.CreateACLsRequestCreation) model.Object {
	line := fmt.Sprintf("%s %s %s %s:%s:%s", a.PermissionType, a.Principal, a.Operation, a.ResourceType, a.ResourcePatternType, a.ResourceName)
	if a.Host != "*" {
		line += " from " + a.Host
	}
	return e.acl(line)
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
