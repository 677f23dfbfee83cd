package properties

import (
	"encoding/asn1"
	"fmt"
	"math/big"
)

// maxRounds bounds the work of deriving a store's keys from its password.
const maxRounds = 5_000_000

var errManyRounds = fmt.Errorf("asks for more than %d rounds of hashing its password; write it again with fewer", maxRounds)

// checkRounds refuses DER that would keep its decoder busy for hours.
func checkRounds(der []byte) error {
	if rounds(der, 0) > maxRounds {
		return errManyRounds
	}
	return nil
}

// rounds returns the highest count in der. Every scheme writes it as an integer that follows the salt.
func rounds(der []byte, depth int) (most int64) {
	const deepest = 32
	for salted := false; len(der) > 0 && depth < deepest; {
		var value asn1.RawValue
		var err error
		if der, err = asn1.Unmarshal(der, &value); err != nil {
			break
		}
		isBytes := value.Class == asn1.ClassUniversal && value.Tag == asn1.TagOctetString
		switch {
		case salted && value.Class == asn1.ClassUniversal && value.Tag == asn1.TagInteger:
			if n := new(big.Int).SetBytes(value.Bytes); n.IsInt64() {
				most = max(most, n.Int64())
			}
		case value.IsCompound, isBytes && isOneSequence(value.Bytes):
			most = max(most, rounds(value.Bytes, depth+1))
		}
		salted = isBytes
	}
	return most
}

// isOneSequence tells nested DER from a salt or a cipher text.
func isOneSequence(data []byte) bool {
	var value asn1.RawValue
	rest, err := asn1.Unmarshal(data, &value)
	return err == nil && len(rest) == 0 && value.Tag == asn1.TagSequence
}
