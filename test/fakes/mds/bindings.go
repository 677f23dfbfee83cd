package mds

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

func (s *Server) addRole(h holding) reply {
	if s.scopeTypes[h.role] != onCluster {
		return refuse(http.StatusBadRequest, "%s must be bound to resources", h.role)
	}
	s.bindings[binding{holding: h}] = true
	return done
}

func (s *Server) removeRole(h holding) reply {
	maps.DeleteFunc(s.bindings, func(b binding, _ bool) bool { return b.holding == h })
	delete(s.emptied, h)
	return done
}

func (s *Server) changeResources(r *http.Request) reply {
	var body grant
	h, refusal := s.parse(r, &body, &body.Scope)
	switch {
	case refusal.status != 0:
		return refusal
	case s.scopeTypes[h.role] != onResources:
		return refuse(http.StatusBadRequest, "%s cannot be bound to resources", h.role)
	case len(body.ResourcePatterns) == 0:
		return refuse(http.StatusBadRequest, "no resource patterns")
	}
	for _, p := range body.ResourcePatterns {
		if r.Method != http.MethodDelete && !p.validIn(h.scope) {
			return refuse(http.StatusBadRequest, "bad resource pattern %v", p)
		}
	}
	if r.Method == http.MethodPut {
		s.removeRole(h)
	}
	for _, p := range body.ResourcePatterns {
		if b := (binding{h, p}); r.Method != http.MethodDelete {
			s.bindings[b] = true
		} else if s.bindings[b] {
			delete(s.bindings, b)
			s.emptied[h] = true
		}
	}
	return done
}

func (p pattern) validIn(scope string) bool {
	named := p.Name != "" && (p.PatternType == "LITERAL" || p.PatternType == "PREFIXED")
	switch p.ResourceType {
	case "Cluster":
		return p.Name == "kafka-cluster" && p.PatternType == "LITERAL"
	case "KsqlCluster":
		return p.Name == "ksql-cluster" && p.PatternType == "LITERAL" && strings.HasPrefix(scope, "ksql")
	case "Topic", "Group", "TransactionalId":
		return named && strings.HasPrefix(scope, "kafka")
	case "Subject":
		return named && strings.HasPrefix(scope, "schema-registry")
	case "Connector":
		return named && strings.HasPrefix(scope, "connect")
	}
	return false
}

// patterns returns a principal's own resources in one role, in no particular order.
func (s *Server) patterns(h holding) []pattern {
	patterns := []pattern{}
	for b := range s.bindings {
		if b.holding == h && b.pattern != (pattern{}) {
			patterns = append(patterns, b.pattern)
		}
	}
	return patterns
}

// holdings returns the roles that are held in a scope.
func (s *Server) holdings(scope string) map[holding]bool {
	all := maps.Clone(s.emptied)
	for b := range s.bindings {
		all[b.holding] = true
	}
	maps.DeleteFunc(all, func(h holding, _ bool) bool { return h.scope != scope })
	return all
}

func (s *Server) holders(asked holding) reply {
	principals := []string{}
	for h := range s.holdings(asked.scope) {
		if h.role == asked.role {
			principals = append(principals, h.principal)
		}
	}
	return answer(principals)
}

// inherited returns the resources of a principal and of its groups, by principal and role.
func (s *Server) inherited(asked holding) map[string]map[string][]pattern {
	found := map[string]map[string][]pattern{}
	for h := range s.holdings(asked.scope) {
		if h.principal == asked.principal || slices.Contains(s.options.Groups[asked.principal], h.principal) {
			if found[h.principal] == nil {
				found[h.principal] = map[string][]pattern{}
			}
			found[h.principal][h.role] = s.patterns(h)
		}
	}
	return found
}

func (s *Server) roleNames(asked holding) reply {
	names := []string{}
	for _, roles := range s.inherited(asked) {
		names = slices.AppendSeq(names, maps.Keys(roles))
	}
	slices.Sort(names)
	return answer(slices.Compact(names))
}
