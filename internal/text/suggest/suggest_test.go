package suggest

import "testing"

func TestHint(t *testing.T) {
	options := []string{"name", "partitions", "replicationFactor"}
	const all = "write name, partitions or replicationFactor"
	for word, want := range map[string]string{
		"NAME":        `did you mean "name"?`,
		"nmae":        `did you mean "name"?`, //nolint:misspell // the point of the case
		"partition":   `did you mean "partitions"?`,
		"replication": `did you mean "replicationFactor"?`,
		"owner":       all,
		"p":           all,
		"":            all,
	} {
		if got := Hint(word, options); got != want {
			t.Errorf("Hint(%q) = %s, want %s", word, got, want)
		}
	}
}

func TestSlip(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"prod", "prdo"}: true, {"prod", "prd"}: true, {"prod", "prood"}: true, {"prod", "Prod"}: true, {"prod-eu", "prodeu"}: true,
		{"prod1", "prod2"}: false, {"prod", "prod2"}: false, {"dc12", "dc21"}: false, {"dc-a", "dc-b"}: false, {"eu1-a", "eu11-a"}: false,
		{"prod-eu", "prod-us"}: false, {"qa", "qas"}: false, {"prod", "nprod"}: false, {"eu", "ue"}: false, {"", "a"}: false,
	} {
		if got := Slip(pair[0], pair[1]); got != want || Slip(pair[1], pair[0]) != want {
			t.Errorf("Slip(%q) = %t, want %t both ways", pair, got, want)
		}
	}
}
