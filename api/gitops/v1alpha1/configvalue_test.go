package v1alpha1

import (
	"encoding/json"
	"testing"
)

func TestConfigValueTakesAnyJSON(t *testing.T) {
	for _, c := range []struct {
		in, out      string
		scalar, null bool
	}{
		{`"compact"`, `"compact"`, true, false},
		{`"null"`, `"null"`, true, false},
		{`"\u00ffnull"`, `"ÿnull"`, true, false},
		{"\"\xffnull\"", "\"\uFFFDnull\"", true, false},
		{`0.50`, `"0.50"`, true, false},
		{`9223372036854775807`, `"9223372036854775807"`, true, false},
		{`false`, `"false"`, true, false},
		{`null`, `null`, false, true},
		{`["compact",1]`, `["compact",1]`, false, false},
		{`{"a":null}`, `{"a":null}`, false, false},
	} {
		var config map[string]ConfigValue
		if err := json.Unmarshal([]byte(`{"k":`+c.in+`}`), &config); err != nil {
			t.Errorf("%s: %v", c.in, err)
			continue
		}
		value := config["k"]
		out, err := json.Marshal(value)
		if err != nil || string(out) != c.out || value.Scalar() != c.scalar || value.Null() != c.null {
			t.Errorf("%s: got %s (%v), scalar %t, null %t; want %+v", c.in, out, err, value.Scalar(), value.Null(), c)
		}
	}
}
