package engine

import (
	"context"

	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
)

// phase is a set of writes that run side by side.
type phase struct {
	writes []write
	// removes makes the phase wait until all earlier writes have been read back.
	removes bool
}

// phases lists every write in the order it runs. A new kind of change gets its line here.
func (e *Engine) phases() []phase {
	k := e.Kafka
	return []phase{
		{writes: []write{
			batch(KafkaWriter.CreateTopics, k, func(c plan.CreateTopic) state.TopicSpec { return c.Topic }),
			batch(KafkaWriter.AlterTopicConfigs, k, func(c plan.UpdateTopicConfig) state.ConfigEdit { return c.Edit }),
			batch(KafkaWriter.AddPartitions, k, func(c plan.IncreasePartitions) state.Resize { return state.Resize(c.Resize) }),
		}},
		{writes: []write{
			batch(KafkaWriter.CreateACLs, k, func(c plan.CreateACL) state.ACL { return c.ACL }),
		}},
		{removes: true, writes: []write{
			batch(KafkaWriter.DeleteACLs, k, func(c plan.DeleteACL) state.ACL { return c.ACL }),
		}},
		{removes: true, writes: []write{
			batch(KafkaWriter.DeleteTopics, k, func(c plan.DeleteTopic) state.TopicRef { return state.TopicRef{Name: c.Name, ID: c.Topic.ID} }),
		}},
	}
}

// write carries out all changes of one type.
type write struct {
	takes func(plan.Change) bool
	send  func(context.Context, []plan.Change) []error
}

// batch joins a type of change to a writer's method. The writer may be nil while no such change is planned.
func batch[W any, C plan.Change, Item any](method func(W, context.Context, []Item) []error, writer W, item func(C) Item) write {
	return write{
		takes: func(c plan.Change) bool {
			_, ok := c.(C)
			return ok
		},
		send: func(ctx context.Context, changes []plan.Change) []error {
			items := make([]Item, len(changes))
			for i, c := range changes {
				items[i] = item(c.(C))
			}
			return method(writer, ctx, items)
		},
	}
}
