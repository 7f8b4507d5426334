package test

import (
	"net/http"
	"slices"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// claimTag is the tag by which a machine names its NodeClaim. It has been released, so it is spelled out here.
const claimTag = "nodefit-nodeclaim"

func claimOf(machine *doc.Node) string { return machine.Prop("tags", claimTag).Str() }

func (s *stage) listMachines() ([]*doc.Node, error) {
	link := arm.Path(s.azure.clusterID()+"/agentPools/nodefit/machines", arm.MachinesVersion)
	return s.azure.client(s.tb).List(s.tb.Context(), link)
}

// machines is for waiting on: it is empty while the list cannot be read.
func (s *stage) machines() []*doc.Node {
	machines, _ := s.listMachines() // there is no list before the pool is made
	return machines
}

func (s *stage) hasMachine(claim string) bool {
	machines := fixture.Must(s.listMachines())(s.tb)
	return slices.ContainsFunc(machines, func(machine *doc.Node) bool { return claimOf(machine) == claim })
}

func (s *stage) getResource(link string) *doc.Node {
	return fixture.Must(s.azure.client(s.tb).Get(s.tb.Context(), link))(s.tb)
}

// putResource writes a resource, and waits until Azure has finished with it.
func (s *stage) putResource(link string, body *doc.Node) {
	s.tb.Helper()
	_, err := s.azure.client(s.tb).Call(s.tb.Context(), http.MethodPut, link, body)
	fixture.NoError(s.tb, err)
	state := func() string { return s.getResource(link).Prop("provisioningState").Str() }
	s.until(link, state, "Succeeded")
}

// steer gives the sandbox an order, such as "evict/NODE".
func (s *stage) steer(order string) {
	s.tb.Helper()
	reply, err := http.Post(s.azure.endpoint+"/sandbox/"+order, "", nil)
	fixture.NoError(s.tb, err)
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusBadRequest {
		s.tb.Fatalf("the sandbox answers %s with %s", order, reply.Status)
	}
}

// makeUnavailable has Azure answer 500 to the paths with these ends, and to no others.
func (s *stage) makeUnavailable(ends ...string) {
	s.azure.Configure(func(options *sandbox.Options) { options.Unavailable = ends })
}

func (s *stage) makeAvailable() { s.makeUnavailable() }

// forbid has Azure answer 403 to the paths with these parts, and to no others.
func (s *stage) forbid(parts ...string) {
	s.azure.Configure(func(options *sandbox.Options) { options.Forbid = parts })
}

func (s *stage) forbidNothing() { s.forbid() }

// wantNoWritesSince takes an earlier count of the writes to Azure.
func (s *stage) wantNoWritesSince(before int) {
	s.tb.Helper()
	if writes := s.azure.Stats().Writes; writes != before {
		s.tb.Fatalf("%d writes to Azure, where none is due", writes-before)
	}
}

// wantLaunches counts all launches since the stage was made, refused ones too.
func (s *stage) wantLaunches(want int) {
	s.tb.Helper()
	if stats := s.azure.Stats(); stats.Launches != want {
		s.tb.Errorf("%d launches, want %d: %+v", stats.Launches, want, stats)
	}
}

// stableOnly has the sandbox refuse every preview API version but two, which no launcher calls: that of policy
// exemptions, which have no other, and that of the public price list.
func stableOnly(options sandbox.Options) sandbox.Options {
	options.StableOnly = true
	options.PreviewAllowed = []string{"policyExemptions", "/api/retail/prices"}
	return options
}
