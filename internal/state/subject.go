package state

// SubjectSpec is a registry subject as declared.
type SubjectSpec struct{ Name string }

// Subject is a subject as the registry has it.
type Subject struct{}

// SubjectQuery says what to read of one subject.
type SubjectQuery struct{}

// Subject asks for what s declares.
func (q *Query) Subject(s SubjectSpec) { q.Subjects[s.Name] = SubjectQuery{} }
