package v1alpha1

import (
	"encoding/json"
	"errors"
)

// ConfigValue is a topic config value. A bare number or boolean is kept as it was written.
type ConfigValue string

// UnmarshalJSON accepts a string, a number or a boolean.
func (v *ConfigValue) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(v))
	case 'n', '[', '{':
		return errors.New("a config value is a string, a number or a boolean; to remove an override, list its key in unsetConfig")
	}
	*v = ConfigValue(data)
	return nil
}
