package e2e

import "testing"

func TestDoctorNamesTheRightsOfAMove(t *testing.T) {
	f := newMoveFixture(t, 0)
	f.givenTopic("~orders", live{})
	f.declare(topic("~orders", "partitions: 1, replicationFactor: 2"))
	const cluster, sluice = " cluster:literal:kafka-cluster", "Allow User:~sluice"
	f.actAs(each(sluice, "DescribeConfigs topic:literal:~orders", "Describe topic:literal:~orders", "Describe"+cluster)...)
	lacking := func(reassignment string) []string {
		f.configure(`auth: {mechanism: SCRAM-SHA-512, scram: {username: {valueFrom: {env: KAFKA_USERNAME}},
			password: {valueFrom: {env: KAFKA_PASSWORD}}}}, reassignment: {` + reassignment + "}")
		return f.doctor("-f", "manifests").remedies("fail")
	}
	wantLines(t, "while reassignment is off", lacking(""), nil)
	rights := each(sluice, "Alter"+cluster, "DescribeConfigs"+cluster)
	wantLines(t, "without a throttle", lacking("enabled: true"), rights)

	const throttled = "enabled: true, throttleBytesPerSecond: 100000000"
	f.givenACLs(rights...)
	rights = each(sluice, "AlterConfigs"+cluster, "AlterConfigs topic:literal:~orders")
	wantLines(t, "with a throttle", lacking(throttled), rights)
	f.givenACLs(rights...)
	wantLines(t, "once they are granted", lacking(throttled), nil)
	f.apply(mayMove).want(exitOK, "Succeeded "+factorChange("~orders", 1, 2))
}
