package sandbox

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"strings"

	"golang.org/x/time/rate"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// DefaultSubscription is served where the seed names none.
const DefaultSubscription = "00000000-0000-0000-0000-000000000001"

// The quotas of a subscription whose seed has no usage.
const defaultFamilyVCPUs, defaultRegionalVCPUs = 2000, 10000

// New makes a sandbox that holds what a snapshot or exports hold. Sizes, prices and quota that they lack are made up
// from the reference catalogue.
func New(seed *input.Set, options Options) *Server {
	s := &Server{Subscription: DefaultSubscription, options: options, mux: http.NewServeMux(), random: rand.New(rand.NewPCG(options.Seed, 0)),
		stats: Stats{Refusals: map[string]int{}}, buckets: map[string]*rate.Limiter{}, listings: map[input.ResourceKind][]*doc.Node{},
		sizes: map[string]*vmsize.Size{}, policy: &seed.Policy, engines: map[string]*policy.Engine{}, resources: map[string]*entry{}}
	region := "eastus"
	if c := seed.Cluster; c != nil {
		s.Subscription, region = cmp.Or(c.ID.Subscription(), s.Subscription), c.Region
	}
	sizes := seed.Sizes
	if len(sizes) == 0 {
		sizes = vmsize.Catalogue(region)
	}
	for _, size := range sizes {
		if key := strings.ToLower(size.Name); s.sizes[key] == nil || size.Region == region {
			s.sizes[key] = size
		}
	}
	s.quotas = newQuotas(seed.Quota, sizes)
	for _, r := range seed.Resources {
		s.seed(r, seed.Cluster)
	}
	s.seedGroup(aks.ID("/subscriptions/"+s.Subscription), doc.TextMap(map[string]string{"subscriptionId": s.Subscription, "displayName": "Sandbox", "tenantId": DefaultSubscription, "state": "Enabled"}))
	s.routes()
	return s
}

func (s *Server) seedGroup(id aks.ID, body *doc.Node) {
	if s.resources[id.Key()] == nil {
		s.resources[id.Key()] = &entry{body: body.With(doc.Text(string(id)), "id")}
	}
}

func group(id aks.ID, region string) *doc.Node {
	return doc.TextMap(map[string]string{"id": string(id), "name": id.Name(), "type": "Microsoft.Resources/resourceGroups", "location": region}).
		With(doc.Text("Succeeded"), "properties", "provisioningState")
}

func (s *Server) seed(r input.Resource, cluster *aks.Cluster) {
	switch id := aks.ID(r.Node.Get("id").Str()); r.Kind {
	case input.UsageEntry:
	case input.ClusterResource:
		body := input.Nested(r.Node)
		for _, profile := range body.Prop("agentPoolProfiles").Elements() {
			s.seedPool(id, profile.Get("name").Str(), profile.With(nil, "name"))
		}
		s.resources[id.Key()] = &entry{body: body.With(nil, "properties", "agentPoolProfiles")}
		s.seedGroup(id.Parent().Parent(), group(id.Parent().Parent(), cluster.Region))
		s.seedGroup(cluster.NodeGroupID(), group(cluster.NodeGroupID(), cluster.Region))
	case input.AgentPool:
		if cluster != nil {
			s.seedPool(cluster.ID, r.Node.Get("name").Str(), input.Nested(r.Node).Get("properties"))
		}
	case input.Subnet:
		s.resources[id.Key()] = &entry{body: input.Nested(r.Node)}
	case input.ResourceGroup, input.Subscription, input.Feature:
		s.resources[id.Key()] = &entry{body: r.Node}
	case input.PolicyAssignment, input.PolicyExemption, input.PolicyDefinition:
		s.listings[r.Kind] = append(s.listings[r.Kind], input.Nested(r.Node))
	default:
		s.listings[r.Kind] = append(s.listings[r.Kind], r.Node)
	}
}

// seedPool adds a pool whose vCPUs the seed's usage already counts.
func (s *Server) seedPool(cluster aks.ID, name string, properties *doc.Node) {
	id := cluster.Child("agentPools", name)
	e := &entry{body: poolBody(id, doc.Merge(doc.TextMap(map[string]string{"provisioningState": "Succeeded"}), properties))}
	if pool := aks.ReadAgentPool(e.body); s.sizes[strings.ToLower(pool.Size)] != nil {
		e.hold = holdingOf(s.sizes[strings.ToLower(pool.Size)], pool.Spot, pool.Count)
	}
	s.store(id, e)
}
