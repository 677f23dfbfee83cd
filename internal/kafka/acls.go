package kafka

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/state"
)

// maxACLFilters is how many patterns are asked for one by one. A request holds one
// filter, and the broker scans all ACLs for each; beyond this, one listing is cheaper.
const maxACLFilters = 24

func (r *Reader) readACLs(ctx context.Context, scopes state.Set[state.ACLScope]) state.Readings[state.ACLScope, []state.ACL] {
	// The zero pattern stands for the listing.
	patterns := state.Set[state.Pattern]{}
	for scope := range scopes {
		if patterns.Add(scope.Resource); len(patterns) > maxACLFilters {
			patterns = state.Set[state.Pattern]{{}: {}}
			break
		}
	}
	type byPattern = state.Readings[state.Pattern, map[state.ACLScope][]state.ACL]
	found := readChunks(ctx, slices.Collect(maps.Keys(patterns)), 1, func(ctx context.Context, p []state.Pattern) (byPattern, error) {
		inScope := map[state.ACLScope][]state.ACL{}
		err := r.describeACLs(ctx, p[0], func(acl state.ACL) {
			if scope := acl.Scope(); scopes.Has(scope) {
				inScope[scope] = append(inScope[scope], acl)
			}
		})
		return byPattern{p[0]: state.Found(inScope)}, err
	})

	readings := make(state.Readings[state.ACLScope, []state.ACL], len(scopes))
	listing, listed := found[state.Pattern{}]
	for scope := range scopes {
		answer := listing
		if !listed {
			answer = found.Get(scope.Resource)
		}
		if answer.Presence == state.Unknown {
			readings[scope] = state.Unreadable[[]state.ACL](answer.Err)
		} else {
			readings[scope] = state.Found(answer.Value[scope])
		}
	}
	return readings
}

// describeACLs yields the ACLs on exactly one pattern, or all ACLs for the zero pattern.
func (r *Reader) describeACLs(ctx context.Context, p state.Pattern, yield func(state.ACL)) error {
	req := kmsg.NewPtrDescribeACLsRequest()
	req.Operation, req.PermissionType = kmsg.ACLOperationAny, kmsg.ACLPermissionTypeAny
	req.ResourceType, req.ResourcePatternType = kmsg.ACLResourceTypeAny, kmsg.ACLResourcePatternTypeAny
	if p != (state.Pattern{}) {
		req.ResourceType, req.ResourceName, req.ResourcePatternType = resourceTypes.wire[p.Type], &p.Name, patternTypes.wire[p.PatternType]
	}
	resp, err := req.RequestWith(ctx, r.atHome())
	if err != nil {
		return err
	}
	for _, resource := range resp.Resources {
		pattern := state.Pattern{
			Type: resourceTypes.name[resource.ResourceType], Name: resource.ResourceName, PatternType: patternTypes.name[resource.ResourcePatternType],
		}
		for _, a := range resource.ACLs {
			acl := state.ACL{
				Principal: a.Principal, Host: a.Host, Resource: pattern,
				Operation: operations.name[a.Operation], Permission: permissions.name[a.PermissionType],
			}
			// One of a newer Kafka's operations or types can be neither named nor removed.
			if acl.Operation != "" && pattern.Type != "" {
				yield(acl)
			}
		}
	}
	return r.refusal(resp.ErrorCode, resp.ErrorMessage, onCluster("Describe"))
}

// CreateACLs creates the ACLs. One that exists counts as created.
func (c *Client) CreateACLs(ctx context.Context, acls []state.ACL) []error {
	return write[state.ACL]{send: func(ctx context.Context, batch []state.ACL) ([]error, error) {
		req := kmsg.NewPtrCreateACLsRequest()
		req.Creations = make([]kmsg.CreateACLsRequestCreation, len(batch))
		for i, a := range batch {
			req.Creations[i] = kmsg.CreateACLsRequestCreation{
				ResourceType: resourceTypes.wire[a.Resource.Type], ResourceName: a.Resource.Name, ResourcePatternType: patternTypes.wire[a.Resource.PatternType],
				Principal: a.Principal, Host: a.Host, Operation: operations.wire[a.Operation], PermissionType: permissions.wire[a.Permission],
			}
		}
		resp, err := req.RequestWith(ctx, c.atHome())
		if err != nil {
			return nil, err
		}
		if len(resp.Results) != len(batch) {
			return nil, errNoAnswer
		}
		errs := make([]error, len(batch))
		for i, result := range resp.Results {
			errs[i] = c.refusal(result.ErrorCode, result.ErrorMessage, onCluster("Alter"))
		}
		return errs, nil
	}}.run(ctx, acls)
}

// DeleteACLs removes exactly these ACLs: each filter names all seven fields.
func (c *Client) DeleteACLs(ctx context.Context, acls []state.ACL) []error {
	return write[state.ACL]{
		// The controller scans all ACLs for each filter, and does nothing else meanwhile.
		records: func(state.ACL) int { return 10 },
		send: func(ctx context.Context, batch []state.ACL) ([]error, error) {
			req := kmsg.NewPtrDeleteACLsRequest()
			req.Filters = make([]kmsg.DeleteACLsRequestFilter, len(batch))
			for i, a := range batch {
				req.Filters[i] = kmsg.DeleteACLsRequestFilter{
					ResourceType: resourceTypes.wire[a.Resource.Type], ResourceName: &a.Resource.Name, ResourcePatternType: patternTypes.wire[a.Resource.PatternType],
					Principal: &a.Principal, Host: &a.Host, Operation: operations.wire[a.Operation], PermissionType: permissions.wire[a.Permission],
				}
			}
			resp, err := req.RequestWith(ctx, c.atHome())
			if err != nil {
				return nil, err
			}
			if len(resp.Results) != len(batch) {
				return nil, errNoAnswer
			}
			errs := make([]error, len(batch))
			for i, result := range resp.Results {
				errs[i] = c.refusal(result.ErrorCode, result.ErrorMessage, onCluster("Alter"))
				for _, match := range result.MatchingACLs {
					if errs[i] == nil {
						errs[i] = c.refusal(match.ErrorCode, match.ErrorMessage, onCluster("Alter"))
					}
				}
			}
			return errs, nil
		},
	}.run(ctx, acls)
}
