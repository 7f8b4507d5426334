package world

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// The sizes of the subscription, each of a quota family of its own.
const (
	Size      = "Standard_D4s_v5"
	OtherSize = "Standard_E4s_v5"
	// Family is the quota of Size, and VCPUs what a node takes of it.
	Family = "standardDSv5Family"
	VCPUs  = 4
)

// Azure is the sandbox, reached without a network.
type Azure struct {
	*sandbox.Server
	Cluster *aks.Cluster

	t      *testing.T
	mu     sync.Mutex
	random *rand.Rand
	// intercept, if it is set, may answer a request in the sandbox's place.
	intercept func(http.ResponseWriter, *http.Request) (answered bool)
}

func newAzure(t *testing.T, options sandbox.Options, seed []input.File) *Azure {
	files := slices.Concat(demoCluster(t), []input.File{sizes()}, seed)
	return &Azure{
		Server:  sandbox.New(fixture.Must(input.Azure(files...))(t), options),
		Cluster: fixture.Site(t, fit.Options{}, files...).Cluster,
		t:       t,
		random:  rand.New(rand.NewPCG(options.Seed, 1)),
	}
}

func demoCluster(t *testing.T) []input.File {
	files := fixture.Must(input.Files([]string{fixture.Root() + "/examples/invisible-policy/cluster.json"}, nil))(t)
	return cluster.WithoutNAP(files)
}

var sizes = sync.OnceValue(func() input.File {
	var entries []*doc.Node
	for _, size := range vmsize.Catalogue("eastus") {
		if size.Name == Size || size.Name == OtherSize {
			entries = append(entries, sandbox.SizeEntry(size))
		}
	}
	return input.File{Name: "sizes.json", Data: doc.List(entries...).JSON()}
})

// Client makes a new client, whose requests take up to two seconds each way.
func (a *Azure) Client() *arm.Client {
	config := arm.Config{Endpoint: "http://127.0.0.1", Subscription: a.Subscription, Transport: a}
	return fixture.Must(arm.New(a.t.Context(), config))(a.t)
}

// Intercept lets a function see each request first, and answer it. It may be nil.
func (a *Azure) Intercept(intercept func(http.ResponseWriter, *http.Request) (answered bool)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.intercept = intercept
}

// RoundTrip implements http.RoundTripper. A request that has been sent arrives, even if its process is killed.
func (a *Azure) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	if strings.Contains(r.URL.Path, "/Microsoft.Authorization/") {
		return a.answerAtOnce(r), nil
	}
	a.mu.Lock()
	there := time.Duration(a.random.IntN(2000)) * time.Millisecond
	back := time.Duration(a.random.IntN(2000)) * time.Millisecond
	intercept := a.intercept
	a.mu.Unlock()
	time.Sleep(there)
	reply := httptest.NewRecorder()
	var err error
	if intercept == nil || !intercept(reply, r) {
		err = a.serve(reply, r)
	}
	time.Sleep(back)
	if err := errors.Join(err, r.Context().Err()); err != nil {
		return nil, err
	}
	return responseTo(r, reply), nil
}

// answerAtOnce spares a request all delays and faults. Readers of policy wait for each other on a lock, during which time
// stands still in a bubble.
func (a *Azure) answerAtOnce(r *http.Request) *http.Response {
	for {
		reply := httptest.NewRecorder()
		if a.serve(reply, r) == nil && reply.Code < http.StatusInternalServerError {
			return responseTo(r, reply)
		}
	}
}

func responseTo(r *http.Request, reply *httptest.ResponseRecorder) *http.Response {
	response := reply.Result()
	response.Request = r
	return response
}

func (a *Azure) serve(w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		cause := recover()
		if dropped, isError := cause.(error); isError && errors.Is(dropped, http.ErrAbortHandler) {
			err = errors.New("the connection was dropped")
		} else if cause != nil {
			panic(cause)
		}
	}()
	if r.Body == nil {
		r = r.Clone(r.Context())
		r.Body = http.NoBody
	}
	a.ServeHTTP(w, r)
	return nil
}

// Steer gives the sandbox an order, such as "evict/NODE", and reports whether it has taken it.
func (a *Azure) Steer(order string) bool {
	reply := httptest.NewRecorder()
	a.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/sandbox/"+order, nil))
	return reply.Code < http.StatusBadRequest
}

// PoolLink is the path and query of an agent pool.
func (a *Azure) PoolLink(name string) string {
	return arm.Path(a.Cluster.ID.Child("agentPools", name), arm.AKSVersion)
}

// Pool is one of the provider's agent pools.
type Pool struct {
	aks.AgentPool
	Body *doc.Node
	// ProviderIDs are those of its machines, in lower case.
	ProviderIDs []string
}

// Pools reads the provider's pools and their machines.
func (a *Azure) Pools() []Pool {
	client := a.Client()
	list := func(id aks.ID, version string) []*doc.Node {
		return fixture.Must(client.List(a.t.Context(), arm.Path(id, version)))(a.t)
	}
	var pools []Pool
	for _, body := range list(a.Cluster.ID+"/agentPools", arm.AKSVersion) {
		pool := Pool{AgentPool: aks.ReadAgentPool(body), Body: body}
		if !pool.IsKarpenters() {
			continue
		}
		version := arm.AKSVersion
		if pool.Machines {
			version = arm.MachinesVersion
		}
		for _, machine := range list(a.Cluster.ID.Child("agentPools", pool.Name)+"/machines", version) {
			pool.ProviderIDs = append(pool.ProviderIDs, strings.ToLower("azure://"+machine.Prop("resourceId").Str()))
		}
		pools = append(pools, pool)
	}
	return pools
}

// ProviderIDs lists those of all the provider's machines, sorted and in lower case.
func (a *Azure) ProviderIDs() []string {
	var all []string
	for _, pool := range a.Pools() {
		all = append(all, pool.ProviderIDs...)
	}
	slices.Sort(all)
	return all
}
