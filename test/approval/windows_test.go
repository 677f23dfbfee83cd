package approval

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
)

func TestItRunsWhenTheWindowOpensWithoutAnyEvent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.create(window("w", shut))
	f.propose("r", approvedFor("w"))
	f.waitsUntil("r", shutUntil)
	f.wantOperations(0)

	start := soon()
	f.patch(api.KindMaintenanceWindow, "w", fmt.Sprintf("spec: {dates: [{start: %q, end: %q}]}", stamp(start), openUntil))
	operation := f.started("r", 1)
	wantNotBefore(t, operation, start)
	wantStartBy(t, operation, openUntil)
	if next := f.get("r").Status.NextWindowStart; next != nil {
		t.Errorf("it runs, and still starts at %s", next)
	}

	// A window gates only the start.
	f.delete(api.KindMaintenanceWindow, "w")
	f.report(operation, "Done")
	f.await("r", api.PhaseSucceeded, api.ReasonSucceeded)
}

func TestDaysInAZone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	zone, err := time.LoadLocation("Asia/Kolkata")
	must(t, err)
	now := time.Now().In(zone)
	at := func(days, hour int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()+days, hour, 0, 0, 0, zone)
	}
	day := func(days int, start, end string) string {
		return fmt.Sprintf("%s: [{start: %q, end: %q}]", at(days, 0).Weekday(), start, end)
	}
	for name, days := range map[string]string{
		"later":  day(3, "19:00", "08:00PM"),
		"joined": day(0, "12:00AM", "11:59PM") + "," + day(1, "12:00AM", "11:59PM") + "," + day(2, "12:00AM", "4:00AM"),
		"nights": day(-1, "10:00PM", "9:00PM") + "," + day(0, "8:00PM", "7:00PM"),
	} {
		f.create(window(name, "timezone: Asia/Kolkata, days: {"+days+"}"))
		f.propose(name, approvedFor(name))
	}
	f.waitsUntil("later", stamp(at(3, 19)))
	wantStartBy(t, f.started("joined", 1), stamp(at(2, 4)))
	wantStartBy(t, f.started("nights", 1), stamp(at(1, 19)))
}

