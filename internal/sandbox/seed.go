package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// DefaultSubscription is served where the seed names none.
const DefaultSubscription = "00000000-0000-0000-0000-000000000001"

const defaultRegion = "eastus"

// New makes a sandbox that holds what a snapshot or exports hold. Sizes, prices and quota that they lack are made up
// from the reference catalogue. Its subscription and region are those of the first cluster.
func New(assembly *azjson.Assembly, options Options) *Server {
	seed := assembly.Estate
	s := &Server{
		Subscription:  DefaultSubscription,
		mux:           http.NewServeMux(),
		options:       options,
		random:        rand.New(rand.NewPCG(options.Seed, 0)),
		stats:         Stats{Calls: map[string]int{}, Refusals: map[string]int{}},
		capacity:      map[string]int{},
		nextAddress:   firstNodeAddress,
		resources:     map[string]*resource{},
		listings:      map[azjson.Kind][]*doc.Node{},
		regions:       map[string]*region{},
		imageVersion:  firstImageVersion,
		policy:        &seed.Policy,
		policyEngines: map[string]*policy.Engine{},
		limiters:      map[string]*rate.Limiter{},
	}
	s.homeRegion = cmp.Or(append(seed.Sizes.Regions(), defaultRegion)...)
	if len(seed.Clusters) > 0 {
		s.Subscription = cmp.Or(seed.Clusters[0].ID.Subscription(), DefaultSubscription)
		s.homeRegion = seed.Clusters[0].Region
	}
	for _, location := range seed.Sizes.Locations() {
		if s.homeSizes == nil || location.Region == s.homeRegion {
			s.homeSizes = seed.Sizes[location]
		}
	}
	s.seed(assembly, s.homeRegion)
	s.ensureSubscription()
	s.addRoutes()
	return s
}

// AddRegion adds the exports of one more region. Azure's usage listings name no region, so those of two cannot be read
// together.
func (s *Server) AddRegion(assembly *azjson.Assembly) error {
	exports := assembly.Estate
	names := slices.Concat(exports.Sizes.Regions(), exports.Prices.Regions(), exports.Quota.Regions())
	for _, cluster := range exports.Clusters {
		names = append(names, cluster.Region)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) != 1 {
		return fmt.Errorf("the exports must name one region, but name %d", len(names))
	}
	if exports.HasPolicy() {
		return errors.New("policy is the subscription's; give it with the seed, not with a region")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.seededRegions, names[0]) {
		return fmt.Errorf("the sandbox already has the exports of %s", names[0])
	}
	if known := s.regions[names[0]]; known != nil && len(exports.Sizes) > 0 {
		known.sizes = nil // they only stand in
		known.sizeEntries = nil
		known.priceEntries = nil
	}
	s.seed(assembly, names[0])
	return nil
}

// seed adds exports. Those that name no region are taken to be of the given one.
func (s *Server) seed(assembly *azjson.Assembly, fallback string) {
	listed := func(name string) *region {
		name = cmp.Or(vmsize.NormalRegion(name), fallback)
		if s.regions[name] == nil {
			s.regions[name] = &region{name: name, quotas: quotas{}}
		}
		s.regions[name].listed = true
		return s.regions[name]
	}
	listed(fallback)
	exports := assembly.Estate
	for _, location := range exports.Sizes.Locations() {
		in := listed(location.Region)
		in.setSizes(append(in.sortedSizes(), exports.Sizes[location]...))
		s.seededRegions = append(s.seededRegions, in.name)
	}
	for _, location := range exports.Quota.Locations() {
		if location.MayBe(estate.Location{Subscription: strings.ToLower(s.Subscription)}) {
			in := listed(location.Region)
			in.quotas.seed(exports.Quota[location])
			in.hasSeededUsage = true
		}
	}
	for _, r := range assembly.Resources {
		seedListings(r, listed)
		s.seedResource(r, exports.Clusters)
	}
	for _, cluster := range exports.Clusters {
		s.seedInstances(cluster.ID)
	}
}

// seedListings adds an entry of a size or price listing to the regions that it names.
func seedListings(r azjson.Resource, regionNamed func(string) *region) {
	switch r.Kind {
	case azjson.SizeEntry:
		for _, location := range r.Node.Get("locations").Strs() {
			in := regionNamed(location)
			in.sizeEntries = append(in.sizeEntries, r.Node)
		}
	case azjson.PriceEntry:
		in := regionNamed(r.Node.Get("armRegionName").Str())
		in.priceEntries = append(in.priceEntries, r.Node.With(doc.Text(in.name), "armRegionName"))
	default:
	}
}

