package state

// Claim is what one resource wants of one Kafka object.
type Claim[V any] struct {
	Owner *Owner
	Want  V
	Field string // where the manifest says so
}

// Claims is everything declared for one Kafka cluster.
type Claims struct {
	Owners   []*Owner
	Topics   []Claim[TopicSpec]
	ACLs     []Claim[ACL]
	Subjects []Claim[SubjectSpec]
	Quotas   []Claim[Quota]
	Users    []Claim[UserSpec]
	Bindings []Claim[Binding]
}

// Query returns what has to be read to plan these claims, and no more.
func (c *Claims) Query() *Query {
	q := NewQuery()
	ask(c.Topics, q.Topic)
	ask(c.ACLs, q.ACL)
	ask(c.Subjects, q.Subject)
	ask(c.Quotas, q.Quota)
	ask(c.Users, q.User)
	ask(c.Bindings, q.Binding)
	return q
}

func ask[V any](claims []Claim[V], add func(V)) {
	for _, c := range claims {
		if c.Owner.Acts() {
			add(c.Want)
		}
	}
}

// Append adds other's claims to c.
func (c *Claims) Append(other *Claims) {
	c.Owners = append(c.Owners, other.Owners...)
	c.Topics = append(c.Topics, other.Topics...)
	c.ACLs = append(c.ACLs, other.ACLs...)
	c.Subjects = append(c.Subjects, other.Subjects...)
	c.Quotas = append(c.Quotas, other.Quotas...)
	c.Users = append(c.Users, other.Users...)
	c.Bindings = append(c.Bindings, other.Bindings...)
}
