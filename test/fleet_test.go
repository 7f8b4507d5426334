package test

import (
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// A fleet is the nodes that must outlive the troubles in provider_restart_test.go and provider_fault_test.go.
const (
	// fleetSpeed makes a minute of Azure's a second.
	fleetSpeed = 60
	// fleetSize is the fewest orphans for which the provider stops and asks.
	fleetSize = 4
	// fleetClass names the NodePool and its node class.
	fleetClass = "safe"
)

// fleetPool is a NodePool that Karpenter does not consolidate, so that whatever removes a node is the test's concern.
func fleetPool(requirements, classSpec string) input.File {
	return fixture.Pool(fleetClass, requirements+onDemand, neverConsolidate, classSpec)
}

func (s *stage) untilFleetCondition(pattern string) {
	s.tb.Helper()
	s.untilCondition(fleetClass, pattern)
}

// launchWithoutProviderIDs brings about the first machines, and names their NodeClaims. Their launches stay in flight
// until showProviderIDs.
func (s *stage) launchWithoutProviderIDs(nodes int) []string {
	if s.gates.UsesPools {
		return s.launchWithPlaceholders(nodes)
	}
	s.azure.Configure(func(options *sandbox.Options) { options.HideResourceIDs = true })
	s.untilFleetCondition("ClusterReady=True")
	s.apply(onePodANode(nodes))
	s.untilCount("machines", func() int { return len(s.machines()) }, nodes)
	for _, claim := range s.claims() {
		if claim.Status.ProviderID != "" {
			s.tb.Fatalf("%s has a provider ID that Azure has not shown", claim.Name)
		}
	}
	return s.claimNames()
}

// launchWithPlaceholders returns while the last machines are being made, which takes two seconds or more.
func (s *stage) launchWithPlaceholders(nodes int) []string {
	s.untilFleetCondition("ClusterReady=True")
	s.apply(onePodANode(nodes))
	s.untilCount("machines", func() int { return len(s.machines()) }, nodes)
	return s.claimNames()
}

func (s *stage) showProviderIDs() {
	s.azure.Configure(func(options *sandbox.Options) { options.HideResourceIDs = false })
}

// wantLoggedAtABoundedRate fails unless the log gives a cause, and has at most about one error for each minute of Azure's.
func (s *stage) wantLoggedAtABoundedRate(cause string) {
	s.tb.Helper()
	const errorsAtStart = 3
	s.until("the cause in the log", s.log, `"level":"ERROR".*`+cause)
	logged := regexp.MustCompile(`.*"level":"ERROR".*`).FindAllString(s.log(), -1)
	watched := s.azure.timeScale.Since(s.startedAt)
	if len(logged) > errorsAtStart+int(watched.Minutes()) {
		s.tb.Errorf("%d errors in %s:\n%s", len(logged), watched, strings.Join(logged, "\n"))
	}
}