// Not parallel: every operator sees a cluster window.
func TestWindowSelection(t *testing.T) {
	f := newFixture(t)
	const next = approved + ", approvedWindow: {window: NextAvailable}"
	from := func(year int) string {
		return fmt.Sprintf(`dates: [{start: "%d-01-01T00:00:00Z", end: %q}]`, year, openUntil)
	}
	both := func(byDefault, nextAvailable int) {
		t.Helper()
		f.waitsUntil("default", fmt.Sprint(byDefault, "-01-01T00:00:00Z"))
		f.waitsUntil("next", fmt.Sprint(nextAvailable, "-01-01T00:00:00Z"))
	}
	f.propose("default", approved)
	f.propose("next", next)
	f.propose("named", approvedFor("missing"))
	f.await("default", api.PhasePending, "there is no default window")
	f.await("next", api.PhasePending, "there is no MaintenanceWindow")

	f.create(clusterWindow("all", "isDefault: true, "+from(2105)), clusterWindow("spare", from(2104)))
	both(2105, 2104)
	if got := f.awaitCondition(api.KindClusterMaintenanceWindow, "all", api.ConditionValid, "True").GetAnnotations(); got[api.AnnotationDefaultClusterWindow] != "true" {
		t.Errorf("got the annotations %v", got)
	}
	f.create(window("plain", from(2110)), window("broken", "timezone: Berlin, "+open))
	both(2105, 2110)
	f.awaitCondition(api.KindMaintenanceWindow, "broken", api.ConditionValid, `False Invalid: spec.timezone: unknown zone "Berlin"`)
	f.create(window("own", "isDefault: true, "+from(2120)))
	both(2120, 2110)
	f.awaitCondition(api.KindMaintenanceWindow, "own", api.ConditionValid, "True")

	f.create(window("a-second", "isDefault: true, "+from(2130)))
	f.awaitCondition(api.KindMaintenanceWindow, "a-second", api.ConditionValid, "False SecondDefault: spec.isDefault: MaintenanceWindow "+f.namespace+"/own is the default already")
	f.await("default", api.PhasePending, "several default windows")
	f.patch(api.KindMaintenanceWindow, "own", "spec: {isDefault: false}")
	both(2130, 2110)
	f.awaitCondition(api.KindMaintenanceWindow, "a-second", api.ConditionValid, "True")
	f.delete(api.KindMaintenanceWindow, "a-second")
	both(2105, 2110)
	f.patch(api.KindMaintenanceWindow, "plain", `metadata: {annotations: {`+api.AnnotationDefaultWindow+`: "true"}}`)
	both(2110, 2110)
	f.await("named", api.PhasePending, "/missing does not exist")

	f.create(window("past", past))
	const dates = approved + ", approvedWindow: {window: SpecificDates"
	for name, c := range map[string]struct{ status, reason string }{
		"no-dates":    {dates + "}", "needs at least one"},
		"old-dates":   {dates + ", " + past + "}", "all have passed"},
		"past-window": {approvedFor("past"), "never opens again"},
		"bad-zone":    {approvedFor("broken"), "unknown zone"},
		"bad-kind":    {approved + ", approvedWindow: {maintenanceWindow: {kind: Window, name: plain}}", "unknown kind"},
	} {
		// Not even a deadline starts it.
		f.propose(name, c.status, `deadline: "2000-01-01T00:00:00Z"`, "requireExplicitApproval: true")
		f.await(name, api.PhasePending, c.reason)
	}
	f.propose("dates", dates+", "+shut+"}")
	f.waitsUntil("dates", shutUntil)
	f.wantOperations(0)
	f.setStatus("dates", "approvedWindow: {"+open+"}")
	wantStartBy(t, f.started("dates", 1), openUntil)
	f.setStatus("named", immediate)
	wantStartBy(t, f.started("named", 1), "")
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "--before-deadline-duration=48h")
	deadline := func(t time.Time) string { return fmt.Sprintf("deadline: %q", stamp(t)) }
	passed, due, tomorrow := deadline(time.Now().Add(-time.Hour)), soon(), time.Now().Add(24*time.Hour)
	f.create(window("shut", shut), recommendation("undecided", deadline(due)), recommendation("explicit", passed, "requireExplicitApproval: true"))
	f.propose("waiting", approvedFor("shut"), deadline(due), "requireExplicitApproval: true")
	f.propose("tomorrow", approvedFor("shut"), deadline(tomorrow))
	f.propose("rejected", rejected, passed, "requireExplicitApproval: true")
	for _, name := range []string{"undecided", "waiting"} {
		operation := f.started(name, 1)
		wantNotBefore(t, operation, due)
		wantStartBy(t, operation, "")
	}
	if s := f.get("undecided").Status; s.ApprovalStatus != api.ApprovalApproved || s.ApprovedWindow.Window != api.Immediate {
		t.Errorf("got %+v", s)
	}
	f.undecided("explicit")
	f.waitsUntil("tomorrow", stamp(tomorrow))
	f.await("rejected", api.PhaseSkipped, api.ReasonRejected)

	const sameTarget = "target: {name: waiting}"
	f.propose("near", immediate, sameTarget, deadline(tomorrow))
	f.propose("far", immediate, sameTarget, deadline(time.Now().Add(96*time.Hour)))
	f.started("near", 1)
	f.await("far", api.PhaseWaiting, api.ReasonWaitingForExecution)
}

// Not parallel: the webhook would be asked about other tests' cluster windows.
func TestTheWebhook(t *testing.T) {
	f := idle(t)
	f.create(window("first", "isDefault: true, "+open), window("spare", open), window("wrong", "timezone: Nowhere"))
	options := f.options()
	options.Webhook = true
	f.c.StartOperatorWith(t, options)
	harness.Eventually(t, func() error {
		if err := f.tryCreate(window("second", "isDefault: true, "+open), client.DryRunAll); err == nil || !strings.Contains(err.Error(), "/first is the default already") {
			return fmt.Errorf("a second default: %w", err)
		}
		return nil
	})
	for text, refusal := range map[string]string{
		window("a", "timezone: Berlin"):                                 "spec.timezone: unknown zone",
		window("a", `days: {Monday: [{start: "1:00AM", end: "1:00"}]}`): "spec.days[Monday][0].end: is the same as the start",
		policy("a", "not-yet", `{group: "*", kind: Elasticsearch}`):     "no wildcards",
		policy("a", "not-yet", elasticsearch):                           "",
	} {
		wantError(t, text, f.tryCreate(text, client.DryRunAll), refusal)
	}
	err := f.c.Client.Patch(t.Context(), f.ref(api.APIVersion, api.KindMaintenanceWindow, "spare"),
		mergePatch(t, `metadata: {annotations: {`+api.AnnotationDefaultWindow+`: "true"}}`))
	wantError(t, "a second default by annotation", err, "is the default already")
	f.patch(api.KindMaintenanceWindow, "wrong", "metadata: {labels: {a: b}}")
	f.patch(api.KindMaintenanceWindow, "first", "spec: {"+shut+"}")
}
