package topicconfig

import (
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether Kafka takes a and b for the same value. t is the type that the broker
// gave for the key; Unknown falls back to the catalogue.
func Equal(key string, t Type, a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	if a == b {
		return true
	}
	if t == Unknown {
		t = TypeOf(key)
	}
	switch t {
	case Boolean:
		return strings.EqualFold(a, b)
	case Int, Short, Long:
		x, okA := parseLong(a)
		y, okB := parseLong(b)
		return okA && okB && x == y
	case Double:
		x, errA := strconv.ParseFloat(a, 64)
		y, errB := strconv.ParseFloat(b, 64)
		return errA == nil && errB == nil && x == y
	case List:
		return slices.Equal(itemSet(a), itemSet(b))
	default:
		return false
	}
}

// itemSet returns a list's items, sorted and without repeats.
func itemSet(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// Discards reports whether a change lets Kafka discard records that it keeps today, with a
// reason for a plan line. A from that cannot be read counts as keeping everything.
func Discards(key, from, to string) (reason string, ok bool) {
	switch key {
	case RetentionMs:
		if limit, ok := lowered(from, to); ok {
			return "records older than " + duration(limit) + " will be deleted", true
		}
	case RetentionBytes:
		if limit, ok := lowered(from, to); ok {
			return "the oldest records past " + size(limit) + " per partition will be deleted", true
		}
	case CleanupPolicy:
		return policyChange(itemSet(from), itemSet(to))
	}
	return "", false
}

// lowered compares retention limits, of which a negative one is none.
func lowered(from, to string) (int64, bool) {
	before, ok := parseLong(from)
	if !ok || before < 0 {
		before = maxLong
	}
	after, ok := parseLong(to)
	return after, ok && after >= 0 && after < before
}

func policyChange(from, to []string) (string, bool) {
	const deletes, compacts = "records past the retention limits will be deleted", "only the latest record of each key will be kept"
	gains := func(policy string) bool { return slices.Contains(to, policy) && !slices.Contains(from, policy) }
	switch {
	case len(to) == 0 || slices.Equal(from, to):
		return "", false
	case gains("delete") && gains("compact"):
		return compacts + ", and " + deletes, true
	case gains("delete") || !slices.Contains(to, "compact"):
		return deletes, true
	default:
		return compacts, true
	}
}
