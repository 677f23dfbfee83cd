package properties

import (
	"encoding/asn1"
	"errors"
	"testing"

	"software.sslmate.com/src/go-pkcs12"
)

func TestAStoreThatAsksForEndlessHashingIsRefused(t *testing.T) {
	data, err := pkcs12.Modern.EncodeTrustStore(nil, "secret")
	if err != nil {
		t.Fatal(err)
	}
	var pfx struct {
		Version int
		Content asn1.RawValue
		MAC     struct {
			Digest asn1.RawValue
			Salt   []byte
			Rounds int64
		}
	}
	if _, err := asn1.Unmarshal(data, &pfx); err != nil || checkRounds(data) != nil {
		t.Fatal(err, checkRounds(data))
	}
	pfx.MAC.Rounds = 1 << 40
	if data, err = asn1.Marshal(pfx); err != nil {
		t.Fatal(err)
	}
	if _, err := decode(data, request{}); !errors.Is(err, errManyRounds) {
		t.Errorf("got %v", err)
	}
}
