package v1alpha1

import (
	"encoding/json"
	"strings"
)

// ConfigValue is a string, a number or a boolean. A bare one is kept as it was written.
type ConfigValue string

// notScalar stands before the JSON of a null, a list or an object. It is not UTF-8, so no decoded string starts with it.
const notScalar = "\xff"

// Scalar reports whether the value is a string, a number or a boolean. Any other is invalid.
func (v ConfigValue) Scalar() bool { return !strings.HasPrefix(string(v), notScalar) }

// Null reports whether the value is null.
func (v ConfigValue) Null() bool { return v == notScalar+"null" }

// UnmarshalJSON takes any JSON value. A CRD cannot admit scalars alone, and one object that
// failed to decode would stop the operator's watch on all the others.
func (v *ConfigValue) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(v))
	case 'n', '[', '{':
		*v = notScalar + ConfigValue(data)
	default:
		*v = ConfigValue(data)
	}
	return nil
}

// MarshalJSON writes a scalar as a string, and anything else as it was read.
func (v ConfigValue) MarshalJSON() ([]byte, error) {
	if raw, found := strings.CutPrefix(string(v), notScalar); found {
		return []byte(raw), nil
	}
	return json.Marshal(string(v))
}
