// Package sandbox is a local Azure Resource Manager, for trying nodefit without a subscription and for its tests.
//
// It decides what Azure refuses with logic of its own, and shares none with the gates in fit, so that a test can hold
// one against the other.
package sandbox

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const maxRequestBytes = 4 << 20

// Server is the local Azure.
type Server struct {
	Subscription string

	mux *http.ServeMux

	// mu guards all that follows. Each request holds it from start to end.
	mu      sync.Mutex
	options Options
	random  *rand.Rand
	stats   Stats
	closed  bool

	// resources holds all that has an ID, by the ID's key.
	resources map[string]*resource
	// listings holds what the seed lists and no request changes.
	listings map[azjson.Kind][]*doc.Node
	regions  map[string]*region
	// homeRegion is that of the seed's first cluster.
	homeRegion string
	// homeSizes are the seed's sizes in that region, or else in the first of which it has any.
	homeSizes []*vmsize.Size
	// seededRegions names those whose sizes the seed lists.
	seededRegions []string
	// capacity holds, by capacityKey, how many more VMs find room where that is limited.
	capacity    map[string]int
	nextAddress netip.Addr
	activityLog []*doc.Node
	// imageVersion is the version of the newest node images.
	imageVersion string

	policy *policy.Library
	// policyEngines is by the key of a resource group.
	policyEngines map[string]*policy.Engine
	limiters      map[string]*rate.Limiter
	priceWindow   priceWindow

	runningOperations int
	// serial counts changes, which makes ETags and the names of operations and VMs unique.
	serial int
	// racesOwed adds up the share of FaultRace over new pools. Each whole one is a lost race.
	racesOwed float64
}

// Stats counts what the sandbox has been asked.
type Stats struct {
	Requests int `json:"requests"`
	Writes   int `json:"writes"`
	// Calls counts the requests by their method and what they are for, such as "PUT agentpools" and "GET machines".
	Calls map[string]int `json:"calls"`
	// Launches counts the requests for a machine or VM, and the instances that scale sets have been given.
	Launches int `json:"launches"`
	// MachineLists counts the listings of machines that have succeeded, however many pages each had.
	MachineLists int `json:"machineLists"`
	// Refusals counts errors by their code, those of operations too.
	Refusals map[string]int `json:"refusals"`
	// Throttled counts the replies of 429, whichever limit they come from.
	Throttled int `json:"throttled"`
	// MostOperations is the most long-running operations that were in progress at once.
	MostOperations int `json:"mostOperations"`
	// Pools is how many agent pools there are, system pools too, and MostPools the most that there have been.
	Pools     int `json:"pools"`
	MostPools int `json:"mostPools"`
}

// Stats gives the counts so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	stats.Calls = maps.Clone(stats.Calls)
	stats.Refusals = maps.Clone(stats.Refusals)
	return stats
}

// Configure changes the options of a running sandbox.
func (s *Server) Configure(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.options)
}

// Listen serves on a loopback port, any free one for 0, until stop is called.
func (s *Server) Listen(port int) (endpoint string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends only by Close
	stop = func() {
		_ = server.Close() // a listener that fails to close is no longer served either
		s.mu.Lock()
		defer s.mu.Unlock()
		s.closed = true
	}
	return "http://" + listener.Addr().String(), stop, nil
}

// originalPathKey finds, in a request's context, its path in the caller's own letter case.
type originalPathKey struct{}

// ServeHTTP routes without regard to letter case, as Azure does.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := aks.ID(path.Clean("/" + r.URL.Path))
	r = r.Clone(context.WithValue(r.Context(), originalPathKey{}, id))
	r.URL.Path = strings.ToLower(string(id))
	r.URL.RawPath = ""
	s.mux.ServeHTTP(w, r)
}

// handler answers a request while the server's lock is held.
type handler func(request) *reply

func (s *Server) route(pattern string, handle handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		call := request{
			Request: r,
			id:      r.Context().Value(originalPathKey{}).(aks.ID),
			body:    readBody(r),
		}
		answer, dropped := s.answer(call, handle)
		if dropped {
			panic(http.ErrAbortHandler) // net/http's way to drop a connection
		}
		time.Sleep(s.latencyOf(call))
		answer.send(w, call.origin())
	})
}

// latencyOf is waited without the lock, so that calls side by side take no longer than one.
func (s *Server) latencyOf(r request) time.Duration {
	if r.steersSandbox() {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.options.Time.Real(s.options.Latency)
}

// readBody gives nil for a body that is absent or is not JSON. A call that needs one refuses that.
func readBody(r *http.Request) *doc.Node {
	data, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes))
	if err != nil {
		return nil
	}
	body, err := doc.FromJSON(data)
	if err != nil {
		return nil
	}
	return body
}

// answer gives the reply to a request, or says that its connection is to be dropped.
func (s *Server) answer(r request, handle handler) (answer *reply, dropped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.steersSandbox() {
		return handle(r), false
	}
	s.stats.Requests++
	s.stats.Calls[r.Method+" "+strings.ToLower(r.collection())]++
	throttled := s.throttle(r) // a request counts against its limit whatever becomes of it
	if s.meets(FaultDrop) {
		return nil, true
	}
	answer = s.screen(r, throttled)
	if answer == nil {
		answer = handle(r)
		if r.writes() {
			s.stats.Writes++
		}
	}
	if answer.isRefusal() {
		s.countRefusal(answer)
		if r.writes() {
			s.logFailedWrite(r.id, answer)
		}
	}
	return answer, r.writes() && s.meets(FaultLostReply)
}
