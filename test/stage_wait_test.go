package test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
)

const (
	// patience only keeps a broken test from hanging.
	patience     = 4 * time.Minute
	pollInterval = 200 * time.Millisecond
)

// until waits for a reading to match a pattern.
func (s *stage) until(what string, read func() string, pattern string) {
	s.tb.Helper()
	wanted := regexp.MustCompile(pattern)
	deadline := time.Now().Add(patience)
	for got := read(); !wanted.MatchString(got); got = read() {
		if time.Now().After(deadline) {
			s.tb.Fatalf("%s: waited for %s, and have %.1000s\n%+v\n%.1000s", what, pattern, got, s.azure.Stats(), s.events())
		}
		time.Sleep(pollInterval)
	}
}

func (s *stage) untilTrue(what string, holds func() bool) {
	s.tb.Helper()
	s.until(what, func() string { return strconv.FormatBool(holds()) }, "true")
}

func (s *stage) untilCount(what string, count func() int, want int) {
	s.tb.Helper()
	s.until(what, func() string { return strconv.Itoa(count()) }, fmt.Sprintf("^%d$", want))
}

func (s *stage) untilRunning(pods int) {
	s.tb.Helper()
	s.untilCount("pods running", s.runningPods, pods)
}

func (s *stage) untilEvent(pattern string) {
	s.tb.Helper()
	s.until("an event", s.events, pattern)
}

func (s *stage) untilCondition(class, pattern string) {
	s.tb.Helper()
	s.until("a condition of "+class, func() string { return s.conditions(class) }, pattern)
}

// untilSettled waits until each NodeClaim has one machine and a node, and there is no other machine of nodefit's.
func (s *stage) untilSettled() {
	s.tb.Helper()
	s.until("machines against NodeClaims", s.claimsAgainstMachines, "^$")
}

// claimsAgainstMachines is the difference between the NodeClaims that have settled and those that machines are tagged with.
func (s *stage) claimsAgainstMachines() string {
	var claims, tagged []string
	for _, claim := range s.claims() {
		name := claim.Name
		if claim.Status.NodeName == "" || claim.DeletionTimestamp != nil {
			name += " (not settled)"
		}
		claims = append(claims, name)
	}
	for _, machine := range s.machines() {
		if machine.claim != "" {
			tagged = append(tagged, machine.claim)
		}
	}
	slices.Sort(claims)
	slices.Sort(tagged)
	return gocmp.Diff(claims, tagged)
}

// listInterval is the least of Azure's time between two of the controller's LISTs.
const listInterval = 10 * time.Second

// untilListedFor waits until the controller has watched the machines for at least so much of Azure's time.
func (s *stage) untilListedFor(duration time.Duration) {
	s.tb.Helper()
	s.untilNextList()
	began := time.Now()
	s.untilTrue("Azure's time to pass", func() bool { return s.azure.timeScale.Since(began) >= duration })
	s.untilNextList()
}

func (s *stage) untilNextList() {
	s.tb.Helper()
	lists := s.lists()
	s.untilTrue("a LIST", func() bool { return s.lists() > lists })
}

// untilDriftIsJudged has Karpenter ask about each NodeClaim's drift once more, and waits for the answers.
func (s *stage) untilDriftIsJudged() {
	s.tb.Helper()
	const (
		answers     = `karpenter_cloudprovider_duration_seconds_count\{[^}]*method="IsDrifted"`
		busyWorkers = `controller_runtime_active_workers\{controller="nodeclaim.disruption"`
	)
	s.untilListedFor(listInterval)
	claims := s.claims()
	enough := s.metric(answers) + len(claims)
	for _, claim := range claims {
		s.annotate(&claim, "test.nodefit.io/version", claim.ResourceVersion)
	}
	s.untilTrue("answers about drift", func() bool { return s.metric(answers) >= enough && s.metric(busyWorkers) == 0 })
}
