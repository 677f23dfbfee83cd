package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// ToListAll says what lets the principal see every topic.
const ToListAll = "allow it Describe and DescribeConfigs on topic *, and remove any Deny that applies to it"

// HidesTopics reports whether a listing may lack topics, which Kafka leaves out without a word.
// It tries the suspects, and a name that only a right on all topics would cover.
func (r *Reader) HidesTopics(ctx context.Context, suspects state.Suspects) (bool, error) {
	hidden, err := r.hiddenAmong(ctx, append(suspects.Names(), state.AnyTopic))
	return len(hidden) > 0, err
}

// hiddenAmong returns, as Unknown, those of the topics that the principal may not describe.
func (r *Reader) hiddenAmong(ctx context.Context, names []string) (state.Readings[string, state.Topic], error) {
	hidden := state.Readings[string, state.Topic]{}
	for name, reading := range readChunks(ctx, names, topicsPerRead, r.readLayouts) {
		if _, answered := errors.AsType[*kerr.Error](reading.Err); reading.Err != nil && !answered {
			return nil, reading.Err
		}
		if Unauthorized(reading.Err) {
			hidden[name] = state.Unreadable[state.Topic](fmt.Errorf("%w; allow it Describe on every topic that counts, and remove any Deny of that", reading.Err))
		}
	}
	return hidden, nil
}

func (r *Reader) readSuspects(ctx context.Context, listed state.Readings[string, state.Topic]) (state.Suspects, error) {
	acls, err := r.ACLs(ctx)
	if err != nil && !errors.Is(err, state.ErrNoAuthorizer) {
		return state.Suspects{}, fmt.Errorf("ACLs may hide topics: %w", err)
	}
	return state.SuspectsIn(acls, listed, nil), nil
}

// checkAllListed returns an error unless the principal may describe every topic.
func (r *Reader) checkAllListed(ctx context.Context, listed state.Readings[string, state.Topic]) error {
	suspects, err := r.readSuspects(ctx, listed)
	if err != nil {
		return err
	}
	hidden, err := r.HidesTopics(ctx, suspects)
	if hidden {
		return fmt.Errorf("%s may not describe every topic: %s", r.Who(), ToListAll)
	}
	return err
}

// readAllTopics lists the topics, and adds the suspects that are hidden. Within a prefix, any ACL may hide more.
func (r *Reader) readAllTopics(ctx context.Context, suspects state.Suspects) (state.Readings[string, state.Topic], error) {
	listed, err := r.Topics(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(suspects.Names(), func(name string) bool { return listed[name].Presence == state.Present })
	if len(suspects.Prefixes) > 0 {
		more, err := r.readSuspects(ctx, listed)
		if err != nil {
			return nil, err
		}
		names = append(names, more.Names()...)
	}
	hidden, err := r.hiddenAmong(ctx, names)
	maps.Copy(listed, hidden)
	return listed, err
}
