package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/internal/domain/state"
)

// maxACLFilters is how many patterns are asked for one by one. A request holds one
// filter, and the broker scans all ACLs for each; beyond this, one listing is cheaper.
const maxACLFilters = 24

// filterFor returns the filter that finds a scope: its whole pattern or, without one, its principal.
func filterFor(scope state.ACLScope) state.ACLScope {
	if scope.Resource != (state.Pattern{}) {
		scope.Principal = ""
	}
	return scope
}

func (r *Reader) readACLs(ctx context.Context, scopes state.Set[state.ACLScope]) state.Readings[state.ACLScope, []state.ACL] {
	var everything state.ACLScope
	filters := state.Set[state.ACLScope]{}
	for scope := range scopes {
		filters.Add(filterFor(scope))
		if len(filters) > maxACLFilters {
			filters = state.Set[state.ACLScope]{everything: {}}
			break
		}
	}
	type byFilter = state.Readings[state.ACLScope, map[state.ACLScope][]state.ACL]
	accounts := namesAccounts(scopes)
	// Few runs ask for a whole pattern or principal, and a listing may have 100,000 ACLs to look up.
	tried := 1
	for scope := range scopes {
		if scope.Principal == "" || scope.Resource == (state.Pattern{}) {
			tried = len(state.ACL{}.Scopes())
		}
	}
	found := readChunks(ctx, slices.Collect(maps.Keys(filters)), 1, func(ctx context.Context, filter []state.ACLScope) (byFilter, error) {
		inScope := make(map[state.ACLScope][]state.ACL, len(scopes)/len(filters))
		err := r.findACLs(ctx, filter[0], accounts, func() { clear(inScope) }, func(acl state.ACL) {
			all := acl.Scopes()
			for _, scope := range all[:tried] {
				if scopes.Has(scope) {
					inScope[scope] = append(inScope[scope], acl)
				}
			}
		})
		return byFilter{filter[0]: state.Found(inScope)}, err
	})

	readings := make(state.Readings[state.ACLScope, []state.ACL], len(scopes))
	listing, listed := found[everything]
	for scope := range scopes {
		answer := listing
		if !listed {
			answer = found.Get(filterFor(scope))
		}
		if answer.Presence == state.Unknown {
			readings[scope] = state.Unreadable[[]state.ACL](answer.Err)
		} else {
			readings[scope] = state.Found(answer.Value[scope])
		}
	}
	return readings
}

// findACLs is describeACLs that, with accounts, starts anew by resource ID if the answer has account numbers.
func (r *Reader) findACLs(ctx context.Context, filter state.ACLScope, accounts bool, anew func(), yield func(state.ACL)) error {
	numbered := false
	err := r.describeACLs(ctx, filter, func(acl state.ACL) {
		numbered = numbered || accounts && accountNumber.MatchString(acl.Principal)
		yield(acl)
	})
	if err != nil || !numbered {
		return err
	}
	// Apache Kafka has no such principal, so there the first answer stands.
	anew = sync.OnceFunc(anew)
	return r.describeACLs(ctx, state.ACLScope{Principal: byResourceID, Resource: filter.Resource}, func(acl state.ACL) {
		if acl.Principal != byResourceID {
			anew()
			yield(acl)
		}
	})
}

// describeACLs yields the ACLs of one scope. The zero scope has them all.
func (r *Reader) describeACLs(ctx context.Context, scope state.ACLScope, yield func(state.ACL)) error {
	req := kmsg.NewPtrDescribeACLsRequest()
	req.Operation, req.PermissionType = kmsg.ACLOperationAny, kmsg.ACLPermissionTypeAny
	req.ResourceType, req.ResourcePatternType = kmsg.ACLResourceTypeAny, kmsg.ACLResourcePatternTypeAny
	if p := scope.Resource; p != (state.Pattern{}) {
		req.ResourceType, req.ResourceName, req.ResourcePatternType = resourceTypes.wire[p.Type], &p.Name, patternTypes.wire[p.PatternType]
	}
	if scope.Principal != "" {
		req.Principal = &scope.Principal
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
		return byPosition(batch, resp.Results, func(result kmsg.CreateACLsResponseResult) error {
			return c.refusal(result.ErrorCode, result.ErrorMessage, onCluster("Alter"))
		})
	}}.run(ctx, acls)
}

// DeleteACLs removes exactly these ACLs: each filter names all seven fields.
func (c *Client) DeleteACLs(ctx context.Context, acls []state.ACL) []error {
	return write[state.ACL]{
		// The controller scans all ACLs for each filter, and does nothing else meanwhile.
		records: func(state.ACL) int { return 20 },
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
			return byPosition(batch, resp.Results, c.deletionError)
		},
	}.run(ctx, acls)
}

// deletionError returns the first error of a filter, or of an ACL that it matched.
func (c *Client) deletionError(result kmsg.DeleteACLsResponseResult) error {
	err := c.refusal(result.ErrorCode, result.ErrorMessage, onCluster("Alter"))
	for _, match := range result.MatchingACLs {
		err = cmp.Or(err, c.refusal(match.ErrorCode, match.ErrorMessage, onCluster("Alter")))
	}
	return err
}

// byPosition judges results that name no ACL, and so count only if there is one for each.
func byPosition[R any](batch []state.ACL, results []R, judge func(R) error) ([]error, error) {
	if len(results) != len(batch) {
		return nil, errNoAnswer
	}
	errs := make([]error, len(batch))
	for i, result := range results {
		errs[i] = judge(result)
	}
	return errs, nil
}