func (s *Server) subscriptionID() aks.ID { return aks.ID("/subscriptions/" + s.Subscription) }

func (s *Server) ensureSubscription() {
	id := s.subscriptionID()
	if s.find(id) != nil {
		return
	}
	s.storePlain(id, doc.TextMap(map[string]string{
		"id":             string(id),
		"subscriptionId": s.Subscription,
		"displayName":    "Sandbox",
		"tenantId":       DefaultSubscription,
		"state":          "Enabled",
	}))
}

// seedResource adds one resource. An agent pool without an ID is the first cluster's.
func (s *Server) seedResource(r azjson.Resource, clusters []*estate.Cluster) {
	id := aks.ID(r.Node.Get("id").Str())
	if strings.EqualFold(r.Node.Get("type").Str(), vmType) {
		s.seedVM(id, azjson.Nested(r.Node))
		return
	}
	switch r.Kind {
	case azjson.SizeEntry, azjson.UsageEntry, azjson.SnapshotRecord:
		// Sizes and usage are served from the regions, and a snapshot's record is not Azure's.
	case azjson.ClusterResource:
		s.seedCluster(id, r.Node)
	case azjson.AgentPool:
		if len(clusters) > 0 {
			cluster := cmp.Or(id.Parent(), clusters[0].ID)
			s.seedPool(cluster, r.Node.Get("name").Str(), azjson.Nested(r.Node).Get("properties"))
		}
	case azjson.Subnet:
		s.storePlain(id, azjson.Nested(r.Node))
	case azjson.ResourceGroup, azjson.Subscription, azjson.Feature:
		s.storePlain(id, r.Node)
	case azjson.PolicyAssignment, azjson.PolicyExemption, azjson.PolicyDefinition:
		s.listings[r.Kind] = append(s.listings[r.Kind], azjson.Nested(r.Node))
	default:
		s.listings[r.Kind] = append(s.listings[r.Kind], r.Node)
	}
}

// seedCluster adds a cluster, its pools and its two resource groups.
func (s *Server) seedCluster(id aks.ID, export *doc.Node) {
	body := azjson.Nested(export)
	s.storePlain(id, withoutPools(body))
	for _, profile := range body.Prop("agentPoolProfiles").Elements() {
		s.seedPool(id, profile.Get("name").Str(), profile.With(nil, "name"))
	}

	cluster := aks.ReadCluster(export)
	s.region(cluster.Region).listed = true
	s.ensureGroup(groupOf(id), cluster.Region)
	s.ensureGroup(cluster.NodeGroupID(), cluster.Region)
}

// seedPool adds a pool, in place of its cluster's profile of it.
func (s *Server) seedPool(cluster aks.ID, name string, properties *doc.Node) {
	id := cluster.Child("agentPools", name)
	settled := doc.TextMap(map[string]string{"provisioningState": stateSucceeded})
	pool := cmp.Or(s.find(id), &resource{})
	pool.body = poolBody(id, doc.Merge(settled, properties))
	if owner := s.find(cluster); owner != nil {
		spec := aks.ReadAgentPool(pool.body)
		s.seedHolding(pool, s.region(owner.body.Get("location").Str()), spec.Size, spec.Spot, spec.Count)
	}
	s.store(id, pool)
}

func (s *Server) seedVM(id aks.ID, body *doc.Node) {
	vm := &resource{body: body}
	in := s.region(body.Get("location").Str())
	s.seedHolding(vm, in, body.Prop("hardwareProfile", "vmSize").Str(), body.Prop("priority").Str() == spotPriority, 1)
	s.ensureGroup(groupOf(id), in.name)
	s.store(id, vm)
}

// seedHolding gives a resource of the seed its vCPUs. A usage listing of the seed's already counts them.
func (s *Server) seedHolding(holder *resource, in *region, sizeName string, spot bool, count int) {
	size := in.size(sizeName)
	if size == nil {
		return
	}
	needs := in.holdingOf(size, spot, count)
	if in.hasSeededUsage || !s.options.CountSeed {
		holder.holding = needs
		return
	}
	holder.hold(needs)
	for _, a := range needs.accounts {
		a.recent = nil // the usage figures show it from the start
	}
}
