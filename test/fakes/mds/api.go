package mds

import (
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
)

const (
	root        = "/security/1.0"
	onCluster   = "Cluster"
	onResources = "Resource"
)

type (
	scope struct {
		Clusters map[string]string `json:"clusters"`
	}
	pattern struct {
		ResourceType string `json:"resourceType"`
		Name         string `json:"name"`
		PatternType  string `json:"patternType"`
	}
	grant struct {
		Scope            scope     `json:"scope"`
		ResourcePatterns []pattern `json:"resourcePatterns"`
	}
)

// reply is an answer. Its body is marshalled where it is not nil.
type reply struct {
	status int
	body   any
}

var done = reply{status: http.StatusNoContent}

func answer(body any) reply { return reply{http.StatusOK, body} }

func refuse(status int, format string, args ...any) reply {
	return reply{status, map[string]any{"status_code": status, "message": fmt.Sprintf(format, args...)}}
}

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	if r.body != nil {
		_ = json.NewEncoder(w).Encode(r.body) // the client may have gone
	}
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(method, path string, serve func(*http.Request) reply) {
		mux.HandleFunc(method+" "+root+path, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			reply := serve(r)
			s.mu.Unlock()
			reply.write(w)
		})
	}
	const role = "/principals/{principal}/roles/{role}"
	handle(http.MethodGet, "/roleNames", func(*http.Request) reply { return answer(slices.Sorted(maps.Keys(s.scopeTypes))) })
	handle(http.MethodGet, "/roles", s.catalogue)
	handle(http.MethodPost, role, s.withScope(s.addRole))
	handle(http.MethodDelete, role, s.withScope(s.removeRole))
	handle(http.MethodPost, role+"/resources", s.withScope(func(h holding) reply { return answer(s.patterns(h)) }))
	handle(http.MethodPost, "/lookup/role/{role}", s.withScope(s.holders))
	handle(http.MethodPost, "/lookup/principal/{principal}/resources", s.withScope(func(h holding) reply { return answer(s.inherited(h)) }))
	handle(http.MethodPost, "/lookup/principals/{principal}/roleNames", s.withScope(s.roleNames))
	for _, method := range []string{http.MethodPost, http.MethodDelete, http.MethodPut} {
		handle(method, role+"/bindings", s.changeResources)
	}
	return mux
}

func (s *Server) catalogue(*http.Request) reply {
	var roles []map[string]any
	for _, name := range slices.Sorted(maps.Keys(s.scopeTypes)) {
		roles = append(roles, map[string]any{"name": name, "accessPolicy": map[string]any{"scopeType": s.scopeTypes[name], "allowedOperations": []string{}}})
	}
	return answer(roles)
}

func (s *Server) withScope(serve func(holding) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		var body scope
		h, refusal := s.parse(r, &body, &body)
		if refusal.status != 0 {
			return refusal
		}
		return serve(h)
	}
}

// parse checks a call's path, and decodes its body, of which in is a part.
func (s *Server) parse(r *http.Request, body any, in *scope) (holding, reply) {
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return holding{}, refuse(http.StatusUnsupportedMediaType, "the body must be application/json")
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		return holding{}, refuse(http.StatusBadRequest, "bad body: %v", err)
	}
	h := holding{r.PathValue("principal"), r.PathValue("role"), in.name()}
	typ, name, _ := strings.Cut(h.principal, ":")
	switch {
	case h.principal != "" && (typ != "User" && typ != "Group" || name == ""):
		return h, refuse(http.StatusBadRequest, "bad principal %s", h.principal)
	case h.role != "" && s.scopeTypes[h.role] == "":
		return h, refuse(http.StatusBadRequest, "Invalid role name : %s", h.role)
	case h.scope == "":
		return h, refuse(http.StatusBadRequest, "bad scope %v", in.Clusters)
	}
	return h, reply{}
}

// name returns the scope's type, with its IDs if they are not the usual ones, or "" for no valid scope.
func (s scope) name() string {
	for typ, id := range map[string]string{"kafka": KafkaID, "schema-registry": SchemaRegistryID, "connect": ConnectID, "ksql": KsqlID} {
		usual := map[string]string{"kafka-cluster": KafkaID}
		usual[typ+"-cluster"] = id
		if maps.Equal(s.Clusters, usual) {
			return typ
		}
		if maps.EqualFunc(s.Clusters, usual, func(given, _ string) bool { return given != "" }) {
			return fmt.Sprint(typ, s.Clusters)
		}
	}
	return ""
}
